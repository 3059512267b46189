/* The frame that a renderer builds at a pixel from interpolated vectors, and its inverse.
 *
 * It is float64 so that no product of float32 inputs overflows, and so that inverting a badly
 * skewed frame loses nothing that float32 would show. With a constant `basis` nothing branches. */
#ifndef NT_BASIS_H
#define NT_BASIS_H

#include "math/vec3.h"

typedef enum nt_basis {
    NT_BASIS_MIKKTSPACE,
    NT_BASIS_VERTEX,
    NT_BASIS_NORMALIZED,
    NT_BASIS_ORTHONORMAL,
    NT_BASIS_DERIVATIVE,
    NT_BASIS_USD,
} nt_basis;

/* The columns of the matrix from tangent space to world space. */
typedef struct nt_tbn {
    nt_dvec3 t, b, n;
} nt_tbn;

NT_INLINE nt_dvec3 nt_unit_or_zero(nt_dvec3 a)
{
    double length = nt_dlength(a);
    return nt_dscale(length == 0 ? 0 : 1 / length, a);
}

/* Schueler's cotangent frame as three.js builds it. From screen derivatives it finds
 * T = J cross(dP/dv, N) and B = J cross(N, dP/du), where J is the determinant of d(u, v)/d(x, y).
 * Dividing by the longer leaves only J's sign, which on a front face is the sign of the triangle's
 * area in UV space. So T and B follow increasing u and v on mirrored islands too. */
NT_INLINE nt_tbn nt_derivative_tbn(nt_dvec3 normal, nt_dvec3 dpdu, nt_dvec3 dpdv, double sign)
{
    nt_dvec3 n = nt_unit_or_zero(normal), t = nt_dcross(dpdv, n), b = nt_dcross(n, dpdu);
    double longer = sqrt(nt_dmax(nt_ddot(t, t), nt_ddot(b, b)));
    double scale = longer == 0 ? 0 : sign / longer;
    return (nt_tbn){nt_dscale(scale, t), nt_dscale(scale, b), n};
}

/* `given.b` is read by the vertex and normalized bases, which do not read `sign`. For the
 * derivative and USD bases `given.t` and `given.b` are dP/du and dP/dv. */
NT_INLINE nt_tbn nt_shading_tbn(nt_basis basis, nt_tbn given, double sign)
{
    nt_dvec3 t = given.t, n = given.n;
    if (basis == NT_BASIS_VERTEX)
        return given;
    if (basis == NT_BASIS_NORMALIZED)
        return (nt_tbn){nt_unit_or_zero(t), nt_unit_or_zero(given.b), nt_unit_or_zero(n)};
    if (basis == NT_BASIS_DERIVATIVE)
        return nt_derivative_tbn(n, t, given.b, sign);
    if (basis == NT_BASIS_USD) /* Storm asks at each pixel whether the UVs are mirrored about N */
        sign = nt_ddot(nt_dcross(t, given.b), n) < 0 ? -1 : 1;
    if (basis == NT_BASIS_ORTHONORMAL || basis == NT_BASIS_USD) {
        /* Gram-Schmidt by cross products, which leave exactly zero of a T along N. */
        t = nt_unit_or_zero(nt_dcross(nt_dcross(n, t), n));
        n = nt_unit_or_zero(n);
    }
    return (nt_tbn){t, nt_dscale(sign, nt_dcross(n, t)), n};
}

/* Where the sum vanishes, the answer is the surface's own normal, or without one +Z. */
NT_INLINE nt_vec3 nt_tbn_to_world(nt_tbn frame, nt_vec3 m)
{
    nt_dvec3 across = nt_dadd(nt_dscale(m.x, frame.t), nt_dscale(m.y, frame.b));
    nt_dvec3 sum = nt_dadd(across, nt_dscale(m.z, frame.n));
    sum = nt_dselect(nt_dequal(sum, (nt_dvec3){0, 0, 0}), frame.n, sum);
    return nt_narrow(nt_dunit_or(sum, (nt_dvec3){0, 0, 1}));
}

/* The true inverse, by the adjugate. A frame that has none gives flat. */
NT_INLINE nt_vec3 nt_tbn_to_tangent(nt_tbn frame, nt_vec3 direction)
{
    nt_dvec3 world = nt_widen(direction), tb = nt_dcross(frame.t, frame.b);
    nt_dvec3 m = {nt_ddot(nt_dcross(frame.b, frame.n), world),
                  nt_ddot(nt_dcross(frame.n, frame.t), world), nt_ddot(tb, world)};
    double determinant = nt_ddot(tb, frame.n);
    double sign = determinant < 0 ? -1 : determinant > 0 ? 1 : 0;
    return nt_narrow(nt_dunit_or(nt_dscale(sign, m), (nt_dvec3){0, 0, 1}));
}

#endif
