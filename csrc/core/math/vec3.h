/* Three-vectors by value: nt_vec3 in float32 and nt_dvec3 in float64, with the same operations.
 * They have no branches, so a loop over a block of them vectorises. */
#ifndef NT_VEC3_H
#define NT_VEC3_H

#include <math.h>

#include "runtime/base.h"

#define NT_PI 3.14159265358979323846

/* nt_add, nt_dot, ... */
#define REAL float
#define VEC nt_vec3
#define NAME(operation) nt_##operation
#define SQRT sqrtf
#include "math/vec3_template.h"

/* nt_dadd, nt_ddot, ... */
#define REAL double
#define VEC nt_dvec3
#define NAME(operation) nt_d##operation
#define SQRT sqrt
#include "math/vec3_template.h"

NT_INLINE nt_dvec3 nt_widen(nt_vec3 a)
{
    return (nt_dvec3){a.x, a.y, a.z};
}

NT_INLINE nt_vec3 nt_narrow(nt_dvec3 a)
{
    return (nt_vec3){(float)a.x, (float)a.y, (float)a.z};
}

/* The direction of any finite vector, however long or short; `fallback` for zero; NaN for NaN.
 * Scaling by a power of two first keeps the square in range and changes no digit. */
NT_INLINE nt_vec3 nt_unit_or(nt_vec3 a, nt_vec3 fallback)
{
    float square = nt_dot(a, a);
    a = nt_scale(square > 1e36f ? 0x1p-80f : square < 1e-30f ? 0x1p100f : 1.0f, a);
    float length = nt_length(a);
    return nt_select(length == 0, fallback, nt_scale(1 / length, a));
}

NT_INLINE nt_dvec3 nt_dunit_or(nt_dvec3 a, nt_dvec3 fallback)
{
    double square = nt_ddot(a, a);
    a = nt_dscale(square > 1e300 ? 0x1p-600 : square < 1e-280 ? 0x1p700 : 1.0, a);
    double length = nt_dlength(a);
    return nt_dselect(length == 0, fallback, nt_dscale(1 / length, a));
}

/* A unit vector perpendicular to the unit vector `n`: the x axis, or near it the y axis, with its
 * part along `n` removed. */
NT_INLINE nt_vec3 nt_perpendicular(nt_vec3 n)
{
    nt_vec3 axis = nt_select(fabsf(n.x) < 0.9f, (nt_vec3){1, 0, 0}, (nt_vec3){0, 1, 0});
    return nt_unit_or(nt_reject(axis, n), axis);
}

#endif
