/* Filling the space between UV islands, so that neither filtering nor any mip level finds a
 * background there. */
#ifndef NT_PAD_H
#define NT_PAD_H

#include "runtime/arena.h"

typedef struct nt_atlas {
    float *texels;          /* [height * width * channels] */
    const uint8_t *covered; /* [height * width], each 0 or 1 */
    size_t width, height, channels;
} nt_atlas;

/* A texel within `reach` of a covered one copies the nearest. The others take their value from the
 * half-size image of the covered texels, padded in the same way. With `unit`, the texels are
 * directions, and so are their means. An atlas with nothing covered is left alone. */
nt_status nt_pad(nt_atlas atlas, size_t reach, bool unit, nt_arena *scratch);

#endif
