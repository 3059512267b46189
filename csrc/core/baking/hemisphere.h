/* Cosine-weighted rays from points on a surface, and the sums of what they meet. Each point has
 * `rays` of them in a row. These run on the calling thread, between its calls to Embree. */
#ifndef NT_BAKING_HEMISPHERE_H
#define NT_BAKING_HEMISPHERE_H

#include "runtime/base.h"

typedef struct nt_fan_job {
    const float *points;   /* [3 * count] */
    const float *normals;  /* [3 * count]: the axis of each hemisphere, of any length */
    const float *faces;    /* [3 * count]: the normal of the face, on the side that rays leave */
    const int64_t *texels; /* [count]: the seeds */
    const uint8_t *slots;  /* [count]: which of its texel's samples each point is */
    const float *spiral;   /* [2 * rays * samples]: from nt_golden_spiral */
    size_t rays, samples;
    float lift;                  /* how far off the face rays start */
    float *origins, *directions; /* [3 * rays * count] */
} nt_fan_job;

/* out[2 * count]: the cosine and the sine of each multiple of the golden angle. */
void nt_golden_spiral(float *out, size_t count);

void nt_fan_rays(nt_fan_job job, size_t count);

/* out[4 * count]: the sum of the directions[3 * rays * count] that are open, and their share.
 * blockers[rays * count] is negative for those. */
void nt_sum_open(const float *directions, const int32_t *blockers, size_t rays, float *out,
                 size_t count);

/* out[count]: the mean of distances[rays * count], each taken as at most `reach`. */
void nt_mean_distances(const float *distances, float reach, size_t rays, float *out, size_t count);

#endif
