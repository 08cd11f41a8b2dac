/* Lock and unlock. A lock waits for its grant only where the caller can load and store. Elsewhere operations queue
 * behind it, so that lock, put and unlock across hosts are one round trip; and lock_all locks a target at first touch.
 */
#include "sync/epochs.h"

#include "base/wait.h"
#include "origin/lock.h"
#include "origin/pending.h"
#include "origin/stages.h"

/* ---- Checks ---- */

/* Programs take unchecked locks of shared windows only so that they may call MPI_Win_sync, and others let them. */
static int check_lockable(const ext_window *window, int assertion, const char *call)
{
    if (window->hints.of[EXT_HINT_NO_LOCKS] &&
        !(window->flavor == MPI_WIN_FLAVOR_SHARED && assertion & MPI_MODE_NOCHECK))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: the window was created with no_locks", call);
    return ext_check_usable(window, call);
}

static int check_lock(const ext_window *window, int rank, int assertion, const char *call)
{
    const ext_link *link = ext_link_find(window, rank);
    int error = check_lockable(window, assertion, call);

    if (!error && ext_link_closing(window, link))
        error = ext_refuse_while_closing(window, call);
    if (!error && window->access != EXT_IN_LOCK && !window->closing)
        error = ext_check_no_access(window, call);
    if (!error && rank == window->rank)
        error = ext_check_not_exposed(window, call);
    if (!error && link && link->lock != EXT_UNLOCKED)
        error = EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: rank %d is locked already", call, rank);
    return error;
}

static int check_lock_all(const ext_window *window, int assertion)
{
    int error = check_lockable(window, assertion, "MPI_Win_lock_all");
    error = error ? error : ext_check_no_access(window, "MPI_Win_lock_all");
    return error ? error : ext_check_not_exposed(window, "MPI_Win_lock_all");
}

/* ---- Locking ---- */

static bool last_lock_granted(ext_completion *completion)
{
    ext_link *last = ext_lock_ungranted_of_thread();
    return !last || ext_lock_pursue(last) || ext_blocked_on(completion, EXT_AWAITS_LOCK, last);
}

/* It comes before the call's checks, since other threads run meanwhile. */
static void keep_order(ext_sync sync)
{
    static const ext_stage stages[] = {{.once = last_lock_granted}, EXT_END_OF_STAGES};
    ext_completion completion;

    if (!ext_lock_ungranted_of_thread())
        return;
    ext_completion_start(&completion, sync, stages);
    ext_await(&completion);
}

static bool report_leaving(ext_completion *completion)
{
    ext_on_sync(&completion->sync, EXT_LEAVING);
    return true;
}

static bool granted_if_loadable(ext_completion *completion, ext_link *link)
{
    if (!ext_link_loadable(link))
        return true;
    /* An observer may want to know where the memory is. */
    return ext_stage_lock_granted(completion, link) &&
           (!link->window->observed || ext_stage_described(completion, link));
}

/* Checks the call, asks for the locks and lists their links. */
EXT_INLINE int start_locking(ext_completion *completion, ext_sync sync, const ext_stage *stages, ext_link **last)
{
    ext_window *set = sync.set;
    unsigned mode = sync.assertion & MPI_MODE_NOCHECK ? EXT_SEEK_NEVER : EXT_SEEK_NOW;

    EXT_SET_FOREACH_WITH (member, target, set, sync.rank) {
        const int error =
            check_lock(member, target, sync.assertion, sync.nonblocking ? "MPIX_Win_ilock" : "MPI_Win_lock");
        if (error)
            return error;
        if (mode == EXT_SEEK_NOW && ext_link_behind(ext_link_to(member, target)))
            mode = EXT_SEEK_LATER;
    }
    if (sync.nonblocking && mode != EXT_SEEK_NEVER && ext_lock_ungranted_of_thread())
        mode |= EXT_SEEK_IN_TURN;
    ext_completion_start(completion, sync, stages);
    ext_on_sync(&completion->sync, EXT_ENTERING);
    EXT_SET_FOREACH_WITH (member, target, set, sync.rank) {
        ext_link *link = ext_link_to(member, target);
        ext_window_set_access(member, EXT_IN_LOCK);
        ext_lock_want(link, sync.exclusive, mode, *last);
        ext_completion_add(completion, link);
        *last = link;
    }
    set->empty_locks += !*last;
    return MPI_SUCCESS;
}

