/* A process with a progress thread and nothing to serve uses under 1% of a core. The time that a lock, an accumulate
 * and an unlock take to a target that sleeps is printed, not checked.
 * test: rows=no-cma,hosts launch=2 mca=osc_ext_progress_thread=1 */
#include "fixture.h"
#include <time.h>

enum { SAMPLES = 21 };

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_epochs(const struct window *w)
{
    const int64_t one = 1;
    double taken[SAMPLES];

    for (int i = 0; i < SAMPLES; i++) {
        usleep(17000);
        taken[i] = -MPI_Wtime();
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        MPI_Accumulate(&one, 1, WORD, 0, at(w, 0, 0), 1, WORD, MPI_SUM, w->win);
        MPI_Win_unlock(0, w->win);
        taken[i] += MPI_Wtime();
    }
    qsort(taken, SAMPLES, sizeof(double), ascending);
    printf("to a sleeping target: median %.3f ms, longest %.3f ms\n", 1e3 * taken[SAMPLES / 2],
           1e3 * taken[SAMPLES - 1]);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(CREATED, WORDS(1), "");
    check_usable(&w);

    const double began = seconds(CLOCK_MONOTONIC), used = seconds(CLOCK_PROCESS_CPUTIME_ID);
    sleep(2);
    const double share = (seconds(CLOCK_PROCESS_CPUTIME_ID) - used) / (seconds(CLOCK_MONOTONIC) - began);
    printf("rank %d idles at %.3f%% of a core\n", rank, 100 * share);
    CHECK(share < 0.01);

    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        sleep(1);
    else
        time_epochs(&w);
    MPI_Barrier(MPI_COMM_WORLD);
    sync_own_memory(&w);
    CHECK_EQ(w.words[0], rank == 0 ? SAMPLES : 0);
    drop_window(&w);
    return finish();
}
