/* osc_ext_check: the observer, which says what each event means to the other files of this folder. */
#include "report/observers.h"

#include "origin/lock.h"
#include "report/check/buffers.h"
#include "report/check/clock.h"
#include "report/check/issue.h"
#include "report/check/leaks.h"
#include "report/check/letters.h"
#include "report/check/races.h"
#include "report/check/stores.h"

static void on_life(ext_window *window, enum ext_moment moment)
{
    if (moment == EXT_ENTERING) {
        if (window->family->spans_jobs)
            ext_clock_go_blind("the program talks to another job");
        return;
    }
    ext_leaks_end_window(window);
    ext_buffers_return(window, EXT_ALL_RANKS, NULL);
    ext_issues_forget(window);
    ext_stores_forget(window);
    ext_races_forget(window);
}

static void on_memory(ext_window *window, uintptr_t start, size_t size)
{
    if (!window->regions)
        ext_races_restart(window);
    ext_stores_watch(window, start, size);
}

/* ---- Operations ---- */

static void on_call(void)
{
    ext_letters_catch_up();
    const ext_site site = ext_site_here(true);
    ext_me()->site = site;
}

static void on_operation(ext_op *op, const ext_call *call, enum ext_moment moment)
{
    const ext_window *window = op->link->window;
    const ext_party party = {ext_operation_text(op->call, op->has_request, op->counter != EXT_NO_COUNTER),
                             call->target.type ? ext_me()->site : 0, window->rank};

    if (moment == EXT_ENTERING) {
        ext_stores_precede();
        ext_issue(op, party.site);
        ext_buffers_take(op, call, party.site);
        return;
    }
    ext_buffers_leave_call(op);
    if (op->request) {
        op->request->serial = op->serial;
        ext_leaks_request(op->request, party);
    }
    if (window->access == EXT_IN_FENCE && !op->fault)
        ext_leaks_epoch(window, EXT_ACCESS_EPOCH, party);
    ext_me()->site = 0;
}

static void on_start(ext_op *op, enum ext_path path)
{
    (void)path;
    ext_issue_start(op);
}

static void on_visit(ext_window *window, const ext_visit *visit, enum ext_moment moment)
{
    if (moment == EXT_ENTERING && visit->notifies)
        ext_buffers_return_notified(); /* it may be the reply to one, and land in its buffer */
    ext_stores_visit(window, visit, moment);
    if (moment == EXT_ENTERING)
        ext_races_visit(window, visit);
}

static void on_request(ext_request *request, enum ext_request_event event)
{
    if (event == EXT_REQUEST_FREED) {
        ext_leaks_request_freed(request);
    } else if (event == EXT_REQUEST_MADE && !ext_me()->site) {
        const ext_window *window = ext_window_of(request->super.req_mpi_object.win);
        ext_leaks_request(request, (ext_party){"a call", ext_site_here(false), window->rank});
    } else if (event == EXT_REQUEST_COMPLETE && request->link) {
        ext_buffers_return_one(request->serial, "its request");
        ext_issue_complete(request);
    }
}

/* ---- Records ---- */

static void on_sending(ext_window *window, ext_peer *to, enum ext_record_type type)
{
    if (type == EXT_UNLOCK)
        ext_issue_release(ext_link_find(window, ext_window_rank_of(window, to->name)));
    else
        ext_clock_send_hearsay(to);
}

static void on_record(ext_window *window, ext_peer *from, const ext_message *message)
{
    if (!window)
        ext_clock_take(message);
    else if (message->head.type == EXT_NOTE)
        ext_races_take_note(window, from, message);
    else if (message->head.type == EXT_LOCK)
        ext_races_grant(window, from, message->head.flags & EXT_EXCLUSIVE);
}

/* ---- Synchronisation ---- */

/* What a call does at one of its moments, in this order. */
enum step {
    DIVIDE = 1 << 0,  /* this rank's stores before it from those after, if it concerns this rank's memory */
    LOOK = 1 << 1,    /* for stores, which what follows would hide */
    DONE = 1 << 2,    /* it completes operations at their targets, */
    READ = 1 << 3,    /* or only at the origin */
    RETURN = 1 << 4,  /* the origin's buffers */
    BELIEVE = 1 << 5, /* what signals, posts and completes have brought */
    SEE = 1 << 6,     /* the effects of the operations so far on this rank's memory */
    EXPOSE = 1 << 7,  /* or end that */
    PROTECT = 1 << 8, /* this rank's stores by its own lock, or end that */
    OPEN = 1 << 9,    /* an epoch */
    CLOSE = 1 << 10
};

