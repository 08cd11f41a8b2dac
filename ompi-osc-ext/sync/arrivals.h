/* The call that takes a window's arrivals. The guard is held, and it returns an MPI error class. */
#ifndef EXT_SYNC_ARRIVALS_H
#define EXT_SYNC_ARRIVALS_H

#include "window/window.h"

/* Laid out like MPIX_Arrival. */
typedef struct {
    int source, idx;
    MPI_Aint disp;
    MPI_Count bytes;
} ext_arrival;

/* Waits up to `timeout` seconds for one, or for ever if that is negative. */
int ext_next_arrival(ext_window *window, double timeout, bool *found, ext_arrival *arrival);

#endif
