/* A ring of ranks that pass a value on, with a mistake to choose for docs/diagnosis.md: hang, race or slow. */
#include <mpix_osc_ext.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 4, WORK_US = 20000 };

int main(int argc, char **argv)
{
    const char *mistake = argc > 1 ? argv[1] : "";
    int rank, ranks, *halo, wrong = 0;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int right = (rank + 1) % ranks, left = (rank + ranks - 1) % ranks;
    const int steps = rank == 2 && !strcmp(mistake, "hang") ? 0 : STEPS;
    const int work_us = rank == 1 && !strcmp(mistake, "slow") ? 5 * WORK_US : WORK_US;

    MPI_Win_allocate(STEPS * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &halo, &win);
    MPI_Win_set_name(win, "halo");
    MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);
    for (int step = 0; step < steps; step++) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
        usleep(work_us);
        MPIX_Put_notify(&rank, 1, MPI_INT, right, step, 1, MPI_INT, 0, win);
        if (rank == 2 && !strcmp(mistake, "race"))
            MPI_Put(&rank, 1, MPI_INT, 1, step, 1, MPI_INT, win);
        MPIX_Win_wait_notify(win, 0, step + 1);
        wrong += halo[step] != left;
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (wrong)
        printf("rank %d got %d wrong values\n", rank, wrong);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong != 0;
}
