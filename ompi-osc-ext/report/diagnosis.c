/* A report's first line says what is awaited from whom. Each rank that it names gets a line on what that rank is
 * doing, and a last line may name a cure. */
#include "report/diagnosis.h"

#include "base/settings.h"
#include "base/system.h"
#include "origin/notice.h"
#include "report/inquiry.h"
#include "report/label.h"
#include "report/text.h"
#include "target/target.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PATIENCE_NS = 500 * 1000 * 1000, MOST_NAMED = 8, MOST_COUNTERS_NAMED = 4 };

struct ext_diagnosis {
    ext_text text; /* with the start of the first line */
    ext_inquiry inquiry;
    uint64_t deadline;

    /* As the stall was found. */
    enum ext_awaited what;
    int rank, own_rank;
    const ext_peer *peer; /* of `rank`, if no link says more */
    uint64_t fences, version;
    int missing_completes;
    ext_lock_id lock;
    int writer; /* of that lock, or -1 */
    bool locks_lazily, inbox_full, is_remote;
    bool lacks_window, lacks_version, lacks_fence; /* `rank`, as far as this rank can see for itself */

    /* For the later lines. */
    int named[MOST_NAMED], named_count;
    bool needs_thread;
};

/* ---- What this rank knows ---- */

static void look_at_link(ext_diagnosis *stall, ext_link *link)
{
    const ext_window *window = link->window;

    stall->lacks_window = !link->placed || link->peer->route == EXT_ROUTE_UNKNOWN;
    stall->lacks_version = link->control && !ext_link_described(link) && window->own.version > 1;
    stall->lacks_fence = link->control && !ext_link_past_fence(link);
    stall->is_remote = !link->control;
    stall->inbox_full = ext_link_inbox_full(link);
    stall->lock = (ext_lock_id){ext_id_key(window->id), link->rank, link->hold == EXT_HOLD_EXCLUSIVE};
    stall->writer = link->control ? ext_rwlock_writer(&link->control->lock) : -1;
    stall->locks_lazily = window->access == EXT_IN_LOCK_ALL && !window->hints.of[EXT_HINT_EAGER_LOCKS];
}

static void write_counters(FILE *out, const ext_window *window, int awaited, int64_t threshold)
{
    const uint32_t count = window->own.counter_count;
    int others = 0;

    fprintf(out, "counter %d to reach %" PRId64 ", and it is at %" PRId64, awaited, threshold,
            (uint32_t)awaited < count ? ext_counter_value(ext_window_counter(window, (uint32_t)awaited)) : 0);
    const ext_counter *counters = window->counters.address;
    for (uint32_t i = 0; i < count && others < MOST_COUNTERS_NAMED; i++)
        if (i != (uint32_t)awaited && counters[i].value)
            fprintf(out, "%s counter %u is at %" PRId64, others++ ? "," : ", while", i, counters[i].value);
}

static void ask_first(ext_diagnosis *stall, const ext_window *window)
{
    if (stall->what == EXT_AWAITS_COMPLETES) {
        for (int rank = 0; rank < window->ranks; rank++) {
            const ext_peer *peer = ext_peer_if_known(ext_window_name(window, rank));
            if (peer && peer->completes_owed > 0)
                ext_inquiry_ask(&stall->inquiry, window, rank);
        }
        return;
    }
    ext_inquiry_ask(&stall->inquiry, window, stall->rank);
    if (stall->what == EXT_AWAITS_LOCK)
        ext_inquiry_ask(&stall->inquiry, window, stall->writer);
    if ((stall->what == EXT_AWAITS_LOCK || stall->what == EXT_AWAITS_SIGNAL) && window->ranks <= EXT_MOST_ASKED)
        for (int rank = 0; rank < window->ranks; rank++)
            ext_inquiry_ask(&stall->inquiry, window, rank);
}

