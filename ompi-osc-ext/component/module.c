/* The function table of windows and combined handles. Each entry takes the lock and calls down. */
#include "component/component.h"

#include "base/private.h"
#include "base/wait.h"
#include "life/life.h"
#include "origin/entry.h"
#include "sync/epochs.h"
#include "sync/quick.h"
#include "window/memory.h"

static ompi_osc_base_module_t table;

#define LOCKED(call) (ext_enter(), ext_leave_with(call))

/* For the calls that close an epoch, one of which follows a refused free. */
static ext_window *closing(ompi_win_t *handle)
{
    ext_window *set = ext_window_of(handle);
    EXT_SET_FOREACH (member, set) {
        if (EXT_UNLIKELY(member->fortran_index)) {
            ext_refusal_mend(member->handle, member->fortran_index);
            member->fortran_index = 0;
        }
    }
    return set;
}

int ext_module_free(ompi_win_t *handle)
{
    ext_enter();
    ext_window *window = closing(handle);
    const int error = ext_window_check_free(window);
    if (error) {
        window->fortran_index = ext_refusal_prepare(handle);
    } else {
        ext_window_free(window);
        ext_info_detach(handle);
    }
    return ext_leave_with(error);
}

static int fence(int assertion, ompi_win_t *handle)
{
    return LOCKED(ext_fence(closing(handle), assertion));
}

static int post(ompi_group_t *group, int assertion, ompi_win_t *handle)
{
    return LOCKED(ext_post(ext_window_of(handle), group, assertion));
}

static int start(ompi_group_t *group, int assertion, ompi_win_t *handle)
{
    return LOCKED(ext_start(ext_window_of(handle), group, assertion));
}

static int complete(ompi_win_t *handle)
{
    return LOCKED(ext_complete(closing(handle)));
}

static int wait_for_origins(ompi_win_t *handle)
{
    return LOCKED(ext_wait(closing(handle)));
}

static int test(ompi_win_t *handle, int *done)
{
    return LOCKED(ext_test(closing(handle), done));
}

EXT_OUT_OF_LINE static int lock(int type, int rank, int assertion, ompi_win_t *handle)
{
    return LOCKED(ext_lock(ext_window_of(handle), type == MPI_LOCK_EXCLUSIVE, rank, assertion));
}

EXT_OUT_OF_LINE static int unlock(int rank, ompi_win_t *handle)
{
    return LOCKED(ext_unlock(closing(handle), rank));
}

static int lock_all(int assertion, ompi_win_t *handle)
{
    return LOCKED(ext_lock_all(ext_window_of(handle), assertion));
}

static int unlock_all(ompi_win_t *handle)
{
    return LOCKED(ext_unlock_all(closing(handle)));
}

static int synchronise(ompi_win_t *handle)
{
    return LOCKED(ext_sync(ext_window_of(handle)));
}

EXT_OUT_OF_LINE static int flush(int rank, ompi_win_t *handle)
{
    return LOCKED(ext_flush(ext_window_of(handle), rank, true));
}

EXT_OUT_OF_LINE static int flush_local(int rank, ompi_win_t *handle)
{
    return LOCKED(ext_flush(ext_window_of(handle), rank, false));
}

/* Without threads, the fast paths run with no lock and no saved register. */
#define QUICKLY(fast, general) (EXT_LIKELY(!ext.guard.needed && (fast)) ? MPI_SUCCESS : (general))

static int quick_lock(int type, int rank, int assertion, ompi_win_t *handle)
{
    return QUICKLY(ext_quick_lock(ext_window_of(handle), type == MPI_LOCK_EXCLUSIVE, rank, assertion),
                   lock(type, rank, assertion, handle));
}

static int quick_unlock(int rank, ompi_win_t *handle)
{
    return QUICKLY(!ext_window_of(handle)->fortran_index && ext_quick_unlock(ext_window_of(handle), rank),
                   unlock(rank, handle));
}

static int quick_flush(int rank, ompi_win_t *handle)
{
    return QUICKLY(ext_quick_flush(ext_window_of(handle), rank, true), flush(rank, handle));
}

static int quick_flush_local(int rank, ompi_win_t *handle)
{
    return QUICKLY(ext_quick_flush(ext_window_of(handle), rank, false), flush_local(rank, handle));
}

static int flush_all(ompi_win_t *handle)
{
    return LOCKED(ext_flush_all(ext_window_of(handle), true));
}

static int flush_local_all(ompi_win_t *handle)
{
    return LOCKED(ext_flush_all(ext_window_of(handle), false));
}

static int query(ompi_win_t *handle, int rank, size_t *size, ext_unit *disp_unit, void *base)
{
    return LOCKED(ext_window_query(ext_window_of(handle), rank, size, disp_unit, base));
}

static int attach(ompi_win_t *handle, void *base, size_t size)
{
    const ext_window *window = ext_window_of(handle);
    const uint32_t only_rank = window->hints.of[EXT_HINT_ONLY_RANK];

    if (!window->regions)
        return EXT_ERROR(MPI_ERR_RMA_FLAVOR, "MPI_Win_attach: the window is not dynamic");
    if (size && only_rank != EXT_NO_RANK && only_rank != (uint32_t)window->rank)
        return EXT_ERROR(MPI_ERR_RMA_ATTACH, "MPI_Win_attach: osc_ext_only_rank is %u, not this rank", only_rank);
    return LOCKED(ext_regions_attach(window->regions, base, size, ext_window_expose(window, base, size)));
}

static int detach(ompi_win_t *handle, const void *base)
{
    const ext_window *window = ext_window_of(handle);
    if (!window->regions)
        return EXT_ERROR(MPI_ERR_RMA_FLAVOR, "MPI_Win_detach: the window is not dynamic");
    return LOCKED(ext_regions_detach(window->regions, base));
}

void ext_module_start(void)
{
    table = (ompi_osc_base_module_t){.osc_win_shared_query = query,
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
                                     .osc_flush_all = flush_all,
                                     .osc_flush_local = quick_flush_local,
                                     .osc_flush_local_all = flush_local_all};
    ext_rma_fill_table(&table);
}

void ext_module_install(ext_window *window)
{
    window->handle->w_osc_module = &table;
}
