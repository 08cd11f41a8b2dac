/* osc_ext_progress_thread: one thread sleeps on the ring, and one on UCX. They drive only this component's progress,
 * never Open MPI's, so they are safe at every thread level. */
#include "component/component.h"

#include "base/report.h"
#include "base/wait.h"
#include "origin/request.h"
#include "target/progress.h"
#include "transport/shm/ring.h"

#include <poll.h>
#include <signal.h>

/* Nothing announces that a lock is free or a ring has room, so those are polled. The long sleep picks up such work
 * that the application's last call left behind. */
enum { BUSY_SLEEP_MS = 1, IDLE_SLEEP_MS = 50 };

typedef struct {
    pthread_t id;
    bool running;
} helper;

struct ext_helpers {
    helper for_ring, for_ucx;
    bool stopping;
};

static void *serve(void *argument)
{
    const bool ucx = argument == &ext.helpers->for_ucx;

    ext_guard_prepare();
    ext_enter();
    while (!ext.helpers->stopping) {
        ext_requests_defer(true);
        const int events = ext_poll();
        ext_requests_defer(false);
        const int sleep = ext_poll_again() ? BUSY_SLEEP_MS : IDLE_SLEEP_MS;
        struct pollfd wakeup = {.fd = ucx && !events ? ext_ucx_arm() : -1, .events = POLLIN};
        const bool ring_armed = !ucx && !events && ext_ring_arm();
        ext_leave();
        if (wakeup.fd >= 0)
            poll(&wakeup, 1, sleep);
        else if (ring_armed)
            ext_ring_sleep(sleep);
        ext_enter();
    }
    ext_leave();
    return NULL;
}

/* The application's signals are not ours to take. */
static void start(helper *thread)
{
    sigset_t all, previous;

    if (thread->running)
        return;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const int error = pthread_create(&thread->id, NULL, serve, thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        ext_fatal("cannot start the thread of osc_ext_progress_thread: %s", strerror(error));
    thread->running = true;
}

void ext_helpers_start(void)
{
    if (!ext.helpers)
        ext.helpers = ext_zalloc(sizeof *ext.helpers);
    if (ext.segment->header)
        start(&ext.helpers->for_ring);
    if (ext.ucx->worker)
        start(&ext.helpers->for_ucx);
}

void ext_helpers_stop(void)
{
    if (!ext.helpers)
        return;
    ext_enter();
    ext.helpers->stopping = true;
    if (ext.helpers->for_ring.running)
        ext_ring_wake(ext.segment->header);
    if (ext.helpers->for_ucx.running)
        ext_ucx_wake();
    ext_leave();
    if (ext.helpers->for_ring.running)
        pthread_join(ext.helpers->for_ring.id, NULL);
    if (ext.helpers->for_ucx.running)
        pthread_join(ext.helpers->for_ucx.id, NULL);
    free(ext.helpers);
    ext.helpers = NULL;
}
