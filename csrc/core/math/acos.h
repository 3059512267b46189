/* The arc cosine of a float32 in [-1, 1], as the float64 arc cosine would round to it, without libm
 * and without branches. tests/geometry/test_acos.py tries every input. */
#ifndef NT_ACOS_H
#define NT_ACOS_H

#include "math/block.h"

/* (asin(s) / s - 1) / z for z = s * s in [0, 1/4]: a Chebyshev fit, within 4e-15. Estrin's scheme
 * keeps the chain of dependent operations short. */
NT_INLINE double nt_asin_tail(double z)
{
    double z2 = z * z, z4 = z2 * z2;
    double c01 = 0x1.55555555555bbp-3 + 0x1.33333333030cfp-4 * z;
    double c23 = 0x1.6db6dba99e56dp-5 + 0x1.f1c6ff7f5507fp-6 * z;
    double c45 = 0x1.6e8f34a32a3ecp-6 + 0x1.1c0d74beb3610p-6 * z;
    double c67 = 0x1.cf5ed14c7cb7ep-7 + 0x1.512bc40e88a9ep-7 * z;
    double c89 = 0x1.fa1b2b4831188p-7 - 0x1.bf16e7c9f283cp-8 * z;
    double high = (c45 + c67 * z2) + (c89 + 0x1.c8a4a8d5d7026p-6 * z2) * z4;
    return (c01 + c23 * z2) + high * z4;
}

/* The arc cosine is `start - asin(s)`, and z is what the tail takes for that. */
typedef struct nt_reduced_cosine {
    double start, s, z;
} nt_reduced_cosine;

/* Near 0 it is pi/2 - asin(x). Toward the ends, acos(|x|) = 2 asin(sqrt((1 - |x|) / 2)). */
NT_INLINE nt_reduced_cosine nt_reduce_cosine(float cosine)
{
    double x = cosine, half_gap = 0.5 - 0.5 * fabs(x);
    bool central = half_gap >= 0.25;
    double z = central ? x * x : half_gap;
    double s = central ? x : copysign(2 * sqrt(half_gap), -x);
    double start = central ? NT_PI / 2 : x < 0 ? NT_PI : 0;
    return (nt_reduced_cosine){start, s, z};
}

NT_INLINE float nt_angle_of(nt_reduced_cosine at)
{
    return (float)(at.start - (at.s + (at.s * at.z) * nt_asin_tail(at.z)));
}

NT_INLINE float nt_acos(float cosine)
{
    return nt_angle_of(nt_reduce_cosine(cosine));
}

/* In place. As two short loops, more of the square roots overlap. */
NT_INLINE void nt_acos_lanes(float *restrict values)
{
    NT_ALIGNED double start[NT_BLOCK], s[NT_BLOCK], z[NT_BLOCK];
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_reduced_cosine at = nt_reduce_cosine(values[lane]);
        start[lane] = at.start, s[lane] = at.s, z[lane] = at.z;
    }
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        values[lane] = nt_angle_of((nt_reduced_cosine){start[lane], s[lane], z[lane]});
}

#endif
