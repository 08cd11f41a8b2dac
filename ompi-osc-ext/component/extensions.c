/* The entries behind the MPIX_ calls. */
#include "component/component.h"

#include "base/report.h"
#include "life/life.h"
#include "origin/entry.h"
#include "origin/lock.h"
#include "origin/pending.h"
#include "sync/epochs.h"
#include "sync/notify.h"
#include "target/barrier.h"
#include "window/set.h"

#include <stdlib.h>

/* Takes the guard. */
static int enter_plain(const ompi_win_t *handle)
{
    ext_enter();
    if (EXT_UNLIKELY(ext_window_of(handle)->flavor == EXT_FLAVOR_COMBINED))
        return EXT_ERROR(MPI_ERR_RMA_FLAVOR, "a combined handle has no counters; use a member");
    return MPI_SUCCESS;
}

static int set_counter_count(ompi_win_t *handle, int count)
{
    int error = enter_plain(handle);
    if (!error) {
        error = ext_set_counter_count(ext_window_of(handle), count);
        ext_info_update(ext_window_of(handle));
    }
    return ext_return(error);
}

static int get_counter_count(ompi_win_t *handle, int rank, int *count)
{
    const int error = enter_plain(handle);
    return ext_return(error ? error : ext_get_counter_count(ext_window_of(handle), rank, count));
}

static int read_counter(ompi_win_t *handle, int counter, bool reset, MPI_Count *value)
{
    const int error = enter_plain(handle);
    return ext_return(error ? error : ext_read_counter(ext_window_of(handle), counter, reset, value));
}

static int await_counter(ompi_win_t *handle, int counter, MPI_Count threshold)
{
    const int error = enter_plain(handle);
    return ext_return(error ? error : ext_await_counter(ext_window_of(handle), counter, threshold));
}

static int request_counter(ompi_win_t *handle, int counter, MPI_Count threshold, ompi_request_t **request)
{
    const int error = enter_plain(handle);
    return ext_return(error ? error : ext_request_counter(ext_window_of(handle), counter, threshold, request));
}

static int flush_notify(ompi_win_t *handle, int rank, int counter)
{
    const int error = enter_plain(handle);
    return ext_return(error ? error : ext_flush_notify(ext_window_of(handle), rank, counter));
}

static int next_arrival(ompi_win_t *handle, double timeout, bool *found, ext_arrival *arrival)
{
    const int error = enter_plain(handle);
    return ext_return(error ? error : ext_next_arrival(ext_window_of(handle), timeout, found, arrival));
}

static int ifence(ompi_win_t *handle, int assertion, ompi_request_t **request)
{
    ext_enter();
    return ext_return_at_once(ext_ifence(ext_closing(handle), assertion, request));
}

static int icomplete(ompi_win_t *handle, ompi_request_t **request)
{
    ext_enter();
    return ext_return_at_once(ext_icomplete(ext_closing(handle), request));
}

static int iwait(ompi_win_t *handle, ompi_request_t **request)
{
    ext_enter();
    return ext_return_at_once(ext_iwait(ext_closing(handle), request));
}

static int ilock(ompi_win_t *handle, bool exclusive, int rank, int assertion, ompi_request_t **request)
{
    ext_enter();
    ext_window *window = ext_window_of(handle);
    return ext_return_at_once(ext_lock_at_once(window, exclusive, rank, assertion)
                                  ? ext_conclude_at_once(request)
                                  : ext_ilock(window, exclusive, rank, assertion, request));
}

static int iunlock(ompi_win_t *handle, int rank, ompi_request_t **request)
{
    ext_enter();
    ext_window *window = ext_closing(handle);
    return ext_return_at_once(ext_unlock_at_once(window, rank) ? ext_conclude_at_once(request)
                                                               : ext_iunlock(window, rank, request));
}

static int iflush(ompi_win_t *handle, int rank, ompi_request_t **request)
{
    if (ext_flush_at_once(ext_window_of(handle), rank, true))
        return ext_conclude_at_once(request);
    ext_enter();
    return ext_return_at_once(ext_iflush(ext_window_of(handle), rank, request));
}

static int iflush_all(ompi_win_t *handle, ompi_request_t **request)
{
    ext_enter();
    return ext_return_at_once(ext_iflush_all(ext_window_of(handle), request));
}

static int rebind(ompi_win_t *handle, void *base, MPI_Aint size, int disp_unit)
{
    ext_enter();
    const int error = ext_window_rebind(ext_window_of(handle), base, size, disp_unit);
    ext_helpers_check();
    return ext_return(error);
}

static int collect(int count, ompi_win_t *const handles[], ompi_group_t *group, ext_window ***members, int *found)
{
    ext_window **windows = ext_alloc(((size_t)count + 1) * sizeof(ext_window *));
    int given = 0;

    for (int i = 0; i < count; i++)
        if (handles[i] != MPI_WIN_NULL)
            windows[given++] = ext_window_of(handles[i]);
    const int error = ext_set_collect(windows, given, group, members, found);
    free(windows);
    return error;
}

static int combine(int error, int count, ompi_win_t *const handles[], ompi_communicator_t *comm, ompi_win_t **combined)
{
    ext_window **members = NULL;
    ext_family *family;
    int member_count = 0;

    ext_enter();
    const int unable = ext_start_for(comm, &family);
    error = error ? error : unable;
    if (!error)
        error = collect(count, handles, comm->c_local_group, &members, &member_count);
    if (error)
        ext_creation_failed(family, comm->c_local_group);
    if (!ext_return(error))
        error = ext_make_combined(comm, combined);
    if (error) {
        free(members);
        return error;
    }
    ext_enter();
    ext_window *set = ext_window_of(*combined);
    ext_set_adopt(set, members, member_count);
    /* All ranks get a handle or none does: a fence that only some could call would put the members out of step. */
    ext_pass_barrier(set, EXT_SYNC_COMBINE, EXT_FOR_COMBINE, 0, EXT_NO_CARGO, NULL);
    /* Ranks that are past the barrier may have broken the handle already. Its first use will say so. */
    const bool failed = set->broken == EXT_CREATION_FAILED || set->broken == EXT_KEYS_DIFFER;
    error = ext_return(failed ? EXT_ERROR(MPI_ERR_WIN, "MPIX_Win_combine failed on another rank") : MPI_SUCCESS);
    if (error)
        PMPI_Win_free(combined);
    return error;
}

const ext_extensions ext_extension_table = {.release = EXT_VERSION,
                                            .marker = ext_module_free,
                                            .notified_call = ext_notified_call,
                                            .set_counter_count = set_counter_count,
                                            .get_counter_count = get_counter_count,
                                            .read_counter = read_counter,
                                            .await_counter = await_counter,
                                            .request_counter = request_counter,
                                            .flush_notify = flush_notify,
                                            .rebind = rebind,
                                            .combine = combine,
                                            .next_arrival = next_arrival,
                                            .ifence = ifence,
                                            .icomplete = icomplete,
                                            .iwait = iwait,
                                            .ilock = ilock,
                                            .iunlock = iunlock,
                                            .iflush = iflush,
                                            .iflush_all = iflush_all};
