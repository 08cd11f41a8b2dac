/* A combined handle: puts go to three windows, and one fence completes them all. */
#include <mpix_osc_ext.h>
#include <stdio.h>

enum { FIELDS = 3 };

int main(int argc, char **argv)
{
    int rank, ranks, values[FIELDS], *fields[FIELDS], wrong = 0;
    MPI_Win wins[FIELDS], all;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int f = 0; f < FIELDS; f++)
        MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &fields[f], &wins[f]);
    MPIX_Win_combine(FIELDS, wins, MPI_COMM_WORLD, &all);

    const int next = (rank + 1) % ranks;
    const double start = MPI_Wtime();
    MPI_Win_fence(0, all);
    for (int f = 0; f < FIELDS; f++) {
        values[f] = 100 * (f + 1) + next;
        MPI_Put(&values[f], 1, MPI_INT, next, 0, 1, MPI_INT, wins[f]);
    }
    MPI_Win_fence(0, all);
    printf("rank %d got %d %d %d in %.1f us\n", rank, *fields[0], *fields[1], *fields[2], (MPI_Wtime() - start) * 1e6);

    MPI_Win_free(&all); /* leaves the members alone */
    for (int f = 0; f < FIELDS; f++) {
        wrong |= *fields[f] != 100 * (f + 1) + rank;
        MPI_Win_free(&wins[f]);
    }
    MPI_Finalize();
    return wrong;
}
