/* The function table of windows and combined handles. Each entry takes the guard and calls down. */
#include "component/component.h"

#include "base/private.h"
#include "life/life.h"
#include "origin/entry.h"
#include "origin/lock.h"
#include "origin/stages.h"
#include "sync/epochs.h"

/* An Open MPI with notified access of its own has appended entries to the table without a new version number, and reads
 * them. There it finds zeros, which mean that the component has no such entry. */
static struct {
    ompi_osc_base_module_t entries;
    void (*padding[32])(void);
} table;

#define GUARDED(call) (ext_enter(), ext_return(call))
#define LOCALLY(call) (ext_enter(), ext_leave_with(call)) /* for those that send nothing, and so leave no debt */

int ext_module_free(ompi_win_t *handle)
{
    ext_enter();
    ext_window *window = ext_closing(handle);
    const int error = ext_window_check_free(window);
    if (error) {
        window->fortran_index = ext_refusal_prepare(handle);
    } else {
        ext_window_free(window);
        ext_info_detach(handle);
    }
    return ext_return(error);
}

static int fence(int assertion, ompi_win_t *handle)
{
    return GUARDED(ext_fence(ext_closing(handle), assertion));
}

static int post(ompi_group_t *group, int assertion, ompi_win_t *handle)
{
    return GUARDED(ext_post(ext_window_of(handle), group, assertion));
}

static int start(ompi_group_t *group, int assertion, ompi_win_t *handle)
{
    return GUARDED(ext_start(ext_window_of(handle), group, assertion));
}

static int complete(ompi_win_t *handle)
{
    return GUARDED(ext_complete(ext_closing(handle)));
}

static int wait_for_origins(ompi_win_t *handle)
{
    return GUARDED(ext_wait(ext_closing(handle)));
}

static int test(ompi_win_t *handle, int *done)
{
    return GUARDED(ext_test(ext_closing(handle), done));
}

EXT_INLINE bool lock_at_once(int type, int rank, int assertion, ompi_win_t *handle)
{
    return ext_lock_at_once(ext_window_of(handle), type == MPI_LOCK_EXCLUSIVE, rank, assertion);
}

EXT_INLINE bool unlock_at_once(int rank, ompi_win_t *handle)
{
    return !ext_window_of(handle)->fortran_index && ext_unlock_at_once(ext_window_of(handle), rank);
}

EXT_OUT_OF_LINE static int lock(int type, int rank, int assertion, ompi_win_t *handle)
{
    return GUARDED(lock_at_once(type, rank, assertion, handle)
                       ? MPI_SUCCESS
                       : ext_lock(ext_window_of(handle), type == MPI_LOCK_EXCLUSIVE, rank, assertion));
}

EXT_OUT_OF_LINE static int unlock(int rank, ompi_win_t *handle)
{
    return GUARDED(unlock_at_once(rank, handle) ? MPI_SUCCESS : ext_unlock(ext_closing(handle), rank));
}

static int lock_all(int assertion, ompi_win_t *handle)
{
    ext_window *window = ext_window_of(handle);

    ext_enter();
    return ext_lock_all_at_once(window, assertion) ? ext_leave_with(MPI_SUCCESS)
                                                   : ext_return(ext_lock_all(window, assertion));
}

static int unlock_all(ompi_win_t *handle)
{
    ext_enter();
    ext_window *window = ext_closing(handle);
    ext_flush_lone_errands(window);
    return ext_unlock_all_at_once(window) ? ext_leave_with(MPI_SUCCESS) : ext_return(ext_unlock_all(window));
}

static int synchronise(ompi_win_t *handle)
{
    return GUARDED(ext_sync_memory(ext_window_of(handle)));
}

EXT_OUT_OF_LINE static int flush(int rank, ompi_win_t *handle)
{
    return GUARDED(ext_flush(ext_window_of(handle), rank, true));
}

EXT_OUT_OF_LINE static int flush_local(int rank, ompi_win_t *handle)
{
    return GUARDED(ext_flush(ext_window_of(handle), rank, false));
}

EXT_OUT_OF_LINE static int flush_all(ompi_win_t *handle, bool remote)
{
    return GUARDED(ext_flush_all(ext_window_of(handle), remote));
}

/* These try a fast path without the guard. `flatten` keeps that free of calls and of a frame. */
#define QUICK __attribute__((flatten)) static int

QUICK quick_lock(int type, int rank, int assertion, ompi_win_t *handle)
{
    if (EXT_LIKELY(!opal_using_threads() && lock_at_once(type, rank, assertion, handle)))
        return MPI_SUCCESS;
    return lock(type, rank, assertion, handle);
}

QUICK quick_unlock(int rank, ompi_win_t *handle)
{
    return EXT_LIKELY(!opal_using_threads() && unlock_at_once(rank, handle)) ? MPI_SUCCESS : unlock(rank, handle);
}

QUICK quick_flush(int rank, ompi_win_t *handle)
{
    return EXT_LIKELY(ext_flush_at_once(ext_window_of(handle), rank, true)) ? MPI_SUCCESS : flush(rank, handle);
}

QUICK quick_flush_local(int rank, ompi_win_t *handle)
{
    return EXT_LIKELY(ext_flush_at_once(ext_window_of(handle), rank, false)) ? MPI_SUCCESS : flush_local(rank, handle);
}

QUICK quick_flush_all(ompi_win_t *handle)
{
    return EXT_LIKELY(ext_flush_all_at_once(ext_window_of(handle), true)) ? MPI_SUCCESS : flush_all(handle, true);
}

QUICK quick_flush_local_all(ompi_win_t *handle)
{
    return EXT_LIKELY(ext_flush_all_at_once(ext_window_of(handle), false)) ? MPI_SUCCESS : flush_all(handle, false);
}

static int query(ompi_win_t *handle, int rank, size_t *size, ext_unit *disp_unit, void *base)
{
    return GUARDED(ext_window_query(ext_window_of(handle), rank, size, disp_unit, base));
}

static int attach(ompi_win_t *handle, void *base, size_t size)
{
    ext_enter();
    const int error = ext_window_attach(ext_window_of(handle), base, size);
    ext_helpers_check();
    return ext_leave_with(error);
}

static int detach(ompi_win_t *handle, const void *base)
{
    return LOCALLY(ext_window_detach(ext_window_of(handle), base));
}

void ext_module_start(void)
{
    table.entries = (ompi_osc_base_module_t){.osc_win_shared_query = query,
                                             .osc_win_attach = attach,
                                             .osc_win_detach = detach,
                                             .osc_free = ext_module_free,
                                             .osc_fence = fence,
                                             .osc_start = start,
                                             .osc_complete = complete,
                                             .osc_post = post,
                                             .osc_wait = wait_for_origins,
                                             .osc_test = test,
                                             .osc_lock = quick_lock,
                                             .osc_unlock = quick_unlock,
                                             .osc_lock_all = lock_all,
                                             .osc_unlock_all = unlock_all,
                                             .osc_sync = synchronise,
                                             .osc_flush = quick_flush,
                                             .osc_flush_all = quick_flush_all,
                                             .osc_flush_local = quick_flush_local,
                                             .osc_flush_local_all = quick_flush_local_all};
    (ext.accelerated ? ext_rma_screen_table : ext_rma_fill_table)(&table.entries);
}

void ext_module_install(ext_window *window)
{
    window->handle->w_osc_module = &table.entries;
}