ext_diagnosis *ext_diagnosis_begin(const char *call, ext_obstacle obstacle, int64_t threshold, uint64_t waited_ns)
{
    ext_diagnosis *stall = ext_zalloc(sizeof *stall);
    FILE *out = ext_text_begin(&stall->text);
    ext_window *window = obstacle.window;

    stall->what = obstacle.what;
    stall->rank = obstacle.rank;
    stall->writer = -1;
    stall->deadline = ext_now_ns() + PATIENCE_NS;
    ext_inquiry_begin(&stall->inquiry, window, obstacle.what == EXT_AWAITS_LOCK ? obstacle.rank : -1);
    fprintf(out, "stalled: %s", call);
    if (window) {
        fputs(" on ", out);
        ext_write_window(out, window);
    }
    fprintf(out, " has waited %.0f s for ", (double)waited_ns * 1e-9);
    if (!window || obstacle.what == EXT_AWAITS_ARRIVAL)
        return stall;
    if (obstacle.what == EXT_AWAITS_COUNTER) {
        write_counters(out, window, obstacle.rank, threshold);
        return stall;
    }
    stall->own_rank = window->rank;
    stall->fences = window->fences;
    stall->version = window->own.version;
    stall->missing_completes = ext_target_of(window)->missing_completes;
    ext_link *link = obstacle.rank >= 0 ? ext_link_find(window, obstacle.rank) : NULL;
    if (link && obstacle.what != EXT_AWAITS_SIGNAL && obstacle.what != EXT_AWAITS_POST)
        look_at_link(stall, link);
    else if (obstacle.rank >= 0)
        stall->peer = ext_peer_named(ext_window_name(window, obstacle.rank));
    ask_first(stall, window);
    return stall;
}

/* In a window that is too large for all to be asked, the answers lead from rank to rank. */
bool ext_diagnosis_step(ext_diagnosis *stall)
{
    ext_inquiry *inquiry = &stall->inquiry;
    const ext_window *window = inquiry->count ? ext_window_find(ext_id_key(inquiry->window)) : NULL;
    const int asked = inquiry->count;

    for (int i = 0; window && i < inquiry->count; i++) {
        if (stall->what == EXT_AWAITS_SIGNAL)
            ext_inquiry_ask(inquiry, window, inquiry->standings[i].awaited);
        if (stall->what == EXT_AWAITS_LOCK && inquiry->standings[i].rank == stall->rank)
            ext_inquiry_ask(inquiry, window, inquiry->standings[i].writer);
    }
    if (inquiry->count > asked)
        stall->deadline = ext_now_ns() + PATIENCE_NS;
    return !inquiry->unanswered || ext_now_ns() >= stall->deadline;
}

/* ---- The first line ---- */

static const ext_standing *answer_of(const ext_diagnosis *stall, int rank)
{
    const ext_standing *standing = ext_inquiry_standing(&stall->inquiry, rank);
    return standing && standing->answered ? standing : NULL;
}

static void explain_later(ext_diagnosis *stall, int rank)
{
    for (int i = 0; i < stall->named_count; i++)
        if (stall->named[i] == rank)
            return;
    if (stall->named_count < MOST_NAMED)
        stall->named[stall->named_count++] = rank;
}

typedef bool test(const ext_diagnosis *stall, const ext_standing *standing);

static int count_ranks(const ext_diagnosis *stall, test *counts)
{
    int count = 0;
    for (int i = 0; i < stall->inquiry.count; i++)
        count += counts(stall, &stall->inquiry.standings[i]);
    return count;
}

/* Writes such as "rank 1, rank 2 and rank 5". */
static void write_ranks(ext_diagnosis *stall, test *counts, const char *conjunction)
{
    const int count = count_ranks(stall, counts);

    for (int i = 0, written = 0; i < stall->inquiry.count && written < MOST_NAMED; i++) {
        const ext_standing *standing = &stall->inquiry.standings[i];
        if (!counts(stall, standing))
            continue;
        fprintf(stall->text.out, "%srank %d",
                !written               ? ""
                : written == count - 1 ? conjunction
                                       : ", ",
                standing->rank);
        explain_later(stall, standing->rank);
        written++;
    }
    if (count > MOST_NAMED)
        fprintf(stall->text.out, "%s%d more", conjunction, count - MOST_NAMED);
}

