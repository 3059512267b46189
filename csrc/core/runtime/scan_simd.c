#include "runtime/atomic.h"
#include "runtime/scan.h"

/* Memory delivers several streams faster than one. */
enum { STREAMS = 4 };

NT_INLINE bool is_bad(const nt_scan_job *job, size_t at)
{
    uint32_t word;
    memcpy(&word, job->words + at * sizeof word, sizeof word);
    return (word & job->mask) >= job->limit;
}

void NT_KERNEL(nt_scan)(void *context, nt_range range)
{
    nt_scan_job *job = context;
    uint32_t any = 0;
    size_t stream = (range.end - range.begin) / STREAMS;
    for (size_t i = range.begin; i < range.begin + stream; i++)
        for (size_t k = 0; k < STREAMS; k++)
            any |= is_bad(job, i + k * stream);
    for (size_t i = range.begin + STREAMS * stream; i < range.end; i++)
        any |= is_bad(job, i);
    if (!any)
        return;

    size_t first = range.begin;
    while (first + 1 < range.end && !is_bad(job, first))
        first++;
    nt_atomic_min(&job->first, first);
}
