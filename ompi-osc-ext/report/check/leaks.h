/* Windows, epochs and requests that are left open at MPI_Finalize. */
#ifndef EXT_REPORT_CHECK_LEAKS_H
#define EXT_REPORT_CHECK_LEAKS_H

#include "origin/request.h"
#include "report/check/findings.h"

/* An epoch of a window is one of these, or the rank that it locks. */
enum { EXT_ACCESS_EPOCH = -1, EXT_EXPOSURE_EPOCH = -2 };

void ext_leaks_open(void);
/* Reports the requests. */
void ext_leaks_close(void);

/* With no call, the epoch is closed. A fence epoch is opened by its first operation. */
void ext_leaks_epoch(const ext_window *window, int epoch, ext_party opener);

/* A request has been made, or is now known better; and it has been waited for or freed. */
void ext_leaks_request(const ext_request *request, ext_party maker);
void ext_leaks_request_freed(const ext_request *request);

/* Reports the window and its epochs, if it is MPI_Finalize that ends it. */
void ext_leaks_end_window(const ext_window *window);

#endif
