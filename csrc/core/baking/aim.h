/* The rays that come in through the low surface. */
#ifndef NT_AIM_H
#define NT_AIM_H

#include "runtime/base.h"

typedef struct nt_aim_job {
    const float *corners;        /* [9 * corners]: position, averaged normal, offset to the cage */
    const uint32_t *triangles;   /* [count] */
    const float *weights;        /* [3 * count] */
    const float *upright;        /* [3 * corners]: the face's own normal; NULL with `shares` */
    const float *shares;         /* [count]: how far each ray turns toward that, from 0 to 1 */
    float front;                 /* added to the cage's distance, which is zero without one */
    float *origins, *directions; /* [3 * count] */
    float *fronts;               /* [count]: how far outside the surface each ray starts */
} nt_aim_job;

/* A ray comes in through its place on the surface, from the cage if that is anywhere else. */
void nt_aim_rays(nt_aim_job job, size_t count);

/* An edge beside which rays must lean, and the width of the band in which they do. */
typedef struct nt_crease {
    float start[3], end[3], width;
} nt_crease;

typedef struct nt_crease_job {
    const float *positions;    /* [3 * corners] */
    const uint32_t *vertices;  /* [corners]: equal where the position is */
    const uint32_t *firsts;    /* [vertices + 1]: where each vertex's creases start */
    const nt_crease *creases;  /* each is listed at both of its ends */
    const uint32_t *triangles; /* [count] */
    const float *weights;      /* [3 * count] */
    float *shares;             /* [count] */
} nt_crease_job;

/* Shares that are 0 on a crease and 1 outside its band, with no step across any edge. */
void nt_upright_shares(nt_crease_job job, size_t count);

#endif
