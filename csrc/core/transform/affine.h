/* Affine maps in float64, acting on column vectors. */
#ifndef NT_AFFINE_H
#define NT_AFFINE_H

#include "math/vec3.h"

/* Rounding a singular matrix to float32 leaves its condition number above 2^24, so this limit
 * refuses those too. */
#define NT_MAX_CONDITION 1e7

typedef struct nt_linear {
    nt_dvec3 x, y, z; /* rows */
} nt_linear;

/* The linear part and the translation of a row-major 4 x 4 or 3 x 4 matrix. */
NT_INLINE nt_linear nt_linear_part(const double *matrix)
{
    return (nt_linear){nt_dload(matrix), nt_dload(matrix + 4), nt_dload(matrix + 8)};
}

NT_INLINE nt_dvec3 nt_translation(const double *matrix)
{
    return (nt_dvec3){matrix[3], matrix[7], matrix[11]};
}

NT_INLINE nt_dvec3 nt_apply(nt_linear m, nt_dvec3 a)
{
    return (nt_dvec3){nt_ddot(m.x, a), nt_ddot(m.y, a), nt_ddot(m.z, a)};
}

NT_INLINE nt_dvec3 nt_apply_unit(nt_linear m, nt_dvec3 a)
{
    return nt_dunit_or(nt_apply(m, a), (nt_dvec3){0, 0, 0});
}

NT_INLINE nt_linear nt_transposed(nt_linear m)
{
    return (nt_linear){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

NT_INLINE nt_linear nt_scaled(double factor, nt_linear m)
{
    return (nt_linear){nt_dscale(factor, m.x), nt_dscale(factor, m.y), nt_dscale(factor, m.z)};
}

/* The inverse transpose, times the determinant. */
NT_INLINE nt_linear nt_cofactors(nt_linear m)
{
    return (nt_linear){nt_dcross(m.y, m.z), nt_dcross(m.z, m.x), nt_dcross(m.x, m.y)};
}

/* The sum of the products of like entries. */
NT_INLINE double nt_inner(nt_linear a, nt_linear b)
{
    return (nt_ddot(a.x, b.x) + nt_ddot(a.y, b.y)) + nt_ddot(a.z, b.z);
}

/* The determinant, from cof(cof(m)) = det(m) m. The usual triple product is all rounding error
 * for a matrix near rank 1, which would then pass for well conditioned. */
NT_INLINE double nt_determinant(nt_linear m, nt_linear cofactors)
{
    return nt_inner(nt_cofactors(cofactors), m) / nt_inner(m, m);
}

/* Whether |m| |inverse(m)|, in the Frobenius norm, is within the limit. False for NaN. */
NT_INLINE bool nt_well_conditioned(nt_linear m, nt_linear cofactors, double determinant)
{
    double limit = NT_MAX_CONDITION * determinant;
    return nt_inner(m, m) * nt_inner(cofactors, cofactors) < limit * limit;
}

#endif
