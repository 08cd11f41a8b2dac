/* Rebinding: one window serves a different buffer in each step. */
#include <mpix_osc_ext.h>
#include <stdio.h>

enum { STEPS = 3 };

int main(int argc, char **argv)
{
    int rank, ranks, buffers[STEPS] = {0}, wrong = 0;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);

    const int next = (rank + 1) % ranks;
    const double start = MPI_Wtime();
    for (int step = 0; step < STEPS; step++) {
        const int value = 100 * (step + 1) + next;

        MPIX_Win_rebind(win, &buffers[step], sizeof(int), sizeof(int)); /* waits for nobody */
        MPI_Put(&value, 1, MPI_INT, next, 0, 1, MPI_INT, win);          /* lands in the target's buffer of this step */
        MPI_Win_fence(0, win);
        wrong |= buffers[step] != 100 * (step + 1) + rank;
    }
    printf("rank %d got %d %d %d in %.1f us\n", rank, buffers[0], buffers[1], buffers[2], (MPI_Wtime() - start) * 1e6);

    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
