#include "runtime/crew.h"

#include "runtime/atomic.h"

#ifdef _WIN32
#include <process.h>
#include <windows.h>
#else
#include <sched.h>
#endif

/* Only the owner makes an offer, and only the helper takes or finishes one. Either may end an idle
 * helper's thread. */
enum { GONE, IDLE, OFFERED, WORKING };

/* An idle helper yields this often, which is about a millisecond, before it leaves. Waking one that
 * slept would take as long as starting another. */
enum { PATIENCE = 2000 };

static NT_THREAD_LOCAL nt_crew *current_crew;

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

static void join(nt_thread thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

static void yield(void)
{
    SwitchToThread();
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

static void join(nt_thread thread)
{
    pthread_join(thread, NULL);
}

static void yield(void)
{
    sched_yield();
}

#endif

static void serve(nt_helper *self)
{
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

void nt_open_crew(nt_crew *crew)
{
    crew->outer = current_crew;
    crew->count = 0;
    current_crew = crew;
}

void nt_close_crew(nt_crew *crew)
{
    for (size_t i = 0; i < crew->count; i++)
        nt_atomic_hand_over(&crew->helpers[i].state, IDLE, GONE);
    for (size_t i = 0; i < crew->count; i++)
        if (crew->helpers[i].has_thread)
            join(crew->helpers[i].thread);
    current_crew = crew->outer;
}

static void share_with(nt_crew *crew, nt_duty *duty, void *job, size_t helpers)
{
    for (; crew->count < helpers; crew->count++)
        crew->helpers[crew->count] = (nt_helper){.state = GONE, .worker = crew->count + 1};
    for (size_t i = 0; i < helpers; i++)
        offer(&crew->helpers[i], duty, job);
    current_crew = NULL; /* it is taken, should the duty have loops of its own */
    duty(job, 0);
    current_crew = crew;
    for (size_t i = 0; i < helpers; i++)
        settle(&crew->helpers[i]);
}

void nt_share_duty(nt_duty *duty, void *job, size_t workers)
{
    NT_ASSERT(workers >= 1 && workers <= NT_MAX_THREADS);
    if (current_crew) {
        share_with(current_crew, duty, job, workers - 1);
        return;
    }
    nt_crew crew;
    nt_open_crew(&crew);
    share_with(&crew, duty, job, workers - 1);
    nt_close_crew(&crew);
}
