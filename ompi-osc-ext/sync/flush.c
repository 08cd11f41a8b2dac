/* The flushes and MPI_Win_sync. Only busy links are visited, so an idle flush is a memory barrier and a count. */
#include "sync/epochs.h"

#include "base/wait.h"
#include "origin/lock.h"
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
        if (!link || link->lock == EXT_UNLOCKED || link->busy)
            return false;
    }
    if (EXT_UNLIKELY(window->observed || !ext_tick_if_not_due()))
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
static const ext_stage at_origin[] = {
    EXT_STAGES_TO_FREE_BUFFERS, {.each = ext_stage_retire}, {.once = finish}, EXT_END_OF_STAGES};

static int await_flush(ext_completion *completion)
{
    ext_on_sync(&completion->sync, EXT_ENTERING);
    const int error = ext_await(completion);
    ext_tick();
    return error;
}

int ext_flush(ext_window *set, int rank, bool remote)
{
    ext_completion completion;

    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    if (ext_flush_errands(set, rank)) {
        complete_stores(true);
        ext_tick();
        return MPI_SUCCESS;
    }
    if (rank < 0 || rank >= set->ranks)
        return EXT_ERROR(MPI_ERR_RANK, "flush: the window has no rank %d", rank);
    ext_completion_start(&completion,
                         (ext_sync){.name = remote ? EXT_SYNC_FLUSH : EXT_SYNC_FLUSH_LOCAL, .set = set, .rank = rank},
                         remote ? at_targets : at_origin);
    EXT_SET_FOREACH_WITH (member, target, set, rank) {
        ext_link *link = ext_link_find(member, target);
        if (!ext_lock_covers(member, link)) {
            ext_completion_end(&completion);
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "flush: rank %d is not locked", rank);
        }
        if (link && link->busy)
            ext_completion_add(&completion, link);
    }
    return await_flush(&completion);
}

int ext_flush_all(ext_window *set, bool remote)
{
    /* A lock through a combined handle opens an epoch only in the members that have the rank. */
    bool open = set->empty_locks || !ext_set_member(set, 0), busy = false;
    ext_completion completion;

    EXT_SET_FOREACH (member, set) {
        open |= ext_window_passive(member);
        busy |= ext_origin_of(member)->busy_count;
    }
    if (EXT_UNLIKELY(!open))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "flush: no passive-target epoch is open");
    if (!busy && !set->observed) {
        complete_stores(remote);
        ext_tick();
        return MPI_SUCCESS;
    }
    ext_completion_start(
        &completion,
        (ext_sync){.name = remote ? EXT_SYNC_FLUSH_ALL : EXT_SYNC_FLUSH_LOCAL_ALL, .set = set, .rank = EXT_ALL_RANKS},
        remote ? at_targets : at_origin);
    EXT_SET_FOREACH (member, set)
        if (ext_window_passive(member))
            ext_completion_add_busy(&completion, member);
    return await_flush(&completion);
}

int ext_sync_memory(ext_window *set)
{
    const ext_sync sync = {.name = EXT_SYNC_MEMORY, .set = set, .rank = EXT_ALL_RANKS};

    ext_on_sync(&sync, EXT_ENTERING);
    ext.poll();
    complete_stores(true);
    ext_tick();
    ext_on_sync(&sync, EXT_LEAVING);
    return MPI_SUCCESS;
}

int ext_iflush(ext_window *set, int rank, ompi_request_t **request)
{
    *request = &ompi_request_empty;
    return ext_flush(set, rank, true);
}

int ext_iflush_all(ext_window *set, ompi_request_t **request)
{
    *request = &ompi_request_empty;
    return ext_flush_all(set, true);
}
