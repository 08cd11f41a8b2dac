/* The flushes and MPI_Win_sync. Only busy links are visited, so an idle flush is a memory barrier and a count. */
#include "sync/epochs.h"

#include "base/wait.h"
#include "origin/paths.h"
#include "sync/quick.h"
#include "sync/settle.h"

static void finish(bool remote)
{
    ext_complete_stores(remote);
    ext_tick();
}

/* The fast path of a link whose only work is errands. */
static bool flush_errands(const ext_window *window, int rank)
{
    ext_link *link = ext_link_peek(window, rank);
    if (!link || link->epoch != window->epoch + EXT_FAST_ERRANDS)
        return false;
    ext_link_run_errands(link);
    if (!ext_link_try_idle(link))
        return false;
    finish(true);
    return true;
}

int ext_flush(ext_window *set, int rank, bool remote)
{
    ext_links links;

    if (ext_quick_flush(set, rank, remote) || rank == MPI_PROC_NULL || flush_errands(set, rank))
        return MPI_SUCCESS;
    if (rank < 0 || rank >= set->ranks)
        return EXT_ERROR(MPI_ERR_RANK, "flush: the window has no rank %d", rank);
    ext_links_init(&links);
    EXT_SET_FOREACH_WITH (member, target, set, rank) {
        ext_link *link = ext_link_find(member, target);
        if (member->access != EXT_IN_LOCK_ALL && (!link || link->lock == EXT_UNLOCKED)) {
            ext_links_free(&links);
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "flush: rank %d is not locked", rank);
        }
        if (link && ext_link_busy(link))
            ext_links_add(&links, link);
    }
    const int error = ext_links_flush(&links, remote);
    finish(remote);
    return error;
}

int ext_flush_all(ext_window *set, bool remote)
{
    /* A lock through a combined handle opens an epoch only in the members that have the rank. */
    bool busy = false, open = set->empty_locks || !ext_set_member(set, 0);
    int error = MPI_SUCCESS;

    EXT_SET_FOREACH (member, set) {
        open |= ext_window_passive(member);
        busy |= !ext_list_empty(&member->busy);
    }
    if (EXT_UNLIKELY(!open))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "flush: no passive-target epoch is open");
    if (busy) {
        ext_links links;
        ext_links_init(&links);
        EXT_SET_FOREACH (member, set)
            if (ext_window_passive(member))
                ext_links_add_busy(&links, member);
        error = ext_links_flush(&links, remote);
    }
    finish(remote);
    return error;
}

int ext_sync(ext_window *set)
{
    EXT_SET_FOREACH (member, set)
        ext_window_publish(member, EXT_ALL_PARTS);
    ext.guard.poll();
    finish(true);
    EXT_SET_FOREACH (member, set)
        ext_window_refresh(member, EXT_ALL_PARTS);
    return MPI_SUCCESS;
}
