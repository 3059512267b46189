/* The threads that help with one call into the core. Starting one costs as much as a short loop, so
 * they stay for the call's next loop. None outlives the call, so there is no pool for fork to break
 * and nothing left running in a host application. */
#ifndef NT_CREW_H
#define NT_CREW_H

#include "runtime/base.h"

#ifdef _WIN32
typedef void *nt_thread;
#else
#include <pthread.h>
typedef pthread_t nt_thread;
#endif

enum { NT_MAX_THREADS = 256 };

typedef void nt_duty(void *job, size_t worker);

typedef struct nt_helper {
    uint32_t state;
    bool has_thread;
    nt_thread thread;
    nt_duty *duty;
    void *job;
    size_t worker;
} nt_helper;

typedef struct nt_crew {
    struct nt_crew *outer;
    size_t count;
    nt_helper helpers[NT_MAX_THREADS - 1];
} nt_crew;

/* Between these two, this thread's loops share the crew. A loop elsewhere has one of its own. */
void nt_open_crew(nt_crew *crew);
void nt_close_crew(nt_crew *crew);

/* Runs `duty` here as worker 0, and offers it to workers 1 to `workers - 1`. One that has not begun
 * by the time that worker 0 is done is left out, so any number of them must be able to do it all.
 */
void nt_share_duty(nt_duty *duty, void *job, size_t workers);

#endif
