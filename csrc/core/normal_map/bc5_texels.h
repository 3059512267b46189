/* What the two BC5 encoders share: finding a block's texels, and rounding. */
#ifndef NT_BC5_TEXELS_H
#define NT_BC5_TEXELS_H

#include "math/vec3.h"
#include "normal_map/bc5_encode.h"

enum { TEXELS = 16 };

/* Where a block's texels are in the image. One that hangs over the edge repeats its own. */
NT_INLINE void locate(const nt_bc5_job *job, size_t block, size_t *where)
{
    static const uint8_t wrapped[4][4] = {{0, 0, 0, 0}, {0, 1, 0, 1}, {0, 1, 2, 1}, {0, 1, 2, 3}};
    size_t across = (job->width + 3) / 4, x = block % across * 4, y = block / across * 4;
    const uint8_t *columns = wrapped[nt_min_size(job->width - x, 4) - 1];
    const uint8_t *rows = wrapped[nt_min_size(job->height - y, 4) - 1];
    for (int texel = 0; texel < TEXELS; texel++)
        where[texel] = (y + rows[texel / 4]) * job->width + x + columns[texel % 4];
}

/* The unit vector. Its z is negative or NaN if the texel is zero or not finite. */
NT_INLINE nt_vec3 held_or_below(nt_vec3 texel)
{
    nt_vec3 n = nt_unit_or(texel, (nt_vec3){0, 0, -1});
    n.z += 0 * (n.x + n.y); /* an infinite x or y became NaN, and z must show it */
    return n;
}

/* Adding 1.5 * 2^23 rounds the fraction away, on every instruction set. */
NT_INLINE float nearest_whole(float value)
{
    return (value + 0x1.8p23f) - 0x1.8p23f;
}

#endif