int ext_lock(ext_window *set, bool exclusive, int rank, int assertion)
{
    static const ext_stage stages[] = {{.each = granted_if_loadable}, {.once = report_leaving}, EXT_END_OF_STAGES};
    const ext_sync sync = {EXT_SYNC_LOCK, set, rank, assertion, exclusive, .nonblocking = false};
    ext_completion completion;
    ext_link *last = NULL;

    keep_order(sync);
    const int error = start_locking(&completion, sync, stages, &last);
    if (error)
        return error;
    ext_await(&completion);
    if (last)
        ext_lock_note_ungranted(last);
    return MPI_SUCCESS;
}

static bool pursue(ext_completion *completion, ext_link *link)
{
    (void)completion;
    ext_lock_pursue(link);
    return true;
}

/* The program need not wait for this before it unlocks, and may by now be seeking its next lock. */
static bool granted(ext_completion *completion, ext_link *link)
{
    if (!ext_completion_link_renewed(completion) && !ext_lock_pursue(link))
        return ext_blocked_on(completion, EXT_AWAITS_LOCK, link);
    if (EXT_UNLIKELY(link->window->broken) && !completion->error)
        ext_completion_fail(completion, ext_check_usable(link->window, "MPIX_Win_ilock"));
    return !ext_link_loadable(link) || !link->window->observed || ext_stage_described(completion, link);
}

/* It does not note its lock as ungranted: the program knows that, and its next lock does not wait for this one. */
int ext_ilock(ext_window *set, bool exclusive, int rank, int assertion, ompi_request_t **request)
{
    static const ext_stage stages[] = {
        {.each = pursue}, {.each = granted}, {.once = report_leaving}, EXT_END_OF_STAGES};
    const ext_sync sync = {EXT_SYNC_LOCK, set, rank, assertion, exclusive, .nonblocking = true};
    ext_completion completion;
    ext_link *last = NULL;

    const int error = start_locking(&completion, sync, stages, &last);
    if (error)
        return error;
    ext_completion_mark_links(&completion);
    return ext_conclude(&completion, sizeof completion, request);
}

static void list_in_rank_order(ext_completion *completion, ext_window *set)
{
    for (int rank = 0; rank < set->ranks; rank++)
        EXT_SET_FOREACH_WITH (member, target, set, rank)
            ext_completion_add(completion, ext_link_to(member, target));
}

int ext_lock_all(ext_window *set, int assertion)
{
    /* A lock is asked for only when its link's turn comes. */
    static const ext_stage stages[] = {{.each = ext_stage_lock_granted}, {.once = report_leaving}, EXT_END_OF_STAGES};
    const ext_sync sync = {.name = EXT_SYNC_LOCK_ALL, .set = set, .rank = EXT_ALL_RANKS, .assertion = assertion};
    const bool no_check = assertion & MPI_MODE_NOCHECK;
    bool eager = false;
    ext_completion completion;

    keep_order(sync);
    EXT_SET_FOREACH (member, set) {
        const int error = check_lock_all(member, assertion);
        if (error)
            return error;
        eager |= member->hints.of[EXT_HINT_EAGER_LOCKS];
    }
    ext_on_sync(&sync, EXT_ENTERING);
    ext_completion_start(&completion, sync, stages);
    EXT_SET_FOREACH (member, set) {
        ext_window_set_access(member, EXT_IN_LOCK_ALL);
        member->no_check = no_check;
        member->locked_with = member == set ? NULL : set;
        if (!no_check && !eager)
            ext_completion_add_loadable(&completion, member);
    }
    if (!no_check && eager)
        list_in_rank_order(&completion, set);
    return ext_await(&completion);
}

/* ---- Unlocking ----
 *
 * A lock in shared memory is released after the operations are complete. One on another host is released by a record
 * behind them, which needs no answer if they were flushed already. The origin's buffers may lie in memory that it can
 * load and store, so the locks of such memory stay for as long as any buffer is in use. */

typedef struct {
    ext_completion completion;
    bool buffers_in_use;
} unlocking;

static bool push(ext_completion *completion, ext_link *link)
{
    (void)completion;
    ext_link_push(link, link->control ? EXT_ASK_IF_UNCONFIRMED : EXT_ASK_NEVER);
    return true;
}

static bool ready_to_release(ext_completion *completion, ext_link *link)
{
    if (!(link->control ? ext_stage_answered : ext_stage_in_order)(completion, link))
        return false;
    ((unlocking *)completion)->buffers_in_use |= ext_link_uses_buffers(link);
    return true;
}

