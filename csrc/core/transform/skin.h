/* Linear-blend skinning. */
#ifndef NT_SKIN_H
#define NT_SKIN_H

#include "runtime/isa.h"

typedef struct nt_skin_job {
    const double *matrices; /* [16 * joints] */
    const double *sizes;    /* [joints]: the largest magnitude in each one's linear part */
    const uint32_t *joints; /* [count * influences] */
    const float *weights;   /* [count * influences] */
    size_t influences;
    /* [3 * count], [3 * count] and [4 * count], in and out. The last two may be NULL. */
    const float *positions, *normals, *tangents;
    float *out_positions, *out_normals, *out_tangents;
    size_t first_refused;
} nt_skin_job;

/* Gives the first vertex whose weights do not add up to more than 0 or, if there are normals or
 * tangents, whose blend is singular; or NT_NOWHERE. */
size_t nt_skin(nt_skin_job job, size_t count);

NT_DECLARE_KERNEL(nt_skin_vertices);

#endif
