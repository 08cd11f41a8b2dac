/* Freeing windows. */
#include "life/life.h"

#include "base/wait.h"
#include "origin/pending.h"
#include "origin/request.h"
#include "origin/route.h"
#include "origin/stages.h"
#include "sync/epochs.h"
#include "target/barrier.h"
#include "target/breakage.h"
#include "target/dispatch.h"

void ext_window_discard(ext_window *window, bool peers_done)
{
    const ext_id id = window->id;
    if (!ext_finalizing())
        EXT_ON(window, life, window, EXT_LEAVING);
    ext_requests_cancel(window);
    ext_set_leave(window);
    ext_origin_destroy(window);
    ext_window_destroy(window, peers_done);
    ext_dispatch_resume(id);
    ext_channels_send();
}

/* A program that has freed such a request can only try again, so this drives progress. */
static int check_no_request(const ext_window *window)
{
    if (EXT_UNLIKELY(ext_any_pending()) && ext_pending_on(window)) {
        ext_progress();
        const ext_sync *pending = ext_pending_on(window);
        if (pending)
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "MPI_Win_free: an %s is not complete", ext_sync_call(*pending));
    }
    ext_requests_hand_over();
    if (EXT_UNLIKELY(ext_requests_owe_error(window)))
        return EXT_ERROR(MPI_ERR_RMA_SYNC,
                         "MPI_Win_free: a request of the window has failed, and is yet to be waited for");
    return MPI_SUCCESS;
}

int ext_window_check_free(const ext_window *window)
{
    if (ext_finalizing())
        return MPI_SUCCESS;
    int error = check_no_request(window);
    if (error || window->broken)
        return error;
    error = ext_check_no_access(window, "MPI_Win_free");
    return error ? error : ext_check_not_exposed(window, "MPI_Win_free");
}

/* No record of a window may be under way once all have left its barrier, since its id may come up again. Only an UNLOCK
 * could be. To a rank that the barrier signals, it is ahead of the signal. */
static void ask_after_unlock(ext_link *link, void *completion)
{
    if (!link->unlock_sent || link->window->broken || ext_barrier_signals(link->window, link->rank))
        return;
    ext_link_ask(link, 0);
    ext_completion_add(completion, link);
}

/* UCX may still call back about a transfer, so its link must stay. */
static bool transfers_ended(ext_completion *completion)
{
    ext_window *window = completion->sync.set;
    return !ext_window_has_transfers(window) || ext_blocked(completion, EXT_AWAITS_TRANSPORT, window, EXT_ALL_RANKS);
}

static void free_at_finalize(ext_window *window)
{
    EXT_ON(window, life, window, EXT_LEAVING);
    ext_pendings_abandon(window);
    ext_links_abandon(window);
    ext_requests_hand_over();
    if (ext_window_has_transfers(window)) {
        window->broken = EXT_LEFT_AT_FINALIZE; /* so that the replies to what was abandoned are dropped */
        OBJ_RETAIN(&window->attributes);
        return;
    }
    ext_window_discard(window, true);
}

void ext_window_free(ext_window *window)
{
    static const ext_stage together[] = {{.each = ext_stage_send},
                                         {.each = ext_stage_answered},
                                         {.once = ext_stage_barrier},
                                         {.once = transfers_ended},
                                         EXT_END_OF_STAGES};
    static const ext_stage alone[] = {{.once = transfers_ended}, EXT_END_OF_STAGES};
    const bool loadable = window->flavor == MPI_WIN_FLAVOR_ALLOCATE || window->flavor == MPI_WIN_FLAVOR_SHARED ||
                          (window->flavor == MPI_WIN_FLAVOR_CREATE && window->own.memory);
    const bool synchronises = window->flavor != EXT_FLAVOR_COMBINED && !window->hints.of[EXT_HINT_NO_LOCKS];
    const ext_sync sync = {.name = EXT_SYNC_FREE, .set = window, .rank = EXT_ALL_RANKS};
    ext_barrier barrier;

    if (ext_finalizing()) {
        free_at_finalize(window);
        return;
    }
    if (window->flavor != EXT_FLAVOR_COMBINED)
        ext_on_sync(&sync, EXT_ENTERING);
    ext_barrier_start(&barrier, sync, synchronises ? together : alone, EXT_FOR_FREE, EXT_NO_CARGO);
    barrier.votes = window->ever_locked;
    if (synchronises)
        ext_links_visit(window, ask_after_unlock, &barrier.completion);
    else if (ext_barrier_is_awaited(window))
        ext_window_break(window, EXT_CALLS_DIFFER);
    ext_await(&barrier.completion);
    window->ever_locked = barrier.votes;
    if (window->flavor != EXT_FLAVOR_COMBINED)
        ext_on_sync(&sync, EXT_LEAVING);
    ext_window_discard(window, !window->broken && (synchronises || !loadable));
}
