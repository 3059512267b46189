/* The texels that triangles touch, even if they cover no centre. */
#ifndef NT_TOUCH_H
#define NT_TOUCH_H

#include "atlas/raster.h"

/* Each texel of the band that is not yet taken[rows * width] goes to the first triangle that
 * overlaps it, and is then taken. Its fragment lies in the middle of the overlap. Returns their
 * number. With NULL in `out` they are only counted. */
size_t nt_touch_texels(nt_band band, uint8_t *taken, nt_fragments out);

#endif
