/* Which corners are one vertex, and which triangles hang together through their vertices. Each
 * set is named by its first member, so the names do not depend on how the weld numbered them. */
#ifndef NT_ISLANDS_H
#define NT_ISLANDS_H

#include "mesh/mesh.h"

/* out[corner_count]: the first corner that is equal in every attribute. Faces are not looked at. */
nt_status nt_first_equal_corners(const nt_mesh *mesh, uint32_t *out, nt_arena *scratch);

/* out[face_count]: the first triangle of each one's island. The mesh has only triangles. */
nt_status nt_islands(const nt_mesh *mesh, uint32_t *out, nt_arena *scratch);

#endif
