/* The threads that help with one call of the library. Starting one costs as much as a short loop,
 * so they stay for the call's next loop. None outlives the call, so there is no pool for fork to
 * break and nothing left running in a host application. */
#ifndef NT_CREW_H
#define NT_CREW_H

#include "runtime/base.h"

enum { NT_MAX_THREADS = 256 };

typedef void nt_duty(void *job, size_t worker);

/* Between these two, this thread's loops share their helpers. Pairs may nest, and the helpers stay
 * until the outermost closes. */
void nt_open_crew(void);
void nt_close_crew(void);

/* Runs `duty` here as worker 0, and offers it to workers 1 to `workers - 1`. One that has not begun
 * by the time that worker 0 is done is left out, so any number of them must be able to do it all.
 */
void nt_share_duty(nt_duty *duty, void *job, size_t workers);

#endif
