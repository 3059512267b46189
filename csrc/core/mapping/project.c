#include "mapping/project.h"

enum { GRAIN = 1 << 13 };

void nt_project(nt_project_job *job, size_t count)
{
    nt_parallel_for(NT_DISPATCH(nt_project_points), job, count, GRAIN);
}

nt_extent nt_measure_points(const float *points, size_t count, const nt_placement *place)
{
    nt_measure_job job = {.points = {(const char *)points, 3 * sizeof *points}, .place = *place};
    if (count > 0) /* as one range, which fixes the order of the sum */
        NT_DISPATCH(nt_measure_all_points)(&job, (nt_range){0, count, 0});
    return job.extent;
}
