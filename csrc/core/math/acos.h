/* The arc cosine of a float32 in [-1, 1], as the float64 arc cosine would round to it, without libm
 * and without branches. tests/geometry/test_acos.py tries every input. */
#ifndef NT_ACOS_H
#define NT_ACOS_H

#include "math/vec3.h"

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

/* Near 0 it is pi/2 - asin(x). Toward the ends, acos(|x|) = 2 asin(sqrt((1 - |x|) / 2)). */
NT_INLINE float nt_acos(float cosine)
{
    double x = cosine, half_gap = 0.5 - 0.5 * fabs(x);
    bool central = half_gap >= 0.25;
    double z = central ? x * x : half_gap;
    double s = central ? x : copysign(2 * sqrt(half_gap), -x);
    double start = central ? NT_PI / 2 : x < 0 ? NT_PI : 0;
    return (float)(start - (s + (s * z) * nt_asin_tail(z)));
}

#endif
