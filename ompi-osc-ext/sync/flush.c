/* The flushes and MPI_Win_sync. Only busy links are visited, so an idle flush is a memory barrier and a count. */
#include "sync/epochs.h"

#include "base/wait.h"
#include "origin/lock.h"
#include "origin/pending.h"
#include "origin/stages.h"

/* A store is complete once no later load can overtake it, and so is a load. */
EXT_INLINE void complete_stores(bool remote)
{
    if (remote)
        atomic_thread_fence(memory_order_seq_cst);
    else
        atomic_thread_fence(memory_order_acquire);
}

bool ext_flush_at_once(const ext_window *window, int rank, bool remote)
{
    if (EXT_UNLIKELY(window->access != EXT_IN_LOCK_ALL || (unsigned)rank >= (unsigned)window->ranks ||
                     ext_origin_of(window)->busy_count)) {
        const ext_link *link = ext_link_find(window, rank);
        if (!link || link->lock == EXT_UNLOCKED || link->busy || link->unlocking)
            return false;
    }
    if (EXT_UNLIKELY(window->observed || !ext_tick_if_not_due()))
        return false;
    complete_stores(remote);
    return true;
}

bool ext_flush_all_at_once(const ext_window *window, bool remote)
{
    if (EXT_UNLIKELY(window->access != EXT_IN_LOCK_ALL || ext_origin_of(window)->busy_count || window->observed ||
                     !ext_tick_if_not_due()))
        return false;
    complete_stores(remote);
    return true;
}

static bool finish(ext_completion *completion)
{
    complete_stores(completion->sync.name == EXT_SYNC_FLUSH || completion->sync.name == EXT_SYNC_FLUSH_ALL);
    ext_on_sync(&completion->sync, EXT_LEAVING);
    return true;
}

static const ext_stage at_targets[] = {EXT_STAGES_TO_FLUSH, {.once = finish}, EXT_END_OF_STAGES};
static const ext_stage earlier_at_targets[] = {{.once = ext_stage_note_queues},
                                               {.each = ext_stage_noted_started},
                                               EXT_STAGES_TO_FLUSH_STARTED,
                                               {.each = ext_stage_noted_retire},
                                               {.once = finish},
                                               EXT_END_OF_STAGES};
static const ext_stage at_origin[] = {
    EXT_STAGES_TO_FREE_BUFFERS, {.each = ext_stage_retire}, {.once = finish}, EXT_END_OF_STAGES};

EXT_INLINE const ext_stage *stages_of(bool remote, bool nonblocking)
{
    return nonblocking ? earlier_at_targets : remote ? at_targets : at_origin;
}

static int conclude_flush(ext_completion *completion, ompi_request_t **request)
{
    ext_on_sync(&completion->sync, EXT_ENTERING);
    const int error = ext_conclude(completion, sizeof *completion, request);
    ext_tick();
    return error;
}

EXT_INLINE int flush(ext_window *set, int rank, bool remote, ompi_request_t **request)
{
    ext_completion completion;

    if (rank == MPI_PROC_NULL)
        return ext_conclude_at_once(request);
    if (ext_flush_errands(set, rank)) {
        complete_stores(true);
        ext_tick();
        return ext_conclude_at_once(request);
    }
    if (rank < 0 || rank >= set->ranks)
        return EXT_ERROR(MPI_ERR_RANK, "flush: the window has no rank %d", rank);
    ext_completion_start(
        &completion,
        (ext_sync){
            .name = remote ? EXT_SYNC_FLUSH : EXT_SYNC_FLUSH_LOCAL, .set = set, .rank = rank, .nonblocking = request},
        stages_of(remote, request));
    EXT_SET_FOREACH_WITH (member, target, set, rank) {
        ext_link *link = ext_link_find(member, target);
        if (!ext_lock_covers(member, link)) {
            ext_completion_end(&completion);
            if (ext_link_closing(member, link))
                return ext_refuse_while_closing(member, "flush");
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "flush: rank %d is not locked", rank);
        }
        if (link && link->busy)
            ext_completion_add(&completion, link);
    }
    return conclude_flush(&completion, request);
}

int ext_flush(ext_window *set, int rank, bool remote)
{
    return flush(set, rank, remote, NULL);
}

int ext_iflush(ext_window *set, int rank, ompi_request_t **request)
{
    return flush(set, rank, true, request);
}

/* A lock that is being given up no longer counts. */
static bool has_passive_epoch(const ext_window *window)
{
    if (EXT_LIKELY(window->closing != EXT_BY_IUNLOCK))
        return ext_window_passive(window);
    EXT_LIST_FOREACH (node, &ext_origin_of(window)->in_epoch)
        if (!EXT_CONTAINER(node, ext_link, in_epoch)->unlocking)
            return true;
    return false;
}

EXT_INLINE int flush_all(ext_window *set, bool remote, ompi_request_t **request)
{
    /* A lock through a combined handle opens an epoch only in the members that have the rank. */
    bool open = set->empty_locks || !ext_set_member(set, 0), busy = false;
    ext_completion completion;

    ext_flush_lone_errands(set);
    EXT_SET_FOREACH (member, set) {
        open |= has_passive_epoch(member);
        busy |= ext_origin_of(member)->busy_count;
    }
    if (EXT_UNLIKELY(!open))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "flush: no passive-target epoch is open");
    if (!busy && !set->observed) {
        complete_stores(remote);
        ext_tick();
        return ext_conclude_at_once(request);
    }
    ext_completion_start(&completion,
                         (ext_sync){.name = remote ? EXT_SYNC_FLUSH_ALL : EXT_SYNC_FLUSH_LOCAL_ALL,
                                    .set = set,
                                    .rank = EXT_ALL_RANKS,
                                    .nonblocking = request},
                         stages_of(remote, request));
    EXT_SET_FOREACH (member, set)
        if (ext_window_passive(member))
            ext_completion_add_busy(&completion, member);
    if (EXT_UNLIKELY(ext_any_pending()))
        ext_completion_drop_unlocking(&completion);
    return conclude_flush(&completion, request);
}

int ext_flush_all(ext_window *set, bool remote)
{
    return flush_all(set, remote, NULL);
}

int ext_iflush_all(ext_window *set, ompi_request_t **request)
{
    return flush_all(set, true, request);
}

int ext_sync_memory(ext_window *set)
{
    const ext_sync sync = {.name = EXT_SYNC_MEMORY, .set = set, .rank = EXT_ALL_RANKS};

    if (EXT_UNLIKELY(ext_any_pending()))
        EXT_SET_FOREACH (member, set)
            if (member->closing == EXT_BY_IFENCE)
                return ext_refuse_while_closing(member, "MPI_Win_sync");
    ext_on_sync(&sync, EXT_ENTERING);
    ext.poll();
    complete_stores(true);
    ext_tick();
    ext_on_sync(&sync, EXT_LEAVING);
    return MPI_SUCCESS;
}
