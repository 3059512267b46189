/* The surface that comes nearest to having given normals, as heights along rays from a mesh. */
#ifndef NT_FIT_SURFACE_H
#define NT_FIT_SURFACE_H

#include "fit/neighbours.h"

typedef struct nt_fit_job {
    nt_cloud cloud;        /* in the order of nt_link_points */
    const float *normals;  /* [3 * count], unit */
    const uint32_t *pairs; /* [2 * pair_count] */
    size_t pair_count;
    double pull;    /* the angle that a height of one step costs, which keeps heights near zero */
    size_t steps;   /* the most iterations of each of the two solves */
    float *heights; /* [count] */
    float *misfits; /* [pair_count]: the sine of the angle by which each step leaves the surface */
} nt_fit_job;

nt_status nt_fit_surface(nt_fit_job job, nt_arena *scratch);

#endif
