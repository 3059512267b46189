#include "normal_map/blend.h"

enum { GRAIN = 1 << 15 };

void nt_blend_normals(nt_blend_normals_job job, size_t count)
{
    nt_parallel_for(NT_DISPATCH(nt_blend_normals), &job, count, GRAIN);
}

void nt_scale_strength(nt_scale_strength_job job, size_t count)
{
    nt_parallel_for(NT_DISPATCH(nt_scale_strength), &job, count, GRAIN);
}
