/* Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008: the tangent frames of MikkTSpace,
 * to the bit. docs/mikktspace.md states the rules whose numbers the comments cite. */
#ifndef NT_MIKKTSPACE_H
#define NT_MIKKTSPACE_H

#include "mesh/repair.h"

typedef struct nt_mikk_options {
    float split_cosine; /* directions with this dot product or less are kept apart; usually -1 */
    bool repair;
    bool by_area; /* not MikkTSpace: each angle is multiplied by the lengths of its two edges */
} nt_mikk_options;

/* The mesh has normals and UVs, and nt_frames gives the size of each output. */
nt_status nt_mikktspace(const nt_mesh *mesh, nt_mikk_options options, const nt_frames *out,
                        nt_arena *scratch);

#endif
