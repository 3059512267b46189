/* The two ends of a bake: rays out of the low surface, and samples into texels. */
#ifndef NT_BAKE_H
#define NT_BAKE_H

#include "runtime/base.h"

typedef struct nt_aim_job {
    const float *corners;        /* [9 * corners]: position, ray direction, offset to the cage */
    const uint32_t *triangles;   /* [count] */
    const float *weights;        /* [3 * count] */
    float front;                 /* added to the cage's distance, which is zero without one */
    float *origins, *directions; /* [3 * count] */
    float *fronts;               /* [count]: how far outside the surface each ray starts */
} nt_aim_job;

/* A ray comes in through its place on the surface, from the cage if that is anywhere else. */
void nt_aim_rays(nt_aim_job job, size_t count);

/* Sums while samples come in, and then means. All start as zeros. */
typedef struct nt_canvas {
    float *normals;   /* [3 * texel_count] */
    float *heights;   /* [texel_count] */
    uint16_t *counts; /* [texel_count] */
    size_t texel_count;
} nt_canvas;

/* Adds normals[3 * count], of any length, and heights[count] to their texels[count], in order. */
void nt_add_samples(nt_canvas canvas, const int64_t *texels, const float *normals,
                    const float *heights, size_t count);

/* A texel with no samples, or whose samples cancel, gets +Z. */
void nt_average_samples(nt_canvas canvas);

#endif
