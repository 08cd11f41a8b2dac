/* The component as Open MPI sees it: selection, start at the first window, and the end. */
#include "component/component.h"

#include "base/accelerator.h"
#include "base/private.h"
#include "base/report.h"
#include "base/settings.h"
#include "base/wait.h"
#include "data/datatype.h"
#include "life/life.h"
#include "origin/pending.h"
#include "report/label.h"
#include "report/observers.h"
#include "report/stall.h"
#include "sync/separate.h"
#include "target/dispatch.h"
#include "target/progress.h"
#include "window/memory.h"

enum { PRIORITY_IF_NAMED = 200, PRIORITY_OTHERWISE = 0, PRIORITY_FOR_COMBINED = 1000 };

enum { BURST = 8, ROUNDS_WITH_BURSTS = 16 };

static _Thread_local bool combining;

/* The first that Open MPI calls. */
static int register_component(void)
{
    return ext_fits_open_mpi() ? ext_register_parameters() : OMPI_ERR_NOT_AVAILABLE;
}

static int open_component(void)
{
    ext_parameters_apply(); /* under PMI-1 and PMI-2, the announcement already depends on them */
    ext_channels_announce();
    return OMPI_SUCCESS;
}

static bool is_named(void)
{
    const char *list = ompi_osc_base_framework.framework_selection;
    for (const char *at = list; at && list[0] != '^' && (at = strstr(at, "ext")); at++)
        if ((at == list || at[-1] == ',') && (!at[3] || at[3] == ','))
            return true;
    return false;
}

/* Everything costly waits for the first window. */
static int init_component(bool progress_threads, bool mpi_threads)
{
    (void)progress_threads, (void)mpi_threads;
    ext_run_begin();
    ext.named = is_named();
    ext_threads_open();
    ext_guard_open();
    ext.poll = ext_poll;
    ext_channels_open();
    ext_windows_open();
    ext_origins_open();
    ext_dispatch_open();
    ext_separate_model_open();
    ext_reports_open();
    if (ext.named && ext_settings.alloc_mem && ext_settings.shared_memory)
        ext_alloc_mem_start();
    return OMPI_SUCCESS;
}

/* Each round of Open MPI's progress makes system calls of its own, during which our messages would wait. So for a short
 * while after one has come, or a request has been left pending, we take the larger share of the time. */
static int poll_in_bursts(void)
{
    int events = ext_poll();

    if (ext.bursts_left && !opal_progress_yield_when_idle) {
        ext.bursts_left--;
        for (int polls = 1; polls < BURST && !events; polls++)
            events = ext_poll();
    }
    if (events)
        ext.bursts_left = ROUNDS_WITH_BURSTS;
    return events;
}

static int progress(void)
{
    if (!ext_try_enter())
        return 0;
    const int events = ext.networked || ext_any_pending() ? poll_in_bursts() : ext_poll();
    ext_memory_poll();
    ext_stalls_poll();
    ext_helpers_check();
    if (ext.on_leaving)
        ext.on_leaving();
    ext_leave();
    return events;
}

int ext_return_at_once(int error)
{
    ext.bursts_left = ROUNDS_WITH_BURSTS;
    ext_helpers_check();
    if (ext.on_leaving)
        ext.on_leaving();
    return ext_leave_with(error);
}

int ext_start_for(ompi_communicator_t *comm, ext_family **family)
{
    if (EXT_UNLIKELY(!ext.started)) {
        ext_accelerator_start();
        ext_elements_start();
        ext_layouts_start();
        ext_families_start();
        ext_private_try();
        ext_info_start();
        ext_module_start();
    }
    *family = ext_family_of(comm);
    if ((*family)->spans_jobs && !(*family)->created)
        ext_peers_release_ended();
    /* Jobs can disagree about who shares their host, and then one side would wait for the other's UCX address. */
    const int error = ext_channels_start((*family)->spans_hosts || (*family)->spans_jobs || !ext_settings.shared_memory,
                                         (ext_recipient){ext_dispatch, ext_dispatch_place});
    if (EXT_UNLIKELY(!ext.started))
        opal_progress_register(progress);
    ext.started = true;
    return error;
}

static int query_component(ompi_win_t *handle, void **base, size_t size, ext_unit disp_unit, ompi_communicator_t *comm,
                           opal_info_t *info, int flavor)
{
    (void)handle, (void)base, (void)size, (void)disp_unit, (void)comm, (void)info;
    if (flavor == MPI_WIN_FLAVOR_DYNAMIC && combining)
        return PRIORITY_FOR_COMBINED;
    return ext.named ? PRIORITY_IF_NAMED : PRIORITY_OTHERWISE;
}

static int select_component(ompi_win_t *handle, void **base, size_t size, ext_unit disp_unit, ompi_communicator_t *comm,
                            opal_info_t *info, int flavor, int *model)
{
    const bool combined = flavor == MPI_WIN_FLAVOR_DYNAMIC && combining;
    ext_hints hints;
    ext_creation creation = {.flavor = combined ? EXT_FLAVOR_COMBINED : flavor,
                             .base = flavor == MPI_WIN_FLAVOR_CREATE ? *base : NULL,
                             .size = size,
                             .disp_unit = disp_unit,
                             .hints = &hints};
    ext_family *family;
    ext_window *window = NULL;

    ext_enter();
    int error = ext_start_for(comm, &family);
    ext_info_read(info, creation.flavor, ompi_comm_size(comm), &hints);
    if (error)
        ext_creation_failed(family, handle->w_group);
    else
        error = ext_window_create(handle, family, &creation, &window);
    if (!error) {
        ext_helpers_start(window);
        ext_module_install(window);
        ext_info_attach(window);
        *model = hints.of[EXT_HINT_SEPARATE] ? MPI_WIN_SEPARATE : MPI_WIN_UNIFIED;
        if (flavor != MPI_WIN_FLAVOR_DYNAMIC)
            *base = creation.base;
        if (EXT_UNLIKELY(ext_observes_all_windows()))
            ext_label_creation(window);
    }
    return ext_return(error);
}

int ext_make_combined(ompi_communicator_t *comm, ompi_win_t **handle)
{
    combining = true;
    const int error = PMPI_Win_create_dynamic(MPI_INFO_NULL, comm, handle);
    combining = false;
    return error;
}

/* Open MPI has freed the windows that were left. */
static int finalize_component(void)
{
    const bool all_came = ext_run_end(ext.named, ext.started ? progress : NULL);

    ext_alloc_mem_stop();
    if (ext.started) {
        ext_helpers_stop();
        opal_progress_unregister(progress);
        ext_info_stop();
    }
    ext_reports_close();
    ext_channels_disconnect(all_came);
    ext_dispatch_close();
    ext_origins_close();
    ext_windows_close();
    ext_channels_close();
    ext.started = false;
    return OMPI_SUCCESS;
}

ext_component mca_osc_ext_component = {
    .super = {.osc_version = {EXT_OSC_VERSION, .mca_component_name = "ext",
                              MCA_BASE_MAKE_VERSION(component, OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION,
                                                    OMPI_RELEASE_VERSION),
                              .mca_register_component_params = register_component,
                              .mca_open_component = open_component},
              .osc_init = init_component,
              .osc_query = query_component,
              .osc_select = select_component,
              .osc_finalize = finalize_component},
    .extensions = &ext_extension_table};
