/* MPI's synchronisation calls, on a plain window or a combined handle. The lock is held, and each returns an MPI error
 * class. A call checks all members before it changes any. */
#ifndef EXT_SYNC_EPOCHS_H
#define EXT_SYNC_EPOCHS_H

#include "base/report.h"
#include "sync/set.h"

/* fence.c */
int ext_fence(ext_window *set, int assertion);

/* pscw.c */
int ext_post(ext_window *set, ompi_group_t *group, int assertion);
int ext_start(ext_window *set, ompi_group_t *group, int assertion);
int ext_complete(ext_window *set);
int ext_wait(ext_window *set);
int ext_test(ext_window *set, int *done);

/* lock.c */
int ext_lock(ext_window *set, bool exclusive, int rank, int assertion);
int ext_unlock(ext_window *set, int rank);
int ext_lock_all(ext_window *set, int assertion);
int ext_unlock_all(ext_window *set);
/* Waits for the lock that an open epoch has on the link's target, so that loads and stores are protected. */
void ext_link_await_lock(ext_link *link);

/* flush.c; `remote` is false for the local flushes */
int ext_flush(ext_window *set, int rank, bool remote);
int ext_flush_all(ext_window *set, bool remote);
int ext_sync(ext_window *set);

/* For a call that no open access epoch may precede. */
static inline int ext_check_no_access(const ext_window *window, const char *call)
{
    static const char *const epochs[] = {
        [EXT_IN_FENCE] = "fence", [EXT_IN_START] = "start", [EXT_IN_LOCK] = "lock", [EXT_IN_LOCK_ALL] = "lock_all"};
    if (EXT_UNLIKELY(window->access >= EXT_IN_FENCE))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: a %s epoch is open", call, epochs[window->access]);
    return MPI_SUCCESS;
}

static inline int ext_check_not_exposed(const ext_window *window, const char *call)
{
    if (EXT_UNLIKELY(window->exposed))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: the epoch of an MPI_Win_post is open", call);
    return MPI_SUCCESS;
}

/* Whether the application can load and store the target's memory, so that its epoch must not start lazily. */
static inline bool ext_link_loadable(const ext_link *link)
{
    return link->peer == ext.self || link->loaded || link->window->common;
}

#endif
