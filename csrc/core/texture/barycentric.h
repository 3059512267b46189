/* Points as weights of a triangle's corners, and attributes from those weights. */
#ifndef NT_BARYCENTRIC_H
#define NT_BARYCENTRIC_H

#include "math/block.h"
#include "runtime/isa.h"

/* float32 rows: a point has `width` components, 2 or 3, and a triangle three times as many.
 * Writes out[3 * count], and returns the first triangle that has no area, or NT_NOWHERE. */
size_t nt_barycentric(nt_rows points, nt_rows triangles, int width, float *out, size_t count);

/* A row of `values` is `corners` times `channels` wide, and one of `weights` `corners`. Writes
 * out[count * channels]. */
void nt_interpolate(nt_rows values, nt_rows weights, size_t corners, size_t channels, float *out,
                    size_t count);

typedef struct nt_barycentric_job {
    nt_rows points, triangles;
    int width;
    float *out;
    size_t first_degenerate;
} nt_barycentric_job;

NT_DECLARE_KERNEL(nt_barycentric_range);

#endif