/* Says what step `rank` has yet to take before it can be accessed, if there is any. */
static bool write_gate(ext_diagnosis *stall)
{
    const ext_standing *answer = answer_of(stall, stall->rank);
    FILE *out = stall->text.out;

    if (answer ? !answer->created : stall->lacks_window)
        fprintf(out, "rank %d to create the window", stall->rank);
    else if (answer ? !answer->freed && answer->fences < stall->fences : stall->lacks_fence)
        fprintf(out, "rank %d to pass fence %" PRIu64 " of the window", stall->rank, stall->fences);
    else if (answer ? !answer->freed && answer->version < stall->version : stall->lacks_version)
        fprintf(out, "rank %d to rebind the window with MPIX_Win_rebind, as this rank has", stall->rank);
    else
        return false;
    explain_later(stall, stall->rank);
    return true;
}

static void write_operations(ext_diagnosis *stall)
{
    if (write_gate(stall))
        return;
    stall->needs_thread = !stall->inbox_full && !answer_of(stall, stall->rank);
    fprintf(stall->text.out, "rank %d to %s", stall->rank,
            stall->inbox_full ? "take arrivals with MPIX_Win_next_arrival, since its inbox is full"
                              : "serve this rank's messages");
    explain_later(stall, stall->rank);
}

static bool is_absent(const ext_diagnosis *stall, const ext_standing *standing)
{
    return standing->rank != stall->own_rank &&
           (!standing->answered || !(standing->in_collective || standing->freed || standing->fences > stall->fences));
}

static bool lacks_window(const ext_diagnosis *stall, const ext_standing *standing)
{
    return standing->answered ? !standing->created : standing->rank == stall->rank && stall->lacks_window;
}

static void write_barrier(ext_diagnosis *stall)
{
    const int absent = count_ranks(stall, is_absent);

    if (!absent) {
        fprintf(stall->text.out, "rank %d, which is held up in the same call", stall->rank);
        explain_later(stall, stall->rank);
        return;
    }
    write_ranks(stall, is_absent, " and ");
    fprintf(stall->text.out, " to %senter the same call",
            count_ranks(stall, lacks_window) == absent ? "create the window and " : "");
}

static bool was_asked(const ext_diagnosis *stall, const ext_standing *standing)
{
    (void)stall, (void)standing;
    return true;
}

/* A peer's debt is counted over all windows, so there may be more ranks than are missing in this one. */
static void write_completes(ext_diagnosis *stall)
{
    if (stall->inquiry.count > stall->missing_completes)
        fprintf(stall->text.out, "%d of ", stall->missing_completes);
    write_ranks(stall, was_asked, " and ");
    fputs(" to call MPI_Win_complete", stall->text.out);
}

/* ---- Locks ---- */

static bool holds_against(const ext_standing *standing, ext_lock_id wanted)
{
    for (int i = 0; i < EXT_LOCKS_TOLD; i++)
        if (ext_locks_conflict(standing->held[i], wanted))
            return true;
    return false;
}

static bool is_holder(const ext_diagnosis *stall, const ext_standing *standing)
{
    return stall->writer >= 0 ? standing->rank == stall->writer : holds_against(standing, stall->lock);
}

static bool is_silent(const ext_diagnosis *stall, const ext_standing *standing)
{
    (void)stall;
    return !standing->answered;
}

/* Whether the holders of a lock lead back to this rank, through the locks that they wait for. */
static bool find_cycle(const ext_diagnosis *stall, ext_lock_id wanted, bool visited[], int path[], int *length)
{
    for (int i = 0; i < stall->inquiry.count; i++) {
        const ext_standing *holder = &stall->inquiry.standings[i];
        if (visited[i] || !holds_against(holder, wanted))
            continue;
        visited[i] = true;
        path[(*length)++] = i;
        if (holder->rank == stall->own_rank || find_cycle(stall, holder->wanted, visited, path, length))
            return true;
        --*length;
    }
    return false;
}

