/* osc_ext_progress_thread: one thread sleeps on UCX, and one on the ring, each only where it is of use. They drive this
 * component's progress and never Open MPI's, so they are safe at every thread level.
 *
 * A thread that every packet woke would slow down an application that polls for those packets itself. So a thread that
 * wakes and finds the application polling stands back: it naps where no packet wakes it, and looks again later. */
#include "component/component.h"

#include "base/settings.h"
#include "base/system.h"
#include "origin/pending.h"
#include "origin/request.h"
#include "target/progress.h"
#include "transport/shm/cma.h"
#include "transport/shm/ring.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    POLLING_NS = 80 * 1000, /* an application that polled so recently is taken to be at it */
    SHORTEST_NS = 50 * 1000,
    LONGEST_NS = 2 * 1000 * 1000,
    LONGEST_NAP_NS = 8 * 1000 * 1000, /* reached only after the application has polled for much longer */
    GRACE_NS = 500 * 1000, /* for the application to send what it has collected, with the call that completes it */
    QUIET_NS = 20 * 1000 * 1000, /* after which a thread sleeps until it is woken */
    LINGER_NS = 25 * 1000, /* about what waking costs; a thread that polls for longer only loses its turn at the core */
    MOST_SKIPS = 255,
    MOST_REFUSALS = 64,
    FOR_EVER = 0
};

enum source { FROM_UCX, FROM_RING, SOURCES };

typedef struct {
    enum source source;
    pthread_t id;
    bool tried, running;
    bool sleeps_for_ever; /* under the guard */
    atomic_bool roused;

    /* The thread's own. */
    int descriptor;
    uint64_t nap;        /* while it stands back */
    uint64_t pause;      /* between its looks at work that no packet will announce */
    unsigned refusals;   /* rounds in a row that found nothing, and yet could not be armed */
    uint64_t idle_since; /* while it lingers */
    unsigned skips;      /* sleeps that it will go to without lingering */
    unsigned last_skips; /* as many as the last lingering in vain has cost */
    bool served;         /* since its last sleep */
    unsigned leavings;   /* as at its last sleep */
    unsigned events;     /* as last seen in ext.polling */
    uint64_t last_event; /* when that changed */
} helper;

struct ext_helpers {
    helper each[SOURCES];
    pid_t process;
    atomic_bool stopping;
    atomic_uint leavings; /* calls that have left such work behind */
    bool unmappable;      /* some window has had memory that only CMA or messages reach, and neighbours */
};

/* ---- A thread's life ---- */

/* Where ranks outnumber cores, one that waits has long gaps between its polls. */
static bool application_is_polling(void)
{
    return ext.polling.giving_way || ext_now_ns() - ext.polling.when < POLLING_NS || ext_guard_is_wanted();
}

static bool is_quiet(helper *self)
{
    const unsigned events = ext.polling.events + ext.helpers->leavings;
    if (events != self->events)
        self->last_event = ext_now_ns();
    self->events = events;
    return ext_now_ns() - self->last_event > QUIET_NS;
}

static void stand_back(helper *self)
{
    while (!ext.helpers->stopping && application_is_polling() && !is_quiet(self)) {
        ext_nap(self->nap);
        self->nap = self->nap < LONGEST_NS ? 2 * self->nap : ext_min(self->nap + self->nap / 4, LONGEST_NAP_NS);
    }
}

/* Has the next packet end the thread's sleep. False if one is there already. */
static bool arm(helper *self)
{
    return self->source == FROM_RING ? ext_ring_arm() && !ext_errands_offered()
                                     : (self->descriptor = ext_ucx_arm()) >= 0;
}

/* Returns whether something has ended it early. */
static bool sleep_armed(const helper *self, uint64_t limit_ns)
{
    const struct timespec limit = {.tv_nsec = (long)limit_ns}, *until = limit_ns == FOR_EVER ? NULL : &limit;
    return self->source == FROM_RING ? ext_ring_sleep(until)
                                     : ppoll(&(struct pollfd){self->descriptor, POLLIN, 0}, 1, until, NULL) != 0;
}

