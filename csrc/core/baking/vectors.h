/* What several kernels of a bake do with vectors. */
#ifndef NT_BAKING_VECTORS_H
#define NT_BAKING_VECTORS_H

#include "math/vec3.h"

/* The weighted sum of a triangle's three vectors, which lie `stride` floats apart. */
NT_INLINE nt_vec3 nt_mix_corners(const float *first, size_t stride, nt_vec3 weights)
{
    nt_vec3 a = nt_scale(weights.x, nt_load(first));
    nt_vec3 b = nt_scale(weights.y, nt_load(first + stride));
    nt_vec3 c = nt_scale(weights.z, nt_load(first + 2 * stride));
    return nt_add(nt_add(a, b), c);
}

NT_INLINE nt_vec3 nt_unit_or_up(nt_vec3 a)
{
    float length = nt_length(a);
    return length > 1e-18f ? nt_scale(1 / length, a) : (nt_vec3){0, 0, 1};
}

#endif
