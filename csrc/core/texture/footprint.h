/* From a block of coordinates to the texels that each reads. Every index is in range or
 * NT_ON_BORDER whatever the coordinate holds, since NaN is replaced and the rest clamped first. */
#ifndef NT_FOOTPRINT_H
#define NT_FOOTPRINT_H

#include "math/block.h"
#include "texture/texture.h"

typedef int32_t nt_int_lanes[NT_BLOCK];

/* The level, or the face of it, that each lane reads. */
typedef struct nt_images {
    const void *texels[NT_BLOCK];
    nt_int_lanes size[3];
} nt_images;

/* Along one axis: the two nearest texels and the weight of the second. */
typedef struct nt_span {
    nt_int_lanes index[2];
    nt_lanes fraction;
} nt_span;

/* floorf is a call on baseline x86-64; this vectorises everywhere. `x` must fit an int32. */
NT_INLINE int32_t nt_floor_int(float x)
{
    int32_t whole = (int32_t)x;
    return whole - ((float)whole > x);
}

/* Like nt_clamp, but NaN becomes `low`. */
NT_INLINE float nt_confine(float x, float low, float high)
{
    x = x > low ? x : low;
    return x < high ? x : high;
}

/* By a mask: compilers turn a choice of a constant into a branch, which stops vectorisation. */
NT_INLINE float nt_zero_unless(int32_t keep, float x)
{
    return nt_bits_float(nt_float_bits(x) & (uint32_t)-keep);
}

/* From 2^24 on, floats are even numbers, which repeat and mirror to 0. So does NaN here. */
NT_INLINE float nt_tileable(float u)
{
    return nt_zero_unless(fabsf(u) < 0x1p24f, u);
}

/* The same place in [0, 1], or for a border, near it. */
NT_INLINE float nt_fold_coordinate(float u, nt_wrap mode)
{
    if (mode == NT_WRAP_BORDER)
        return nt_confine(u, -1, 2);
    if (mode != NT_WRAP_REPEAT && mode != NT_WRAP_MIRROR)
        return nt_confine(u, 0, 1);
    u = nt_tileable(u);
    int32_t tile = nt_floor_int(u);
    return mode == NT_WRAP_MIRROR ? fabsf(u - (float)(tile + (tile & 1))) : u - (float)tile;
}

/* Wraps the index of a texel beside a folded coordinate. */
NT_INLINE int32_t nt_wrap_neighbour(int32_t i, int32_t size, nt_wrap mode)
{
    if (mode == NT_WRAP_REPEAT)
        return i < 0 ? size - 1 : i >= size ? 0 : i;
    if (mode == NT_WRAP_MIRROR || mode == NT_WRAP_EDGE)
        return i < 0 ? 0 : i >= size ? size - 1 : i;
    return (uint32_t)i < (uint32_t)size ? i : NT_ON_BORDER;
}

NT_INLINE void nt_find_linear_span(nt_span *restrict span, const float *restrict u,
                                   const int32_t *restrict size, nt_wrap mode)
{
    for (int lane = 0; lane < NT_BLOCK; lane++) {
        float x = nt_fold_coordinate(u[lane], mode) * (float)size[lane] - 0.5f;
        int32_t i = nt_floor_int(x);
        span->index[0][lane] = nt_wrap_neighbour(i, size[lane], mode);
        span->index[1][lane] = nt_wrap_neighbour(i + 1, size[lane], mode);
        span->fraction[lane] = x - (float)i;
    }
}

NT_INLINE void nt_find_nearest_span(nt_span *restrict span, const float *restrict u,
                                    const int32_t *restrict size, nt_wrap mode)
{
    for (int lane = 0; lane < NT_BLOCK; lane++) {
        float x = nt_fold_coordinate(u[lane], mode) * (float)size[lane];
        int32_t i = nt_floor_int(x);
        if (mode == NT_WRAP_MIRROR) /* a boundary goes to the texel after it, before folding */
            i -= ((float)i == x) & nt_floor_int(nt_tileable(u[lane]));
        span->index[0][lane] =
            nt_wrap_neighbour(i, size[lane], mode == NT_WRAP_BORDER ? mode : NT_WRAP_EDGE);
    }
}

NT_INLINE void nt_find_span_as(nt_span *span, const float *u, const int32_t *size, nt_wrap mode,
                               bool linear)
{
    if (linear)
        nt_find_linear_span(span, u, size, mode);
    else
        nt_find_nearest_span(span, u, size, mode);
}

/* Each case is compiled with its mode a constant. */
NT_INLINE void nt_find_span(nt_span *span, const float *u, const int32_t *size, nt_wrap mode,
                            bool linear)
{
    if (mode == NT_WRAP_REPEAT)
        nt_find_span_as(span, u, size, NT_WRAP_REPEAT, linear);
    else if (mode == NT_WRAP_MIRROR)
        nt_find_span_as(span, u, size, NT_WRAP_MIRROR, linear);
    else if (mode == NT_WRAP_EDGE)
        nt_find_span_as(span, u, size, NT_WRAP_EDGE, linear);
    else if (mode == NT_WRAP_BORDER)
        nt_find_span_as(span, u, size, NT_WRAP_BORDER, linear);
    else
        nt_find_span_as(span, u, size, NT_WRAP_GL_CLAMP, linear);
}

NT_INLINE void nt_flip_indices(int32_t *restrict index, const int32_t *restrict size)
{
    for (int lane = 0; lane < NT_BLOCK; lane++)
        index[lane] = index[lane] < 0 ? NT_ON_BORDER : size[lane] - 1 - index[lane];
}

/* Exact when a == b. With no weight, b is ignored even if it is NaN. */
NT_INLINE float nt_mix_texels(float a, float b, float fraction)
{
    float mixed = a + fraction * (b - a);
    return fraction == 0 ? a : mixed;
}

NT_INLINE float nt_mix_bilinear(float a, float b, float c, float d, float across, float down)
{
    return nt_mix_texels(nt_mix_texels(a, b, across), nt_mix_texels(c, d, across), down);
}

#endif