static void wake(const helper *thread)
{
    if (thread->source == FROM_RING)
        ext_ring_wake(ext.segment->header);
    else
        ext_ucx_wake();
}

/* Waking costs both the origin and this core more than a round trip. So after serving, a thread polls for the next
 * request of a stream. The more often that is in vain, the more seldom it tries. */
static bool lingers(helper *self)
{
    if (!self->served)
        return false;
    if (self->skips) {
        self->skips--;
        return false;
    }
    if (!self->idle_since)
        self->idle_since = ext_now_ns();
    if (ext_now_ns() - self->idle_since < LINGER_NS)
        return true;
    self->skips = self->last_skips = (unsigned)ext_min(2 * (size_t)self->last_skips + 1, MOST_SKIPS);
    self->idle_since = 0;
    return false;
}

/* One round of progress. Returns whether the thread is armed, and sets for how long it may then sleep. */
static bool serve(helper *self, uint64_t *limit)
{
    if (ext.helpers->stopping)
        return false;
    self->sleeps_for_ever = false;
    ext_requests_defer(true);
    int events = ext_poll_in_background();
    const bool waits = !events && lingers(self);
    bool armed = !events && !waits && arm(self);
    /* A verbs device need not announce what has come between the poll and the arming. */
    if (armed && self->source == FROM_UCX && (events = ext_poll_in_background()))
        armed = false;
    ext_requests_defer(false);
    if (events) {
        self->nap = ext_max(self->nap / 2, SHORTEST_NS);
        self->pause = SHORTEST_NS;
        self->served = true;
        self->last_skips = self->idle_since ? 0 : self->last_skips;
        self->idle_since = 0;
    }
    self->refusals = events || waits || armed ? 0 : self->refusals + 1;
    if (!armed)
        return false;
    if (ext_poll_again()) {
        *limit = self->pause;
        self->pause = ext_min(2 * self->pause, LONGEST_NS);
    } else {
        /* A timer costs each sleep something. It pays only where it saves the application's calls from waking us. */
        self->sleeps_for_ever = is_quiet(self) || (self->served && self->leavings == ext.helpers->leavings);
        *limit = self->sleeps_for_ever ? FOR_EVER : LONGEST_NS;
    }
    self->leavings = ext.helpers->leavings;
    self->served = false;
    return true;
}

/* While calls keep leaving work behind, the application is likely to be collecting what it will send itself. But such
 * calls need not drive progress, and the work may be another rank's lock. */
static void sleep_until_needed(helper *self, uint64_t limit)
{
    enum { MOST_SLEEPS = 4 };

    for (unsigned seen = ext.helpers->leavings, sleeps = 1; !ext.helpers->stopping && !sleep_armed(self, limit);
         limit = LONGEST_NS, sleeps++) {
        if (seen == ext.helpers->leavings || sleeps == MOST_SLEEPS)
            return;
        seen = ext.helpers->leavings;
    }
    if (atomic_exchange(&self->roused, false))
        ext_nap(GRACE_NS);
}

static void *live(void *argument)
{
    helper *self = argument;

    prctl(PR_SET_NAME, "osc-ext");
    ext_wake_promptly();
    ext_guard_prepare();
    self->nap = self->pause = SHORTEST_NS;
    self->last_event = ext_now_ns();
    for (; !ext.helpers->stopping; stand_back(self)) {
        uint64_t limit = LONGEST_NS;
        if (!ext_try_enter()) {
            ext_nap(self->nap);
            continue;
        }
        const bool armed = serve(self, &limit);
        ext_leave();
        if (armed)
            sleep_until_needed(self, limit);
        else if (self->idle_since)
            ext_relax();
        else if (self->refusals > MOST_REFUSALS) /* as while UCX waits for room at a peer on this host */
            ext_nap(ext_min((self->refusals - MOST_REFUSALS) * (uint64_t)SHORTEST_NS, LONGEST_NS));
    }
    return NULL;
}

