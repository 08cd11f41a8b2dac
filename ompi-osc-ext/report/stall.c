/* A call's wait is timed by itself. A request's age counts only while the program keeps driving progress, so one that
 * lies by during a computation is no stall. */
#include "report/stall.h"

#include "base/settings.h"
#include "base/system.h"
#include "origin/pending.h"
#include "origin/request.h"
#include "report/diagnosis.h"
#include "report/label.h"

#include <stdlib.h>

enum {
    ROUNDS_PER_CLOCK = 16,
    LOOK_NS = 50 * 1000 * 1000,   /* between looks at the requests */
    PAUSE_NS = 900 * 1000 * 1000, /* a longer gap in progress was no wait */
    MOST_AT_ONCE = 4              /* reports about requests that come of age together */
};

#define REPORTED UINT64_MAX /* in place of a diagnosis, or of the time at which a request was noticed */

struct ext_stalls {
    ext_map waits; /* diagnoses, by completion */
    ext_diagnosis *of_requests[MOST_AT_ONCE];
    int request_count;
    unsigned rounds;
    uint64_t now, since; /* the last look, and the start of the wait that it was part of */
};

static uint64_t limit_ns(void)
{
    return (uint64_t)ext_settings.stall_report * 1000 * 1000 * 1000;
}

static ext_diagnosis *diagnose(const ext_completion *completion, uint64_t waited_ns)
{
    return ext_diagnosis_begin(ext_sync_call(completion->sync), ext_completion_obstacle(completion),
                               completion->sync.value, waited_ns);
}

static void on_wait(const ext_completion *completion, enum ext_moment moment, uint64_t waited_ns)
{
    if (waited_ns < limit_ns())
        return;
    uint64_t state = ext_map_get(&ext.stalls->waits, (uintptr_t)completion);
    if (!state && moment == EXT_WAITING)
        state = (uintptr_t)diagnose(completion, waited_ns);
    if (!state)
        return;
    ext_diagnosis *diagnosis = (ext_diagnosis *)(uintptr_t)state;
    if (state != REPORTED && (moment == EXT_LEAVING || ext_diagnosis_step(diagnosis))) {
        ext_diagnosis_end(diagnosis);
        state = REPORTED;
    }
    if (moment == EXT_LEAVING)
        ext_map_erase(&ext.stalls->waits, (uintptr_t)completion);
    else
        ext_map_set(&ext.stalls->waits, (uintptr_t)completion, state);
}

/* ---- Requests ---- */

/* True once for a request, when its age passes the limit. */
static bool comes_of_age(ext_request *request)
{
    const struct ext_stalls *stalls = ext.stalls;

    if (request->noticed < stalls->since)
        request->noticed = stalls->now;
    if (request->noticed == REPORTED || stalls->now - request->noticed < limit_ns())
        return false;
    request->noticed = REPORTED;
    return stalls->request_count < MOST_AT_ONCE;
}

static void keep(ext_diagnosis *diagnosis)
{
    ext.stalls->of_requests[ext.stalls->request_count++] = diagnosis;
}

static void look_at_call(const ext_completion *completion, ext_request *request, void *unused)
{
    (void)unused;
    if (comes_of_age(request))
        keep(diagnose(completion, limit_ns()));
}

static void mark_if_on(ext_request *request, void *link)
{
    if (request->link == link)
        request->noticed = REPORTED;
}

static void look_at_request(ext_request *request, void *unused)
{
    (void)unused;
    if (!comes_of_age(request))
        return;
    if (request->link) {
        keep(ext_diagnosis_begin(ext_operation_text(request->call, true, request->notifies),
                                 ext_link_obstacle(request->link), 0, limit_ns()));
        ext_requests_visit(mark_if_on, request->link);
    } else {
        const ext_obstacle obstacle = {EXT_AWAITS_COUNTER, (int)request->counter, request->window};
        keep(ext_diagnosis_begin(ext_sync_text(EXT_SYNC_THRESHOLD), obstacle, request->threshold, limit_ns()));
    }
}

static void end_diagnoses(bool all)
{
    struct ext_stalls *stalls = ext.stalls;
    int kept = 0;

    for (int i = 0; i < stalls->request_count; i++) {
        if (all || ext_diagnosis_step(stalls->of_requests[i]))
            ext_diagnosis_end(stalls->of_requests[i]);
        else
            stalls->of_requests[kept++] = stalls->of_requests[i];
    }
    stalls->request_count = kept;
}

EXT_OUT_OF_LINE static void look_at_requests(void)
{
    struct ext_stalls *stalls = ext.stalls;
    const uint64_t now = ext_now_ns();

    if (now - stalls->now < LOOK_NS || !ext_settings.stall_report)
        return;
    if (now - stalls->now > PAUSE_NS)
        stalls->since = now;
    stalls->now = now;
    ext_pendings_visit(look_at_call, NULL);
    ext_requests_visit(look_at_request, NULL);
    end_diagnoses(false);
}

void ext_stalls_poll(void)
{
    if (EXT_UNLIKELY(++ext.stalls->rounds % ROUNDS_PER_CLOCK == 0) &&
        (ext_any_pending() || ext_requests_incomplete() || ext.stalls->request_count))
        look_at_requests();
}

void ext_stalls_open(void)
{
    static const ext_observer observer = {.wait = on_wait};
    ext.stalls = ext_zalloc(sizeof *ext.stalls);
    if (ext_settings.stall_report)
        ext_observe(&observer);
}

void ext_stalls_close(void)
{
    end_diagnoses(true);
    ext_map_clear(&ext.stalls->waits);
    free(ext.stalls);
}
