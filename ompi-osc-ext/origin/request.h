/* The MPI requests of the R forms, of the nonblocking synchronisation calls and of MPIX_Win_notify_threshold. */
#ifndef EXT_ORIGIN_REQUEST_H
#define EXT_ORIGIN_REQUEST_H

#include "window/window.h"

typedef struct ext_request {
    ompi_request_t super;
    ext_list node; /* in the list of operations, of thresholds, of deferred completions or of failures */
    bool done, freed;
    uint64_t noticed; /* for report/stall.c; 0 at first */
    /* Of an operation: */
    struct ext_link *link;
    uint8_t call; /* enum ext_call_name */
    bool notifies;
    uint64_t serial; /* for report/check/ */
    /* Of a threshold request: */
    ext_window *window;
    uint32_t counter;
    int64_t threshold;
} ext_request;

void ext_requests_open(void);
void ext_requests_close(void);

ext_request *ext_request_new(ompi_win_t *handle);
/* The same for an operation. */
ext_request *ext_request_for(struct ext_link *link, enum ext_call_name call, bool notifies);
void ext_request_complete(ext_request *request);
/* The same with an error class, which may be MPI_SUCCESS. */
void ext_request_conclude(ext_request *request, int error);
/* Whether a request that has ended that way has an error, which the core is yet to raise on the window's handle. */
bool ext_requests_owe_error(const ext_window *window);

/* Makes a request that completes when a counter of the window reaches a value, and fails if the window breaks. */
ext_request *ext_request_threshold(ext_window *window, uint32_t counter, int64_t threshold);
void ext_requests_cancel(const ext_window *window);

/* Open MPI's requests are thread-safe only under MPI_THREAD_MULTIPLE. So while this is set, as by the progress thread,
 * completions are left to the application's next ext_requests_hand_over or ext_requests_poll. */
void ext_requests_defer(bool deferring);
int ext_requests_hand_over(void);

/* Of those of operations and thresholds that are not complete: whether there is any, and a visit. */
bool ext_requests_incomplete(void);
void ext_requests_visit(void (*each)(ext_request *request, void *argument), void *argument);

bool ext_requests_waiting(void);
/* Returns the number that it completed. */
int ext_requests_poll(void);

#endif
