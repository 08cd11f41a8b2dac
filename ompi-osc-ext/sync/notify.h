/* The calls on notification counters. The guard is held, and each returns an MPI error class. */
#ifndef EXT_SYNC_NOTIFY_H
#define EXT_SYNC_NOTIFY_H

#include "window/window.h"

int ext_get_counter_count(ext_window *window, int rank, int *count);
int ext_read_counter(ext_window *window, int counter, bool reset, MPI_Count *value);
int ext_await_counter(ext_window *window, int counter, MPI_Count threshold);
int ext_request_counter(ext_window *window, int counter, MPI_Count threshold, ompi_request_t **request);
int ext_flush_notify(ext_window *window, int rank, int counter);

#endif
