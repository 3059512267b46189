#include "math/block.h"
#include "runtime/atomic.h"
#include "transform/affine.h"
#include "transform/skin.h"

typedef struct blends {
    double entries[12][NT_BLOCK];
    double total_weight[NT_BLOCK];
    double noise[NT_BLOCK]; /* a blend below this is what rounding left when its joints cancelled */
} blends;

NT_INLINE void blend_joints(blends *restrict block, size_t lane, const nt_skin_job *job,
                            size_t vertex)
{
    double sum[12] = {0}, total = 0, largest = 0;
    for (size_t at = vertex * job->influences; at < (vertex + 1) * job->influences; at++) {
        const double *matrix = job->matrices + 16 * (size_t)job->joints[at];
        double weight = job->weights[at];
        for (int k = 0; k < 12; k++)
            sum[k] += weight * matrix[k];
        total += weight;
        largest = nt_dmax(largest, fabs(weight) * job->sizes[job->joints[at]]);
    }
    for (int k = 0; k < 12; k++)
        block->entries[k][lane] = sum[k];
    block->total_weight[lane] = total;
    block->noise[lane] = largest * (1 / NT_MAX_CONDITION);
}

NT_INLINE nt_dvec3 entries(const blends *block, size_t lane, int first, int step)
{
    return (nt_dvec3){block->entries[first][lane], block->entries[first + step][lane],
                      block->entries[first + 2 * step][lane]};
}

NT_INLINE nt_linear linear_part(const blends *block, size_t lane)
{
    return (nt_linear){entries(block, lane, 0, 1), entries(block, lane, 4, 1),
                       entries(block, lane, 8, 1)};
}

static void move_positions(const nt_skin_job *job, const blends *block, size_t first, size_t count,
                           int64_t *restrict refused)
{
    nt_lanes points[3];
    nt_load_block(points, 3, (nt_rows){(const char *)job->positions, 12}, first, count);
    for (size_t lane = 0; lane < count; lane++) {
        nt_dvec3 p = nt_apply(linear_part(block, lane), nt_widen(nt_get_lane(points, lane)));
        p = nt_dadd(p, entries(block, lane, 3, 4));
        nt_set_lane(points, lane, nt_narrow(nt_dscale(1 / block->total_weight[lane], p)));
        refused[lane] = !(block->total_weight[lane] > 0);
    }
    nt_store_block(job->out_positions, 3, points, first, count);
}

/* Unit vectors need no division by the total weight, nor by more of the determinant than its sign.
 */
static void turn_frames(const nt_skin_job *job, const blends *block, size_t first, size_t count,
                        int64_t *restrict refused)
{
    nt_lanes normals[3] = {{0}}, tangents[4] = {{0}};
    if (job->normals)
        nt_load_block(normals, 3, (nt_rows){(const char *)job->normals, 12}, first, count);
    if (job->tangents)
        nt_load_block(tangents, 4, (nt_rows){(const char *)job->tangents, 16}, first, count);
    for (size_t lane = 0; lane < count; lane++) {
        nt_linear linear = linear_part(block, lane), cofactors = nt_cofactors(linear);
        double determinant = nt_determinant(linear, cofactors), sign = determinant < 0 ? -1 : 1;
        nt_dvec3 normal = nt_dscale(sign, nt_widen(nt_get_lane(normals, lane)));
        nt_dvec3 tangent = nt_widen(nt_get_lane(tangents, lane));
        nt_set_lane(normals, lane, nt_narrow(nt_apply_unit(cofactors, normal)));
        nt_set_lane(tangents, lane, nt_narrow(nt_apply_unit(linear, tangent)));
        tangents[3][lane] *= (float)sign;
        refused[lane] |= !nt_well_conditioned(linear, cofactors, determinant);
        refused[lane] |= nt_inner(linear, linear) < block->noise[lane] * block->noise[lane];
    }
    if (job->normals)
        nt_store_block(job->out_normals, 3, normals, first, count);
    if (job->tangents)
        nt_store_block(job->out_tangents, 4, tangents, first, count);
}

void NT_KERNEL(nt_skin_vertices)(void *context, nt_range range)
{
    nt_skin_job *job = context;
    blends block;
    int64_t refused[NT_BLOCK];
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        for (size_t lane = 0; lane < count; lane++)
            blend_joints(&block, lane, job, first + lane);
        move_positions(job, &block, first, count, refused);
        if (job->normals || job->tangents)
            turn_frames(job, &block, first, count, refused);
        for (size_t lane = 0; lane < count; lane++)
            if (refused[lane])
                nt_atomic_min(&job->first_refused, first + lane);
    }
}
