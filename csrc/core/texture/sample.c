#include "texture/sample.h"

enum { GRAIN = 256 * NT_BLOCK };

nt_status nt_sample(const nt_sampler *sampler, const nt_sample_points *points, float *out,
                    nt_arena *scratch)
{
    nt_sample_job job = {sampler, points, NULL, out};
    size_t workers = nt_worker_count(points->count, GRAIN);
    if (sampler->level_count > 1 && sampler->between_levels)
        NT_ALLOCATE(job.coarser, workers * NT_BLOCK * sampler->levels[0].channels, scratch);
    nt_run_workers(NT_DISPATCH(nt_sample_range), &job, points->count, GRAIN, workers);
    return NT_OK;
}
