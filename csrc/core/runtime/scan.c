#include "runtime/scan.h"

enum { GRAIN = 1 << 17 };

static size_t find(const void *words, size_t count, uint32_t mask, uint32_t limit)
{
    nt_scan_job job = {words, mask, limit, NT_NOWHERE};
    nt_parallel_for(NT_DISPATCH(nt_scan), &job, count, GRAIN);
    return job.first;
}

size_t nt_find_nonfinite(const float *values, size_t count)
{
    const uint32_t exponent = 0x7f800000;
    return find(values, count, exponent, exponent);
}

size_t nt_find_at_least(const uint32_t *values, size_t count, uint32_t limit)
{
    return find(values, count, UINT32_MAX, limit);
}
