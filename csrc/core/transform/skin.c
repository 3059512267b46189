#include "transform/skin.h"

enum { GRAIN = 1 << 11 };

size_t nt_skin(nt_skin_job job, size_t count)
{
    job.first_refused = NT_NOWHERE;
    nt_parallel_for(NT_DISPATCH(nt_skin_vertices), &job, count, GRAIN);
    return job.first_refused;
}
