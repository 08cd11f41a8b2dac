/* What the progress thread costs a rank that has nothing to serve, and how much of a large transfer it moves while the
 * origin computes. Two ranks; prints `LABEL: NUMBER UNIT` for each figure. */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WORDS = (4 << 20) / sizeof(uint64_t), SAMPLES = 11, LOOP_STEPS = 20000000 };

static int rank;
static MPI_Win win;
static uint64_t memory[WORDS], buffer[WORDS];

static double seconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

static double median(double samples[SAMPLES])
{
    qsort(samples, SAMPLES, sizeof *samples, ascending);
    return samples[SAMPLES / 2];
}

/* A fixed amount of work, so that it takes longer if another thread uses the core. */
static double compute(long steps)
{
    static volatile uint64_t state = 1;
    const double start = seconds(CLOCK_MONOTONIC);
    uint64_t x = state;

    for (long i = 0; i < steps; i++)
        x = (x ^ x >> 29) * 6364136223846793005U;
    state = x;
    return seconds(CLOCK_MONOTONIC) - start;
}

static double idle_share(void)
{
    const double start = seconds(CLOCK_MONOTONIC), used = seconds(CLOCK_PROCESS_CPUTIME_ID);

    nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
    return (seconds(CLOCK_PROCESS_CPUTIME_ID) - used) / (seconds(CLOCK_MONOTONIC) - start);
}

static double loop_seconds(void)
{
    double samples[SAMPLES];

    for (int i = 0; i < SAMPLES; i++)
        samples[i] = compute(LOOP_STEPS);
    return median(samples);
}

struct transfer {
    double in_mpi, in_all; /* seconds at the origin, without and with its computation */
};

/* Rank 0 starts a transfer, computes for `steps`, and completes it. Rank 1 waits in a barrier. */
static struct transfer transfer(bool put, long steps)
{
    static uint64_t round;
    uint64_t *data = rank == 0 ? buffer : memory;
    const bool sends = put == (rank == 0);
    struct transfer took = {0};

    round++;
    for (size_t i = 0; sends && i < WORDS; i++)
        data[i] = round << 32 | i;
    MPI_Win_sync(win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        const double start = seconds(CLOCK_MONOTONIC);
        MPI_Request request;

        if (put)
            MPI_Rput(buffer, WORDS, MPI_UINT64_T, 1, 0, WORDS, MPI_UINT64_T, win, &request);
        else
            MPI_Rget(buffer, WORDS, MPI_UINT64_T, 1, 0, WORDS, MPI_UINT64_T, win, &request);
        const double computing = compute(steps);
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it knows no MPI_Rput
        MPI_Win_flush(1, win);
        took.in_all = seconds(CLOCK_MONOTONIC) - start;
        took.in_mpi = took.in_all - computing;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(win);
    for (size_t i = 0; !sends && i < WORDS; i++)
        if (data[i] != (round << 32 | i)) {
            fputs("background: wrong data\n", stderr);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    return took;
}

/* The computation lasts three times as long as the transfer alone. A transfer that moves behind it can still slow it
 * down, by taking the core, so the time that is saved in all is a figure of its own. */
static void overlap(const char *name, bool put, double step_seconds)
{
    double alone[SAMPLES], in_mpi[SAMPLES], extra[SAMPLES];

    for (int i = 0; i < SAMPLES; i++)
        alone[i] = transfer(put, 0).in_all;
    const double whole = median(alone);
    const long steps = (long)(3 * whole / step_seconds);
    for (int i = 0; i < SAMPLES; i++) {
        const double undisturbed = compute(steps);
        const struct transfer took = transfer(put, steps);

        in_mpi[i] = took.in_mpi;
        extra[i] = took.in_all - undisturbed;
    }
    if (rank == 0) {
        printf("%s_behind: %.6g percent\n", name, 100 * (1 - median(in_mpi) / whole));
        printf("%s_saved: %.6g percent\n", name, 100 * (1 - median(extra) / whole));
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    transfer(true, 0); /* makes the connections */

    const double idle = idle_share(), loop = loop_seconds();
    if (rank == 0)
        printf("idle: %.6g percent\nloop: %.6g us\n", 100 * idle, 1e6 * loop);
    overlap("rput", true, loop / LOOP_STEPS);
    overlap("rget", false, loop / LOOP_STEPS);

    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
