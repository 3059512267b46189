/* IEEE 754 binary16 to and from float32, in integer arithmetic and without branches. */
#ifndef NT_HALF_H
#define NT_HALF_H

#include "runtime/base.h"

enum { NT_HALF_REBIAS = (127 - 15) << 23 };

NT_INLINE float nt_half_to_float(uint16_t half)
{
    uint32_t magnitude = half & 0x7fffu, sign = (half & 0x8000u) << 16;
    uint32_t subnormal = nt_float_bits((float)(int32_t)magnitude * 0x1p-24f);
    uint32_t normal = (magnitude << 13) + NT_HALF_REBIAS;
    normal += magnitude >= 0x7c00 ? NT_HALF_REBIAS : 0; /* infinity and NaN */
    return nt_bits_float(sign | (magnitude < 0x400 ? subnormal : normal));
}

/* Rounds to nearest, ties to even. `value` must be NaN or within the range of a half. */
NT_INLINE uint16_t nt_float_to_half(float value)
{
    uint32_t magnitude = nt_float_bits(value) & 0x7fffffffu;
    uint32_t sign = (nt_float_bits(value) >> 16) & 0x8000u;
    /* Floats just above 0.5 are spaced as subnormal halves are, so the addition does the rounding.
     */
    uint32_t subnormal = nt_float_bits(nt_bits_float(magnitude) + 0.5f) - nt_float_bits(0.5f);
    uint32_t normal = (magnitude - NT_HALF_REBIAS + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    uint32_t half = sign | (magnitude < nt_float_bits(0x1p-14f) ? subnormal : normal);
    return (uint16_t)(magnitude > 0x7f800000 ? 0x7e00 : half);
}

#endif
