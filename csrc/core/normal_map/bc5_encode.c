#include "normal_map/bc5_encode.h"

enum { GRAIN = 128 };

size_t nt_encode_bc5(nt_bc5_job job)
{
    size_t blocks = (job.width + 3) / 4 * ((job.height + 3) / 4);
    job.first_bad = NT_NOWHERE;
    nt_parallel_for(NT_DISPATCH(nt_encode_bc5_blocks), &job, blocks, GRAIN);
    return job.first_bad;
}
