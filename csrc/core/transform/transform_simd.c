#include <float.h>

#include "runtime/atomic.h"
#include "transform/affine.h"
#include "transform/transform.h"

typedef double wide_lanes[NT_BLOCK];

NT_INLINE void load_vectors(wide_lanes *restrict block, int width, nt_rows rows, bool doubles,
                            size_t count)
{
    if (doubles) {
        for (size_t lane = 0; lane < count; lane++)
            for (int k = 0; k < width; k++)
                block[k][lane] = ((const double *)nt_row(rows, lane))[k];
        return;
    }
    nt_lanes narrow[4];
    nt_load_block(narrow, width, rows, 0, count);
    for (int k = 0; k < width; k++)
        for (int lane = 0; lane < NT_BLOCK; lane++)
            block[k][lane] = narrow[k][lane];
}

NT_INLINE nt_dvec3 carry(nt_quantity quantity, const double *matrix, nt_dvec3 a)
{
    nt_linear linear = nt_linear_part(matrix);
    switch (quantity) {
    case NT_POINT:
        return nt_dadd(nt_apply(linear, a), nt_translation(matrix));
    case NT_DIRECTION:
        return nt_apply(linear, a);
    case NT_NORMAL:
        return nt_apply_unit(nt_transposed(linear), a);
    default:
        return nt_apply_unit(linear, a);
    }
}

NT_INLINE void carry_lanes(nt_lanes *restrict out, wide_lanes *restrict in, nt_quantity quantity,
                           nt_rows matrices, nt_rows signs, size_t count)
{
    for (size_t lane = 0; lane < count; lane++) {
        nt_dvec3 a = {in[0][lane], in[1][lane], in[2][lane]};
        nt_set_lane(out, lane, nt_narrow(carry(quantity, nt_row(matrices, lane), a)));
        if (quantity == NT_TANGENT)
            out[3][lane] = (float)(in[3][lane] * *(const double *)nt_row(signs, lane));
    }
}

NT_INLINE bool is_finite(nt_lanes *block, size_t lane)
{
    nt_vec3 a = nt_get_lane(block, lane);
    return (fabsf(a.x) <= FLT_MAX) & (fabsf(a.y) <= FLT_MAX) & (fabsf(a.z) <= FLT_MAX);
}

static void note_nonfinite(nt_transform_job *job, nt_lanes *block, size_t first, size_t count)
{
    uint32_t any = 0;
    for (size_t lane = 0; lane < count; lane++)
        any |= !is_finite(block, lane);
    for (size_t lane = 0; any && lane < count; lane++)
        if (!is_finite(block, lane))
            nt_atomic_min(&job->first_nonfinite, first + lane);
}

NT_INLINE void carry_range(nt_transform_job *job, nt_range range, nt_quantity quantity)
{
    const int width = quantity == NT_TANGENT ? 4 : 3;
    wide_lanes in[4];
    nt_lanes out[4];
    for (size_t first = range.begin; first < range.end;) {
        nt_run run = nt_run_at(first, range.end, job->columns);
        nt_rows matrices = nt_run_rows(job->matrices, run), signs = nt_run_rows(job->signs, run);
        load_vectors(in, width, nt_run_rows(job->vectors, run), job->doubles, run.count);
        if (matrices.step == 0) /* said with a constant, so that the matrix stays in registers */
            carry_lanes(out, in, quantity, (nt_rows){matrices.data, 0}, (nt_rows){signs.data, 0},
                        run.count);
        else
            carry_lanes(out, in, quantity, matrices, signs, run.count);
        note_nonfinite(job, out, first, run.count);
        nt_store_block(job->out, width, out, first, run.count);
        first += run.count;
    }
}

void NT_KERNEL(nt_transform_vectors)(void *context, nt_range range)
{
    nt_transform_job *job = context;
    if (job->quantity == NT_POINT)
        carry_range(job, range, NT_POINT);
    else if (job->quantity == NT_DIRECTION)
        carry_range(job, range, NT_DIRECTION);
    else if (job->quantity == NT_NORMAL)
        carry_range(job, range, NT_NORMAL);
    else
        carry_range(job, range, NT_TANGENT);
}
