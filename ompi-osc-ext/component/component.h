/* What the files of this folder offer each other. */
#ifndef EXT_COMPONENT_COMPONENT_H
#define EXT_COMPONENT_COMPONENT_H

#include "base/guard.h"
#include "base/private.h"
#include "component/extensions.h"
#include "origin/debt.h"
#include "window/set.h"

/* Ends a call that has taken the guard. */
static inline int ext_return(int error)
{
    ext_before_return();
    return ext_leave_with(error);
}

static inline void ext_mend_handle(ext_window *window)
{
    if (EXT_UNLIKELY(window->fortran_index)) {
        ext_refusal_mend(window->handle, window->fortran_index);
        window->fortran_index = 0;
    }
}

/* For the calls that close an epoch, one of which follows a refused free. */
static inline ext_window *ext_closing(ompi_win_t *handle)
{
    ext_window *set = ext_window_of(handle);
    ext_mend_handle(set);
    for (int i = 0; set->flavor == EXT_FLAVOR_COMBINED && i < set->partner_count; i++)
        ext_mend_handle(set->partners[i]);
    return set;
}

/* component.c */
/* Ends a nonblocking call, which leaves the debts to its request. */
int ext_return_at_once(int error);
__attribute__((visibility("default"))) extern ext_component mca_osc_ext_component;
/* Makes a window of the flavour EXT_FLAVOR_COMBINED. The guard is not held. */
int ext_make_combined(ompi_communicator_t *comm, ompi_win_t **handle);
/* Makes this process reachable for a communicator's ranks. Returns an MPI error class. */
int ext_start_for(ompi_communicator_t *comm, ext_family **family);

/* module.c */
void ext_module_start(void);
void ext_module_install(ext_window *window);
int ext_module_free(ompi_win_t *handle);

/* extensions.c */
extern const ext_extensions ext_extension_table;

/* parameters.c */
int ext_register_parameters(void);
void ext_parameters_apply(void);

/* info.c */
void ext_info_start(void);
void ext_info_stop(void);
void ext_info_read(opal_info_t *info, int flavor, int ranks, ext_hints *hints);
/* Makes MPI_Win_get_info report the window's hints, and MPI_Win_set_info change them. */
void ext_info_attach(ext_window *window);
void ext_info_update(ext_window *window);
void ext_info_detach(ompi_win_t *handle);

/* alloc_mem.c */
void ext_alloc_mem_start(void);
void ext_alloc_mem_stop(void);

/* thread.c; the guard is held for all but the last */
/* Starts the progress threads that a new window calls for. */
void ext_helpers_start(const ext_window *window);
/* The same for what first contacts and pending requests have shown since. */
void ext_helpers_check(void);
void ext_helpers_stop(void);

#endif
