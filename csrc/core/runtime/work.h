/* What surrounds one call into the core, from Python or from C. */
#ifndef NT_WORK_H
#define NT_WORK_H

#include <fenv.h>

#include "runtime/crew.h"

typedef struct nt_work {
    fenv_t host_environment;
} nt_work;

/* Between these two, loops share their threads, and floating point rounds to nearest and keeps
 * subnormals, whatever the host has set. Engines often flush them. */
static inline void nt_begin_work(nt_work *work)
{
    fegetenv(&work->host_environment);
    fesetenv(FE_DFL_ENV);
    nt_open_crew();
}

static inline void nt_end_work(nt_work *work)
{
    nt_close_crew();
    fesetenv(&work->host_environment);
}

#endif
