/* Linear-blend skinning. */
#ifndef NT_SKIN_H
#define NT_SKIN_H

#include "runtime/isa.h"

typedef struct nt_skin_job {
    const double *matrices; /* 4 x 4, one for each joint */
    const double *sizes;    /* the largest magnitude in each one's linear part */
    const uint32_t *joints; /* `influences` for each vertex, as are the weights */
    const float *weights;
    size_t influences;
    const float *positions, *normals, *tangents; /* the last two may be NULL */
    float *out_positions, *out_normals, *out_tangents;
    size_t first_refused;
} nt_skin_job;

/* Gives the first vertex whose weights do not add up to more than 0 or, if there are normals or
 * tangents, whose blend is singular; or NT_NOWHERE. */
size_t nt_skin(nt_skin_job job, size_t count);

NT_DECLARE_KERNEL(nt_skin_vertices);

#endif
