/* Points as weights of a polygon's corners. */
#ifndef NT_POLYGON_H
#define NT_POLYGON_H

#include "math/block.h"

/* float32 rows: a point has `width` components, 2 or 3, and a polygon `corners` times as many.
 * Writes out[corners * count], and returns the first polygon that has no area, or NT_NOWHERE. */
size_t nt_polygon_weights(nt_rows points, nt_rows polygons, int width, size_t corners, float *out,
                          size_t count);

#endif
