/* The core's one way to use several cores. */
#ifndef NT_PARALLEL_H
#define NT_PARALLEL_H

#include "runtime/crew.h"

typedef struct nt_range {
    size_t begin, end;
    size_t worker; /* which thread runs it, for indexing scratch that is kept per worker */
} nt_range;

typedef void nt_task(void *job, nt_range range);

size_t nt_thread_count(void);
void nt_set_thread_count(size_t count);

/* Runs `task` over [0, count) in ranges of `grain`, which should be about 50 microseconds of work.
 * The ranges are the same for any number of threads; a loop of only a few stays serial. */
void nt_parallel_for(nt_task *task, void *job, size_t count, size_t grain);

/* The same in two steps, for a caller that sizes something by the number of workers. */
size_t nt_worker_count(size_t count, size_t grain);
void nt_run_workers(nt_task *task, void *job, size_t count, size_t grain, size_t workers);

#endif
