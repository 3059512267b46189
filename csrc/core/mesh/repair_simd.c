#include <float.h>

#include "mesh/repair.h"
#include "runtime/atomic.h"

void NT_KERNEL(nt_check_normals)(void *context, nt_range range)
{
    nt_repair_job *job = context;
    const float *values = job->mesh->normals.values;
    uint32_t off = 0;
    for (size_t row = range.begin; row < range.end; row++)
        off |= !nt_is_nearly_unit(nt_load(values + 3 * row));
    if (off)
        nt_atomic_store(&job->normals_off, true);
}

NT_INLINE bool is_finite(float value)
{
    return fabsf(value) <= FLT_MAX;
}

static void replace_tangent(const nt_repair_job *job, size_t corner)
{
    nt_store(job->frames->tangents + 4 * corner, nt_spare_tangent(nt_normal(job->mesh, corner)));
    if (job->frames->repaired)
        job->frames->repaired[corner] = true;
}

/* The bitangent follows a replaced tangent, and neither it nor a magnitude is left non-finite. */
NT_INLINE void complete_frame(const nt_repair_job *job, size_t corner, bool replaced)
{
    const float *tangent = job->frames->tangents + 4 * corner;
    float *bitangent = job->frames->bitangents + 3 * corner;
    float *magnitudes = job->frames->magnitudes + 2 * corner;
    if (replaced || !is_finite(bitangent[0] + bitangent[1] + bitangent[2])) {
        nt_vec3 across = nt_cross(nt_normal(job->mesh, corner), nt_load(tangent));
        nt_store(bitangent, nt_scale(tangent[3], nt_unit_or(across, across)));
    }
    for (int k = 0; k < 2; k++)
        if (!is_finite(magnitudes[k]))
            magnitudes[k] = 1;
}

void NT_KERNEL(nt_repair_corners)(void *context, nt_range range)
{
    const nt_repair_job *job = context;
    const nt_attribute *normals = &job->mesh->normals;
    nt_rows tangents = {(const char *)job->frames->tangents, 4 * sizeof(float)};

    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes tangent[4], normal[3];
        uint32_t unusable[NT_BLOCK], any = 0;
        nt_load_block(tangent, 4, tangents, first, count);
        nt_gather_block(normal, 3, normals->values, normals->indices + first, count);
        for (size_t lane = 0; lane < NT_BLOCK; lane++) {
            unusable[lane] = !nt_is_usable(nt_get_lane(tangent, lane), nt_get_lane(normal, lane));
            any |= unusable[lane];
        }
        for (size_t lane = 0; any && lane < count; lane++)
            if (unusable[lane])
                replace_tangent(job, first + lane);
        for (size_t lane = 0; job->frames->bitangents && lane < count; lane++)
            complete_frame(job, first + lane, unusable[lane]);
    }
}
