/* Samples into texels. */
#ifndef NT_BAKING_CANVAS_H
#define NT_BAKING_CANVAS_H

#include "runtime/base.h"

/* Sums while samples come in, and then means. It starts as zeros. */
typedef struct nt_map_sums {
    float *texels; /* [texel_count * channels] */
    size_t texel_count, channels;
    bool unit; /* whether samples are directions of any length, and so their means */
} nt_map_sums;

/* Adds values[count * channels] to their texels[count], in order. */
void nt_add_samples(nt_map_sums map, const int64_t *texels, const float *values, size_t count);

/* The same for values[count * channels] that are each the only sample of its texel. */
void nt_put_samples(nt_map_sums map, const int64_t *texels, const float *values, size_t count);

/* Adds 1 to counts[texel_count] for each of texels[count]. */
void nt_count_samples(uint16_t *counts, const int64_t *texels, size_t count);

/* A texel with no samples gets background[channels]. Directions that cancel give +Z. */
void nt_average_samples(nt_map_sums map, const uint16_t *counts, const float *background);

#endif
