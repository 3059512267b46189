#include "transform/transform.h"

#include "runtime/atomic.h"
#include "transform/affine.h"

enum { MATRIX_GRAIN = 1 << 10, VECTOR_GRAIN = 1 << 14 };

typedef struct invert_job {
    const double *matrices;
    double *inverses, *signs;
    size_t first_singular;
} invert_job;

/* The power of two that brings the linear part near 1, so that no uniform scale can overflow the
 * determinant or change the verdict. */
static double balancing_scale(const double *matrix)
{
    double largest = 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            largest = nt_dmax(largest, fabs(matrix[4 * row + column]));
    int exponent;
    frexp(largest, &exponent);
    return ldexp(1, -exponent);
}

static bool invert(const double *matrix, double *inverse, double *sign)
{
    double scale = balancing_scale(matrix);
    nt_linear linear = nt_scaled(scale, nt_linear_part(matrix));
    nt_linear cofactors = nt_cofactors(linear);
    double determinant = nt_determinant(linear, cofactors);
    nt_linear adjugate = nt_transposed(cofactors);
    const nt_dvec3 rows[3] = {adjugate.x, adjugate.y, adjugate.z};

    /* Adding to zero and subtracting from it keep -0 out of the result. */
    for (int k = 0; k < 3; k++) {
        double *row = inverse + 4 * k;
        nt_dstore(row, rows[k]);
        for (int column = 0; column < 3; column++)
            row[column] = 0 + row[column] / determinant * scale;
        row[3] = 0 - nt_ddot(nt_dload(row), nt_translation(matrix));
        inverse[12 + k] = 0;
    }
    inverse[15] = 1;
    *sign = determinant < 0 ? -1 : 1;
    return nt_well_conditioned(linear, cofactors, determinant);
}

static void invert_range(void *context, nt_range range)
{
    invert_job *job = context;
    for (size_t i = range.begin; i < range.end; i++)
        if (!invert(job->matrices + 16 * i, job->inverses + 16 * i, job->signs + i))
            nt_atomic_min(&job->first_singular, i);
}

size_t nt_invert_matrices(const double *matrices, size_t count, double *inverses, double *signs)
{
    invert_job job = {matrices, inverses, signs, NT_NOWHERE};
    nt_parallel_for(invert_range, &job, count, MATRIX_GRAIN);
    return job.first_singular;
}

size_t nt_transform(nt_transform_job job, size_t count)
{
    job.first_nonfinite = NT_NOWHERE;
    nt_parallel_for(NT_DISPATCH(nt_transform_vectors), &job, count, VECTOR_GRAIN);
    return job.first_nonfinite;
}
