/* The threads that help with one call of the library. Starting one costs as much as a short loop,
 * so they stay for the call's next loop. None outlives the call, so nothing is left running in a
 * host application. A child that is forked during a call starts its own. */
#ifndef NT_CREW_H
#define NT_CREW_H

#include "runtime/base.h"

enum { NT_MAX_THREADS = 256 };

typedef void nt_duty(void *job, size_t worker);

/* Between these two, this thread's loops share their helpers. Pairs may nest, and the helpers stay
 * until the outermost closes. */
void nt_open_crew(void);
void nt_close_crew(void);
bool nt_crew_has_helpers(void);

/* Runs `duty` here as worker 0, and offers it to workers 1 to `workers - 1`. One that has not begun
 * by the time that worker 0 is done is left out, so any number of them must be able to do it all.
 * A loop within a duty is serial. */
void nt_share_duty(nt_duty *duty, void *job, size_t workers);

#endif
