#include "sync/arrivals.h"

#include "base/report.h"

int ext_next_arrival(ext_window *window, double timeout, bool *found, ext_arrival *arrival)
{
    (void)window;
    (void)timeout;
    (void)arrival;
    *found = false;
    return EXT_ERROR(MPI_ERR_UNSUPPORTED_OPERATION,
                     "MPIX_Win_next_arrival: the window was not created with osc_ext_arrivals=true");
}
