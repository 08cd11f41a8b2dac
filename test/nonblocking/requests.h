/* What the tests of the nonblocking calls share. */
#ifndef NONBLOCKING_REQUESTS_H
#define NONBLOCKING_REQUESTS_H

#include "fixture.h"

/* clang's checker knows no MPIX_ call, and takes each wait here for one without a request. */
/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
static inline int await(MPI_Request *request)
{
    const int error = MPI_Wait(request, MPI_STATUS_IGNORE);
    CHECK(*request == MPI_REQUEST_NULL);
    return error;
}

static inline void await_all(int count, MPI_Request *requests)
{
    for (int left_over = count, index; left_over > 0; left_over--) {
        MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
        CHECK(index != MPI_UNDEFINED);
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static inline bool is_complete(MPI_Request request)
{
    int done;
    MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    return done;
}

/* Gives the request the chance to complete too early. */
#define CHECK_PENDING(request) (linger(), CHECK(!is_complete(request)))

/* The lock is held when this returns. */
static inline void hold_lock(const struct window *w, int target)
{
    MPI_Request request;
    MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, target, 0, w->win, &request);
    await(&request);
}

#endif
