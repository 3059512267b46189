#include "normal_map/bc5_encode.h"

enum { GRAIN = 128, FAST_GRAIN = 1024 };

size_t nt_encode_bc5(nt_bc5_job job)
{
    size_t blocks = (job.width + 3) / 4 * ((job.height + 3) / 4);
    job.first_bad = NT_NOWHERE;
    if (job.fast)
        nt_parallel_for(NT_DISPATCH(nt_encode_bc5_blocks_fast), &job, blocks, FAST_GRAIN);
    else
        nt_parallel_for(NT_DISPATCH(nt_encode_bc5_blocks), &job, blocks, GRAIN);
    return job.first_bad;
}