/* ---- The application's side ---- */

static void on_leaving(void)
{
    struct ext_helpers *helpers = ext.helpers;

    ext_end_if_lost();
    if (EXT_LIKELY(!ext_settings.check))
        ext_requests_hand_over(); /* a flush that found nothing left to wait for has completed them too */
    if (!ext_poll_again())
        return;
    atomic_store_explicit(&helpers->leavings, helpers->leavings + 1, memory_order_relaxed);
    for (helper *thread = helpers->each; thread < helpers->each + SOURCES; thread++) {
        if (!thread->sleeps_for_ever)
            continue;
        thread->sleeps_for_ever = false;
        thread->roused = true;
        wake(thread);
    }
}

static void start(enum source source)
{
    helper *thread = &ext.helpers->each[source];
    sigset_t all, previous;

    if (thread->tried)
        return;
    *thread = (helper){.source = source, .tried = true};
    ext.helpers->process = getpid();
    sigfillset(&all); /* the application's signals are not ours to take */
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const int error = pthread_create(&thread->id, NULL, live, thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error && ext_settings.progress_thread != EXT_AUTO)
        ext_fatal("cannot start the thread of osc_ext_progress_thread: %s", strerror(error));
    if (error) {
        ext_verbose(1, "cannot start a progress thread, so others are served only during MPI calls: %s",
                    strerror(error));
        return;
    }
    thread->running = true;
    ext.on_leaving = on_leaving;
    if (source == FROM_RING)
        ext.segment->header->has_progress_thread = true;
}

void ext_helpers_check(void)
{
    if (ext.helpers && ext.helpers->unmappable &&
        EXT_UNLIKELY(ext.lacks_cma || ext.serves_device ||
                     (ext.segment->header && ext.segment->header->wants_progress_thread)))
        start(FROM_RING);
    if (EXT_UNLIKELY(ext.pendings->held_up_neighbour) && ext.helpers && ext_settings.shared_memory)
        start(FROM_RING);
}

void ext_helpers_start(const ext_window *window)
{
    if (!ext_settings.progress_thread)
        return;
    if (!ext.helpers)
        ext.helpers = ext_zalloc(sizeof *ext.helpers);
    if (ext.ucx->worker)
        start(FROM_UCX);
    if (ext_settings.progress_thread != EXT_AUTO)
        start(FROM_RING);
    if (ext.helpers->unmappable || !ext_settings.shared_memory ||
        !(window->family->neighbour_count || window->family->spans_jobs) ||
        (window->flavor != MPI_WIN_FLAVOR_CREATE && window->flavor != MPI_WIN_FLAVOR_DYNAMIC))
        return;
    ext.helpers->unmappable = true;
    ext_helpers_check();
}

void ext_helpers_stop(void)
{
    if (!ext.helpers)
        return;
    ext_enter();
    ext.helpers->stopping = true;
    ext.on_leaving = NULL;
    for (helper *thread = ext.helpers->each; thread < ext.helpers->each + SOURCES; thread++)
        if (thread->running)
            wake(thread);
    ext_leave();
    for (helper *thread = ext.helpers->each; thread < ext.helpers->each + SOURCES; thread++)
        if (thread->running)
            pthread_join(thread->id, NULL);
    free(ext.loss);
    ext.loss = NULL;
    free(ext.helpers);
    ext.helpers = NULL;
}

/* A program may exit without MPI_Finalize, and UCX's destructors run after this one. The threads need only be kept
 * from another round. The exit may come from within a call, so the wait for a round to end is bounded. */
__attribute__((destructor)) static void at_exit(void)
{
    if (!ext.helpers || ext.helpers->process != getpid())
        return;
    ext.helpers->stopping = true;
    for (int naps = 0; naps < QUIET_NS / SHORTEST_NS; naps++, ext_nap(SHORTEST_NS)) {
        if (ext_try_enter()) {
            ext_leave();
            return;
        }
    }
}
