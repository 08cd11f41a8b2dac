/* What the component offers the MPIX_ library, which finds it in Open MPI's list of osc components. The functions take
 * valid handles of ext, and return an MPI error class. */
#ifndef EXT_COMPONENT_EXTENSIONS_H
#define EXT_COMPONENT_EXTENSIONS_H

#include "origin/call.h"

typedef struct {
    const char *release;                   /* the library's must be the same; stays first */
    ompi_osc_base_module_free_fn_t marker; /* the osc_free of ext's windows */
    int (*notified_call)(ompi_win_t *handle, const ext_call *call);
    int (*set_counter_count)(ompi_win_t *handle, int count);
    int (*get_counter_count)(ompi_win_t *handle, int rank, int *count);
    int (*read_counter)(ompi_win_t *handle, int counter, bool reset, MPI_Count *value);
    int (*await_counter)(ompi_win_t *handle, int counter, MPI_Count threshold);
    int (*request_counter)(ompi_win_t *handle, int counter, MPI_Count threshold, ompi_request_t **request);
    int (*flush_notify)(ompi_win_t *handle, int rank, int counter);
    int (*rebind)(ompi_win_t *handle, void *base, MPI_Aint size, int disp_unit);
    /* With `error` set, only uses up the handle's id, as the other ranks do. Skips MPI_WIN_NULL. */
    int (*combine)(int error, int count, ompi_win_t *const handles[], ompi_communicator_t *comm, ompi_win_t **combined);
} ext_extensions;

typedef struct {
    ompi_osc_base_component_t super;
    const ext_extensions *extensions;
} ext_component;

#endif