static void write_cycle(ext_diagnosis *stall)
{
    bool visited[EXT_MOST_ASKED] = {0};
    int path[EXT_MOST_ASKED], length = 0;

    if (!find_cycle(stall, stall->lock, visited, path, &length))
        return;
    fprintf(stall->text.out, "; this is a deadlock, a cycle of locks in which rank %d", stall->own_rank);
    for (int i = 0; i < length; i++) {
        const ext_standing *member = &stall->inquiry.standings[path[i]];
        fprintf(stall->text.out, "%s waits for rank %d", i ? ", which" : "", member->rank);
        stall->locks_lazily |= member->locks_lazily;
        if (member->rank != stall->own_rank)
            explain_later(stall, member->rank);
    }
}

static void write_lock(ext_diagnosis *stall)
{
    const ext_standing *target = answer_of(stall, stall->rank);
    FILE *out = stall->text.out;

    if (target && target->writer != stall->own_rank)
        stall->writer = target->writer;
    const int holders = count_ranks(stall, is_holder);
    if (!holders && write_gate(stall)) {
        stall->locks_lazily = false;
        return;
    }
    fprintf(out, "%s lock on rank %d", stall->lock.exclusive ? "an exclusive" : "a shared", stall->rank);
    if (holders) {
        fputs(", which is held by ", out);
        write_ranks(stall, is_holder, " and ");
        write_cycle(stall);
    } else if (!target && stall->is_remote) {
        fprintf(out, ", which rank %d has to grant", stall->rank);
        explain_later(stall, stall->rank);
        stall->needs_thread = true;
        stall->locks_lazily = false;
    } else if (count_ranks(stall, is_silent)) {
        fputs(", which seems to be held by ", out);
        write_ranks(stall, is_silent, " or ");
    } else {
        fputs(", which other ranks hold", out);
    }
}

/* ---- The whole ---- */

static void write_awaited(ext_diagnosis *stall)
{
    FILE *out = stall->text.out;

    if (stall->what == EXT_AWAITS_COUNTER)
        return;
    if (stall->what == EXT_AWAITS_ARRIVAL) {
        fputs("an arrival from any rank", out);
    } else if (stall->what == EXT_AWAITS_COMPLETES) {
        write_completes(stall);
    } else if (stall->rank < 0) {
        fputs("the network to finish its transfers", out);
    } else if (stall->what == EXT_AWAITS_LOCK) {
        write_lock(stall);
    } else if (stall->what == EXT_AWAITS_SIGNAL) {
        write_barrier(stall);
    } else if (stall->what == EXT_AWAITS_POST) {
        fprintf(out, "rank %d to %scall MPI_Win_post with this rank in its group", stall->rank,
                count_ranks(stall, lacks_window) ? "create the window and " : "");
        explain_later(stall, stall->rank);
    } else {
        write_operations(stall);
    }
}

void ext_diagnosis_end(ext_diagnosis *stall)
{
    FILE *out = stall->text.out;

    if (stall->peer && ext_now_ns() >= stall->deadline) /* a process can be found from its first window on */
        stall->lacks_window = stall->peer->route == EXT_ROUTE_UNKNOWN;
    write_awaited(stall);
    for (int i = 0; i < stall->named_count; i++) {
        const ext_standing *answer = answer_of(stall, stall->named[i]);
        fprintf(out, "\n    rank %d %s", stall->named[i],
                answer ? answer->doing : "does not answer: it is outside MPI, or has made no window yet");
    }
    if (stall->what == EXT_AWAITS_LOCK && stall->locks_lazily)
        fputs("\n    MPI_Win_lock_all takes each lock when it is first needed. If the program needs them all at once, "
              "set osc_ext_lock_all to eager.",
              out);
    if (stall->needs_thread && ext_settings.progress_thread != 1)
        fputs("\n    With osc_ext_progress_thread set to 1, a rank serves others while it computes.", out);
    ext_text_print(&stall->text);
    ext_inquiry_end(&stall->inquiry);
    free(stall);
}
