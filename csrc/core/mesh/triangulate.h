/* Cuts faces into triangles, which keep the faces' order and winding. */
#ifndef NT_TRIANGULATE_H
#define NT_TRIANGULATE_H

#include "mesh/mesh.h"

typedef enum nt_quad_rule { NT_QUADS_MIKKTSPACE, NT_QUADS_FIXED, NT_QUADS_SHORTEST } nt_quad_rule;

/* Writes source corners[3 * n] and faces[n] for n = corner_count - 2 * face_count triangles. */
nt_status nt_triangulate(const nt_mesh *mesh, nt_quad_rule rule, uint32_t *corners, uint32_t *faces,
                         nt_arena *scratch);

#endif
