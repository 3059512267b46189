/* Blocks of tangent-space normals: +Z is the unperturbed surface. */
#ifndef NT_HEMISPHERE_H
#define NT_HEMISPHERE_H

#include "math/block.h"

#define NT_FLAT ((nt_vec3){0, 0, 1})

/* nt_unit_or on every lane, with the same result but at half the cost: its rescaling is run only
 * for a block that needs it. Zero becomes the lane of `fallbacks`, or without those flat. */
NT_INLINE void nt_normalize_lanes(nt_lanes *restrict lanes, nt_lanes *restrict fallbacks)
{
    nt_lanes squares;
    uint32_t extreme = 0;
    for (size_t i = 0; i < NT_BLOCK; i++) {
        squares[i] = nt_dot(nt_get_lane(lanes, i), nt_get_lane(lanes, i));
        extreme |= (squares[i] > 1e36f) | (squares[i] < 1e-30f);
    }
    if (extreme)
        for (size_t i = 0; i < NT_BLOCK; i++) {
            nt_vec3 fallback = fallbacks ? nt_get_lane(fallbacks, i) : NT_FLAT;
            nt_set_lane(lanes, i, nt_unit_or(nt_get_lane(lanes, i), fallback));
        }
    else
        for (size_t i = 0; i < NT_BLOCK; i++)
            nt_set_lane(lanes, i, nt_scale(1 / sqrtf(squares[i]), nt_get_lane(lanes, i)));
}

/* The unit normal above (x, y) in a disc of `radius`; past the rim, the nearest on the horizon.
 * For 8-bit codes left in their own units, the difference under the root is exact. */
NT_INLINE nt_vec3 nt_lift(float x, float y, float radius)
{
    float square = x * x + y * y, rest = radius * radius - square;
    float root = sqrtf(rest < 0 ? square : rest), scale = 1 / (rest < 0 ? root : radius);
    return (nt_vec3){scale * x, scale * y, rest < 0 ? 0 : scale * root};
}

/* Brings points whose square would overflow in nt_lift nearer, but still far past the rim. */
NT_INLINE void nt_shrink_huge(float *restrict x, float *restrict y)
{
    for (size_t i = 0; i < NT_BLOCK; i++) {
        float larger = nt_max(fabsf(x[i]), fabsf(y[i]));
        float scale = larger > 0x1p90f ? 0x1p-70f : larger > 0x1p60f ? 0x1p-40f : 1.0f;
        x[i] *= scale, y[i] *= scale;
    }
}

#endif
