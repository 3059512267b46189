#include "normal_map/shading.h"

enum { GRAIN = 1 << 13 };

void nt_change_space(nt_shading_job job, size_t count)
{
    nt_parallel_for(NT_DISPATCH(nt_change_space), &job, count, GRAIN);
}