/* An unlock or a fence lets others write to buffers that lie in a window, so those go back before that. */
static const struct {
    enum step entering, leaving;
} steps[EXT_SYNC_NAMES] = {
    [EXT_SYNC_FENCE] = {DIVIDE | RETURN | CLOSE, BELIEVE},
    [EXT_SYNC_POST] = {DIVIDE | EXPOSE, LOOK | OPEN},
    [EXT_SYNC_START] = {0, BELIEVE | OPEN},
    [EXT_SYNC_COMPLETE] = {CLOSE, LOOK | RETURN | BELIEVE},
    [EXT_SYNC_WAIT] = {0, DIVIDE | BELIEVE | EXPOSE | CLOSE},
    [EXT_SYNC_TEST] = {0, DIVIDE | BELIEVE | EXPOSE | CLOSE},
    [EXT_SYNC_LOCK] = {0, DIVIDE | SEE | PROTECT | OPEN},
    [EXT_SYNC_UNLOCK] = {DIVIDE | DONE | RETURN | PROTECT | CLOSE, LOOK},
    [EXT_SYNC_LOCK_ALL] = {0, DIVIDE | PROTECT | OPEN},
    [EXT_SYNC_UNLOCK_ALL] = {DIVIDE | DONE | RETURN | PROTECT | CLOSE, 0},
    [EXT_SYNC_FLUSH] = {LOOK | DONE, RETURN},
    [EXT_SYNC_FLUSH_ALL] = {LOOK | DONE, RETURN},
    [EXT_SYNC_FLUSH_LOCAL] = {READ, RETURN},
    [EXT_SYNC_FLUSH_LOCAL_ALL] = {READ, RETURN},
    [EXT_SYNC_FLUSH_NOTIFY] = {DONE, 0},
    [EXT_SYNC_MEMORY] = {LOOK, SEE},
    [EXT_SYNC_READ_COUNTER] = {LOOK, SEE},
    [EXT_SYNC_AWAIT_COUNTER] = {LOOK, SEE},
    [EXT_SYNC_THRESHOLD] = {0, SEE},
    [EXT_SYNC_NEXT_ARRIVAL] = {LOOK, SEE},
    [EXT_SYNC_SET_COUNTERS] = {0, BELIEVE},
    [EXT_SYNC_SET_INFO] = {0, BELIEVE},
    [EXT_SYNC_CREATE] = {0, BELIEVE},
    [EXT_SYNC_COMBINE] = {0, BELIEVE},
    [EXT_SYNC_FREE] = {LOOK, BELIEVE},
};

static void protect(ext_window *window, const ext_sync *sync, bool locked)
{
    ext_races_set_protection(window,
                             locked ? ext_protection_of(window, ext_link_find(window, window->rank)) : EXT_UNPROTECTED);
    if (locked)
        ext_races_grant(window, ext.self, sync->exclusive);
}

/* The end of a nonblocking call may come in any thread, and so has no site. */
static void follow_epoch(const ext_window *window, int rank, const ext_sync *sync, bool opens)
{
    const bool exposure = sync->name == EXT_SYNC_POST || sync->name == EXT_SYNC_WAIT || sync->name == EXT_SYNC_TEST;
    const ext_party opener = {opens ? ext_sync_call(*sync) : NULL,
                              opens && !sync->nonblocking ? ext_site_here(sync->set == window) : 0, window->rank};

    ext_leaks_epoch(window, exposure ? EXT_EXPOSURE_EPOCH : rank >= 0 ? rank : EXT_ACCESS_EPOCH, opener);
}

static void on_sync(ext_window *window, int rank, const ext_sync *sync, enum ext_moment moment)
{
    const enum step step = moment == EXT_ENTERING ? steps[sync->name].entering : steps[sync->name].leaving;
    const bool is_own = rank == EXT_ALL_RANKS || rank == window->rank;

    if (moment == EXT_ENTERING)
        ext_me()->site = 0;
    if (step & (SEE | PROTECT) && window->flavor == MPI_WIN_FLAVOR_SHARED && window->ranks > 1 &&
        sync->name <= EXT_SYNC_MEMORY)
        ext_clock_go_blind("ranks can signal each other through a shared window");
    if (step & SEE && sync->name > EXT_SYNC_MEMORY)
        ext_buffers_return_notified();
    if (step & DIVIDE && is_own)
        ext_stores_divide(window);
    if (step & LOOK && is_own)
        ext_stores_look(window);
    if (step & (DONE | READ))
        ext_issues_complete(window, rank, step & READ);
    if (step & RETURN)
        ext_buffers_return(window, rank, window->broken ? NULL : ext_sync_call(*sync));
    if (step & BELIEVE)
        ext_clock_believe_hearsay();
    if (step & SEE && is_own)
        ext_races_see(window, step & OPEN                     ? EXT_ATOMIC_OPERATIONS
                              : sync->name == EXT_SYNC_MEMORY ? EXT_PLAIN_OPERATIONS
                                                              : EXT_NOTIFIED_OPERATIONS);
    if (step & EXPOSE)
        ext_races_set_exposed(window, sync->name == EXT_SYNC_POST);
    if (step & PROTECT && is_own)
        protect(window, sync, step & OPEN);
    if (step & (OPEN | CLOSE))
        follow_epoch(window, rank, sync, step & OPEN);
    if (sync->name == EXT_SYNC_FENCE && moment == EXT_ENTERING && !sync->nonblocking && !opal_using_threads())
        ext_races_enter_fence(window);
    if (sync->name == EXT_SYNC_FENCE && moment == EXT_LEAVING)
        ext_stores_disregard(window); /* they may be from before its end or after */
}

void ext_check_open(void)
{
    static const ext_observer observer = {.all_windows = true,
                                          .life = on_life,
                                          .memory = on_memory,
                                          .call = on_call,
                                          .operation = on_operation,
                                          .start = on_start,
                                          .result = ext_buffers_result,
                                          .visit = on_visit,
                                          .request = on_request,
                                          .sending = on_sending,
                                          .record = on_record,
                                          .sync = on_sync};
    ext_findings_open();
    ext_clocks_open();
    ext_races_open();
    ext_stores_open();
    ext_issues_open();
    ext_buffers_open();
    ext_leaks_open();
    ext_letters_open();
    ext_observe(&observer);
}

void ext_check_close(void)
{
    ext_letters_close();
    ext_leaks_close();
    ext_buffers_close();
    ext_issues_close();
    ext_stores_close();
    ext_races_close();
    ext_clocks_close();
    ext_findings_close();
}
