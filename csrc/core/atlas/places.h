/* Places on a triangle mesh, each a triangle's number and the weights of its three corners. */
#ifndef NT_PLACES_H
#define NT_PLACES_H

#include "math/block.h"

typedef struct nt_places {
    const float *values; /* [triangle_count * 3 * channels] */
    size_t triangle_count;
    nt_rows triangles; /* int32 */
    nt_rows weights;   /* three float32 */
} nt_places;

/* out[channels] at one place. A triangle that does not exist, such as -1 for a miss, has zeros. */
NT_INLINE void nt_values_at(const nt_places *places, size_t place, size_t channels,
                            float *restrict out)
{
    size_t triangle = *(const uint32_t *)nt_row(places->triangles, place);
    if (triangle >= places->triangle_count) {
        memset(out, 0, channels * sizeof *out);
        return;
    }
    const float *a = places->values + 3 * channels * triangle, *b = a + channels, *c = b + channels;
    nt_vec3 weights = nt_load(nt_row(places->weights, place));
    for (size_t k = 0; k < channels; k++)
        out[k] = nt_dot(weights, (nt_vec3){a[k], b[k], c[k]});
}

/* out[count * channels] */
void nt_interpolate_places(nt_places places, size_t channels, float *out, size_t count);

#endif
