#include "mapping/height.h"

enum { GRAIN_TEXELS = 1 << 15 };

void nt_differentiate_heights(nt_height_job *job)
{
    size_t rows = nt_max_size(1, GRAIN_TEXELS / nt_max_size(1, job->width));
    nt_parallel_for(NT_DISPATCH(nt_height_rows), job, job->height, rows);
}
