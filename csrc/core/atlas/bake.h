/* The two ends of a bake: rays out of the low surface, and samples into texels. */
#ifndef NT_BAKE_H
#define NT_BAKE_H

#include "runtime/base.h"

typedef struct nt_aim_job {
    const float *corners; /* three to a triangle: position, ray direction, offset to the cage */
    const uint32_t *triangles;
    const float *weights;
    float front; /* added to the cage's distance, which is zero without one */
    float *origins, *directions;
    float *fronts; /* how far outside the surface each ray starts */
} nt_aim_job;

/* A ray comes in through its place on the surface, from the cage if that is anywhere else. */
void nt_aim_rays(nt_aim_job job, size_t count);

/* Sums while samples come in, and then means. All start as zeros. */
typedef struct nt_canvas {
    float *normals, *heights;
    uint16_t *counts;
    size_t texel_count;
} nt_canvas;

/* Adds each sample to its texel, in order. The normals may have any length. */
void nt_add_samples(nt_canvas canvas, const int64_t *texels, const float *normals,
                    const float *heights, size_t count);

/* A texel with no samples, or whose samples cancel, gets +Z. */
void nt_average_samples(nt_canvas canvas);

#endif
