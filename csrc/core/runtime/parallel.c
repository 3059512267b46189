#include "runtime/parallel.h"

#include "runtime/atomic.h"

/* Starting a thread costs about one range, so each must have several to gain from. */
enum { RANGES_PER_WORKER = 3 };

typedef struct loop {
    nt_task *task;
    void *job;
    size_t count, grain;
    size_t next; /* the first item that no worker has claimed */
    size_t workers;
} loop;

static size_t thread_count = 1;

/* Claims shrink as the loop runs out. Long ones keep workers off each other's pages and cache
 * lines; short ones at the end make them finish together. */
static void work(void *context, size_t worker)
{
    loop *shared = context;
    size_t count = shared->count, grain = shared->grain, begin;
    while ((begin = NT_ATOMIC_LOAD(size_t, &shared->next)) < count) {
        size_t ranges = (count - begin) / grain / (2 * shared->workers) + 1;
        size_t end = nt_min_size(begin + ranges * grain, count);
        if (nt_atomic_replace_size(&shared->next, begin, end) != begin)
            continue;
        for (; begin < end; begin += grain)
            shared->task(shared->job, (nt_range){begin, nt_min_size(begin + grain, end), worker});
    }
}

size_t nt_thread_count(void)
{
    return NT_ATOMIC_LOAD(size_t, &thread_count);
}

void nt_set_thread_count(size_t count)
{
    nt_atomic_store(&thread_count, nt_max_size(1, nt_min_size(count, NT_MAX_THREADS)));
}

size_t nt_worker_count(size_t count, size_t grain)
{
    return nt_max_size(1, nt_min_size(nt_thread_count(), count / grain / RANGES_PER_WORKER));
}

void nt_run_workers(nt_task *task, void *job, size_t count, size_t grain, size_t workers)
{
    NT_ASSERT(grain > 0);
    loop shared = {task, job, count, grain, 0, workers};
    nt_share_duty(work, &shared, workers);
    NT_ASSERT(shared.next == count);
}

void nt_parallel_for(nt_task *task, void *job, size_t count, size_t grain)
{
    nt_run_workers(task, job, count, grain, nt_worker_count(count, grain));
}
