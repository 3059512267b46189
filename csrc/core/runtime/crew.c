#include "runtime/crew.h"

#include <stdlib.h>

#include "runtime/atomic.h"

#ifdef _WIN32
#include <process.h>
#include <windows.h>
typedef HANDLE thread_handle;
#else
#include <pthread.h>
#include <sched.h>
#include <unistd.h>
typedef pthread_t thread_handle;
#endif

/* Only the owner makes an offer, and only the helper takes or finishes one. Either may end an idle
 * helper's thread. */
enum { GONE, IDLE, OFFERED, WORKING };

/* An idle helper yields this often, which is about a millisecond on a free core, before it leaves.
 * Waking one that slept would take as long as starting another. */
enum { PATIENCE = 2000 };

typedef struct nt_helper {
    uint32_t state;
    bool has_thread;
    thread_handle thread;
    nt_duty *duty;
    void *job;
    size_t worker;
} nt_helper;

typedef struct nt_crew {
    nt_helper *helpers; /* NULL until a loop needs one, and then [NT_MAX_THREADS - 1] */
    size_t count, times_open;
    long process; /* that started their threads */
    bool is_busy; /* with a duty, whose own loops then get no helpers */
} nt_crew;

static NT_THREAD_LOCAL nt_crew own_crew;

static void serve(nt_helper *self);

#ifdef _WIN32

static unsigned __stdcall thread_main(void *self)
{
    serve(self);
    return 0;
}

static bool start(nt_helper *helper)
{
    helper->thread = (HANDLE)_beginthreadex(NULL, 0, thread_main, helper, 0, NULL);
    return helper->thread != NULL;
}

static void join(thread_handle thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

static void yield(void)
{
    SwitchToThread();
}

static long this_process(void)
{
    return _getpid();
}

#else

static void *thread_main(void *self)
{
    serve(self);
    return NULL;
}

static bool start(nt_helper *helper)
{
    return pthread_create(&helper->thread, NULL, thread_main, helper) == 0;
}

static void join(thread_handle thread)
{
    pthread_join(thread, NULL);
}

static void yield(void)
{
    sched_yield();
}

static long this_process(void)
{
    return getpid();
}

#endif

/* It keeps the floating-point environment that it began with, which is that of nt_begin_work. */
static void serve(nt_helper *self)
{
    own_crew.is_busy = true;
    for (size_t waited = 0;; waited++) {
        uint32_t state = nt_atomic_hand_over(&self->state, OFFERED, WORKING);
        if (state == OFFERED) {
            self->duty(self->job, self->worker);
            nt_atomic_hand_over(&self->state, WORKING, IDLE);
            waited = 0;
        } else if (state == GONE ||
                   (waited > PATIENCE && nt_atomic_hand_over(&self->state, IDLE, GONE) == IDLE)) {
            return;
        } else {
            yield();
        }
    }
}

/* A thread that the system refuses is no error: the others take its share. */
static void offer(nt_helper *helper, nt_duty *duty, void *job)
{
    helper->duty = duty, helper->job = job;
    if (nt_atomic_hand_over(&helper->state, IDLE, OFFERED) == IDLE)
        return;
    if (helper->has_thread)
        join(helper->thread);
    helper->state = OFFERED;
    helper->has_thread = start(helper);
    if (!helper->has_thread)
        helper->state = GONE;
}

/* Withdraws the offer, or waits until the helper is done with it. */
static void settle(nt_helper *helper)
{
    while (nt_atomic_hand_over(&helper->state, OFFERED, IDLE) == WORKING)
        yield();
}

/* Python code runs while a crew is open, and may fork. The child has none of the threads. */
static void forget_if_forked(nt_crew *crew)
{
    long process = this_process();
    if (crew->process != process)
        crew->count = 0;
    crew->process = process;
}

static bool enlist(nt_crew *crew, size_t count)
{
    if (crew->helpers == NULL)
        crew->helpers = malloc((NT_MAX_THREADS - 1) * sizeof *crew->helpers);
    if (crew->helpers == NULL)
        return false;
    forget_if_forked(crew);
    for (; crew->count < count; crew->count++)
        crew->helpers[crew->count] = (nt_helper){.state = GONE, .worker = crew->count + 1};
    return true;
}

static void dismiss(nt_crew *crew)
{
    forget_if_forked(crew);
    for (size_t i = 0; i < crew->count; i++)
        nt_atomic_hand_over(&crew->helpers[i].state, IDLE, GONE);
    for (size_t i = 0; i < crew->count; i++)
        if (crew->helpers[i].has_thread)
            join(crew->helpers[i].thread);
    free(crew->helpers);
    *crew = (nt_crew){0};
}

void nt_open_crew(void)
{
    own_crew.times_open++;
}

void nt_close_crew(void)
{
    NT_ASSERT(own_crew.times_open > 0);
    if (--own_crew.times_open == 0 && own_crew.helpers)
        dismiss(&own_crew);
}

bool nt_crew_has_helpers(void)
{
    return own_crew.helpers != NULL;
}

void nt_share_duty(nt_duty *duty, void *job, size_t workers)
{
    NT_ASSERT(workers >= 1 && workers <= NT_MAX_THREADS);
    nt_crew *crew = &own_crew;
    if (workers == 1 || crew->is_busy || !enlist(crew, workers - 1)) {
        duty(job, 0);
        return;
    }
    nt_open_crew();
    crew->is_busy = true;
    for (size_t i = 0; i < workers - 1; i++)
        offer(&crew->helpers[i], duty, job);
    duty(job, 0);
    for (size_t i = 0; i < workers - 1; i++)
        settle(&crew->helpers[i]);
    crew->is_busy = false;
    nt_close_crew();
}
