/* A target that is busy with something else, and enters MPI only once in a millisecond. */
#define _POSIX_C_SOURCE 200809L
#include "bench.h"

#include <time.h>

static const double absence_seconds = 1e-3;

static double clock_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void compute(double seconds)
{
    const double end = clock_seconds() + seconds;

    while (clock_seconds() < end)
        continue;
}

static void stay_away(enum target target)
{
    MPI_Request done;

    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &done);
    for (int arrived = 0; !arrived; MPI_Test(&done, &arrived, MPI_STATUS_IGNORE)) {
        if (target == COMPUTING)
            compute(absence_seconds);
        else
            nanosleep(&(struct timespec){.tv_nsec = (long)(absence_seconds * 1e9)}, NULL);
    }
} // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test has completed the request

double run_in_absence(struct trial *t, const struct bench_case *c)
{
    if (t->rank == 1) {
        stay_away(t->target);
        return 0;
    }
    /* Otherwise the first operation could find the target still in the barrier. */
    compute(absence_seconds / 2);

    const double start = clock_seconds();
    c->run(t);
    const double seconds = clock_seconds() - start;

    MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    return seconds;
}
