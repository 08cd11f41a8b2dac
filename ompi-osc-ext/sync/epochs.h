/* MPI's synchronisation calls, on a plain window or a combined handle. The guard is held, and each returns an MPI error
 * class. A call checks all members before it changes any, and what it then waits for is a completion.
 * The nonblocking twins leave that to a request; see origin/pending.h. */
#ifndef EXT_SYNC_EPOCHS_H
#define EXT_SYNC_EPOCHS_H

#include "origin/event.h"
#include "window/set.h"

/* fence.c */
int ext_fence(ext_window *set, int assertion);
int ext_ifence(ext_window *set, int assertion, ompi_request_t **request);

/* pscw.c */
int ext_post(ext_window *set, ompi_group_t *group, int assertion);
int ext_start(ext_window *set, ompi_group_t *group, int assertion);
int ext_complete(ext_window *set);
int ext_icomplete(ext_window *set, ompi_request_t **request);
int ext_wait(ext_window *set);
int ext_iwait(ext_window *set, ompi_request_t **request);
int ext_test(ext_window *set, int *done);

/* lock.c */
int ext_lock(ext_window *set, bool exclusive, int rank, int assertion);
int ext_ilock(ext_window *set, bool exclusive, int rank, int assertion, ompi_request_t **request);
int ext_unlock(ext_window *set, int rank);
int ext_iunlock(ext_window *set, int rank, ompi_request_t **request);
int ext_lock_all(ext_window *set, int assertion);
int ext_unlock_all(ext_window *set);

/* flush.c; `remote` is false for the local flushes */
int ext_flush(ext_window *set, int rank, bool remote);
int ext_iflush(ext_window *set, int rank, ompi_request_t **request);
int ext_flush_all(ext_window *set, bool remote);
int ext_iflush_all(ext_window *set, ompi_request_t **request);
int ext_sync_memory(ext_window *set);
/* The fast paths of a flush with nothing to complete. Each needs no guard, and says whether it has done the call. */
bool ext_flush_at_once(const ext_window *window, int rank, bool remote);
bool ext_flush_all_at_once(const ext_window *window, bool remote);

/* For a call that no open access epoch may precede. */
static inline int ext_check_no_access(const ext_window *window, const char *call)
{
    static const char *const epochs[] = {
        [EXT_IN_FENCE] = "fence", [EXT_IN_START] = "start", [EXT_IN_LOCK] = "lock", [EXT_IN_LOCK_ALL] = "lock_all"};
    const enum ext_access access = window->access;
    if (EXT_UNLIKELY(window->closing))
        return ext_refuse_while_closing(window, call);
    if (EXT_UNLIKELY(access >= EXT_IN_FENCE))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: a %s epoch is open", call, epochs[access]);
    return MPI_SUCCESS;
}

static inline int ext_check_not_exposed(const ext_window *window, const char *call)
{
    if (EXT_UNLIKELY(window->ending_exposure))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: an MPIX_Win_iwait is not complete", call);
    if (EXT_UNLIKELY(window->exposed))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: the epoch of an MPI_Win_post is open", call);
    return MPI_SUCCESS;
}

#endif
