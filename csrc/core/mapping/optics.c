#include "mapping/optics.h"

enum { GRAIN = 1 << 14 };

void nt_bend_rays(nt_optics_job *job, size_t count)
{
    nt_parallel_for(NT_DISPATCH(nt_bend_ray_range), job, count, GRAIN);
}
