/* Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008: the tangent frames of MikkTSpace,
 * to the bit. docs/mikktspace.md states the rules whose numbers the comments cite. */
#ifndef NT_MIKKTSPACE_H
#define NT_MIKKTSPACE_H

#include "mesh/repair.h"

/* Triangles whose directions have a dot product of `split_cosine` or less are kept apart; the
 * usual value is -1. The mesh has normals and UVs, and nt_frames gives the size of each output. */
nt_status nt_mikktspace(const nt_mesh *mesh, float split_cosine, bool repair, const nt_frames *out,
                        nt_arena *scratch);

#endif
