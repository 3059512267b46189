/* Which triangles of a UV layout cover which texel centres.
 *
 * A centre on an edge belongs to the triangle on its right, or below a level edge: the top-left
 * rule of Direct3D. Both triangles of an edge compute the same crossing from the same two ends, so
 * a layout has no cracks and no doubled texels, whichever way its triangles are wound. */
#ifndef NT_RASTER_H
#define NT_RASTER_H

#include "runtime/arena.h"

/* In texels, with the centre of column i and row j at exactly (i, j). */
typedef struct nt_point {
    double x, y;
} nt_point;

typedef struct nt_band {
    const nt_point *corners;   /* [3 * triangle_count]: of the triangles that may reach the band */
    const uint32_t *triangles; /* [triangle_count]: their numbers in the whole layout, rising */
    size_t triangle_count;
    size_t width, first_row, rows;
} nt_band;

/* Each fragment is one triangle at one texel centre. There are n, the sum of the counts. */
typedef struct nt_fragments {
    int64_t *texels;     /* [n]: row * width + column, in the whole image */
    uint32_t *triangles; /* [n] */
    float *weights;      /* [3 * n]: not negative, and summing to 1 */
} nt_fragments;

NT_INLINE double nt_doubled_area(nt_point a, nt_point b, nt_point c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* weights[3] of a point, which is brought in if rounding put it outside. `scale` is one over the
 * triangle's doubled area. */
NT_INLINE void nt_write_weights(float *weights, const nt_point corner[3], nt_point at, double scale)
{
    double b = scale * nt_doubled_area(corner[0], at, corner[2]);
    double c = scale * nt_doubled_area(corner[0], corner[1], at);
    b = b > 0 ? (b < 1 ? b : 1) : 0;
    c = c > 0 ? (c < 1 - b ? c : 1 - b) : 0;
    weights[0] = (float)(1 - b - c), weights[1] = (float)b, weights[2] = (float)c;
}

/* depths[rows * width]: the number of triangles at each texel of the band. */
void nt_count_layers(nt_band band, uint32_t *depths);

/* Gives each texel its first counts[rows * width] triangles, which must be no more than its depth.
 * The fragments come in the order of their texels. */
nt_status nt_list_fragments(nt_band band, const uint32_t *counts, nt_fragments out,
                            nt_arena *scratch);

#endif