static bool is_kept(const ext_completion *completion, const ext_link *link)
{
    return ((const unlocking *)completion)->buffers_in_use && ext_link_loadable(link);
}

static bool release_unless_kept(ext_completion *completion, ext_link *link)
{
    if (is_kept(completion, link))
        return true;
    ext_lock_release(link);
    return ext_stage_push(completion, link);
}

static bool send_all(ext_completion *completion)
{
    (void)completion;
    ext_channels_send();
    return true;
}

static bool unlock_has_left(ext_completion *completion, ext_link *link)
{
    return link->control || ext_stage_drained(completion, link);
}

static bool release_if_kept(ext_completion *completion, ext_link *link)
{
    if (is_kept(completion, link))
        ext_lock_release(link);
    return ext_stage_retire(completion, link);
}

static bool end_epoch(ext_completion *completion)
{
    if (completion->sync.name == EXT_SYNC_UNLOCK_ALL)
        EXT_SET_FOREACH (member, completion->sync.set)
            ext_window_set_access(member, EXT_NO_EPOCH);
    return report_leaving(completion);
}

static const ext_stage to_unlock[] = {EXT_STAGES_TO_START_UNDER_LOCK,
                                      {.each = push},
                                      {.each = ready_to_release},
                                      {.each = release_unless_kept},
                                      {.once = send_all},
                                      {.each = ext_stage_answered},
                                      {.each = unlock_has_left},
                                      {.each = release_if_kept},
                                      {.once = end_epoch},
                                      EXT_END_OF_STAGES};

static bool release_idle(ext_completion *completion, ext_link *link)
{
    ext_lock_release(link);
    return ext_stage_retire(completion, link);
}

/* What is left of that list if all links are idle and on this host. */
static const ext_stage to_unlock_idle[] = {{.each = release_idle}, {.once = end_epoch}, EXT_END_OF_STAGES};

static bool is_idle_on_host(const ext_link *link)
{
    return !link->busy && link->control;
}

static int conclude_unlock(unlocking *own, ompi_request_t **request)
{
    own->buffers_in_use = false;
    ext_completion_shorten(&own->completion, is_idle_on_host, to_unlock_idle);
    ext_completion_enter_closing(&own->completion);
    const int error = ext_conclude(&own->completion, sizeof *own, request);
    ext_tick();
    return error;
}

EXT_INLINE int unlock(ext_window *set, int rank, ompi_request_t **request)
{
    const char *call = request ? "MPIX_Win_iunlock" : "MPI_Win_unlock";
    unlocking own;

    if (!request && !opal_using_threads())
        ext_flush_errands(set, rank);
    ext_completion_start(&own.completion,
                         (ext_sync){.name = EXT_SYNC_UNLOCK, .set = set, .rank = rank, .nonblocking = request},
                         to_unlock);
    bool any = false;
    EXT_SET_FOREACH_WITH (member, target, set, rank) {
        ext_link *link = ext_link_find(member, target);
        if (member->access != EXT_IN_LOCK || !ext_lock_covers(member, link)) {
            ext_completion_end(&own.completion);
            if (ext_link_closing(member, link))
                return ext_refuse_while_closing(member, call);
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: rank %d is not locked by MPI_Win_lock", call, rank);
        }
        ext_completion_add(&own.completion, link);
        any = true;
    }
    set->empty_locks -= !any && set->empty_locks;
    return conclude_unlock(&own, request);
}

int ext_unlock(ext_window *set, int rank)
{
    return unlock(set, rank, NULL);
}

int ext_iunlock(ext_window *set, int rank, ompi_request_t **request)
{
    return unlock(set, rank, request);
}

int ext_unlock_all(ext_window *set)
{
    unlocking own;

    EXT_SET_FOREACH (member, set)
        if (member->access != EXT_IN_LOCK_ALL)
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "MPI_Win_unlock_all: no epoch of MPI_Win_lock_all is open");
    ext_completion_start(&own.completion, (ext_sync){.name = EXT_SYNC_UNLOCK_ALL, .set = set, .rank = EXT_ALL_RANKS},
                         to_unlock);
    EXT_SET_FOREACH (member, set) {
        member->locked_with = NULL;
        ext_completion_add_in_epoch(&own.completion, member);
        if (member->no_check) /* no release may follow, to order the application's own stores */
            atomic_thread_fence(memory_order_seq_cst);
    }
    return conclude_unlock(&own, NULL);
}
