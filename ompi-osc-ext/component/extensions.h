/* What the component offers the MPIX_ library, which finds it in Open MPI's list of osc components. The functions take
 * valid handles of ext, and return an MPI error class. */
#ifndef EXT_COMPONENT_EXTENSIONS_H
#define EXT_COMPONENT_EXTENSIONS_H

#include "origin/call.h"
#include "sync/arrivals.h"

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
    int (*next_arrival)(ompi_win_t *handle, double timeout, bool *found, ext_arrival *arrival);
    int (*ifence)(ompi_win_t *handle, int assertion, ompi_request_t **request);
    int (*icomplete)(ompi_win_t *handle, ompi_request_t **request);
    int (*iwait)(ompi_win_t *handle, ompi_request_t **request);
    int (*ilock)(ompi_win_t *handle, bool exclusive, int rank, int assertion, ompi_request_t **request);
    int (*iunlock)(ompi_win_t *handle, int rank, ompi_request_t **request);
    int (*iflush)(ompi_win_t *handle, int rank, ompi_request_t **request);
    int (*iflush_all)(ompi_win_t *handle, ompi_request_t **request);
} ext_extensions;

typedef struct {
    ompi_osc_base_component_t super;
    const ext_extensions *extensions;
} ext_component;

#endif
