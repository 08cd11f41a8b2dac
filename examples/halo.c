/* Heat spreads along a ring of cells that is split over the ranks. Like a library that does not own its caller's
 * memory, the halo exchange makes a window in each step. Plain MPI: it runs on any one-sided component.
 *
 *   mpirun -n 2 --mca osc ext halo [STEPS]
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 128, DEFAULT_STEPS = 2000 };

/* Cells 1 to `count`, between two halo cells, hold a sawtooth that starts at the ring's cell `first`. */
static double *new_cells(int first, int count)
{
    double *cells = calloc((size_t)count + 2, sizeof *cells);

    if (cells == NULL)
        abort();
    for (int i = 0; i < count; i++)
        cells[i + 1] = (first + i) % 200;
    return cells;
}

static void diffuse(double *cells, int count)
{
    double before = cells[0];

    for (int i = 1; i <= count; i++) {
        const double old = cells[i];

        cells[i] = (before + 2 * old + cells[i + 1]) / 4;
        before = old;
    }
}

static void exchange_halos(double *cells, int left, int right)
{
    MPI_Win win;

    MPI_Win_create(cells, (CELLS + 2) * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Put(&cells[1], 1, MPI_DOUBLE, left, CELLS + 1, 1, MPI_DOUBLE, win);
    MPI_Put(&cells[CELLS], 1, MPI_DOUBLE, right, 0, 1, MPI_DOUBLE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Win_free(&win);
}

/* Solves the whole ring without MPI, and counts this rank's cells that differ from it. */
static int count_wrong(const double *cells, int rank, int ranks, long steps)
{
    const int count = ranks * CELLS;
    double *ring = new_cells(0, count);
    int wrong = 0;

    for (long step = 0; step < steps; step++) {
        ring[0] = ring[count];
        ring[count + 1] = ring[1];
        diffuse(ring, count);
    }
    for (int i = 1; i <= CELLS; i++)
        wrong += cells[i] != ring[rank * CELLS + i];
    free(ring);
    return wrong;
}

int main(int argc, char **argv)
{
    const long steps = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_STEPS;
    int rank, ranks;

    if (steps < 1) {
        fputs("usage: halo [STEPS]\n", stderr);
        return 2;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
    double *cells = new_cells(rank * CELLS, CELLS);

    exchange_halos(cells, left, right); /* the first window also connects the ranks, which is not timed */
    const double start = MPI_Wtime();
    for (long step = 0; step < steps; step++) {
        exchange_halos(cells, left, right);
        diffuse(cells, CELLS);
    }
    const double seconds = MPI_Wtime() - start;

    int wrong = count_wrong(cells, rank, ranks, steps);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("first cell %.9f after %ld steps (%s), %.2f us per step\n", cells[1], steps, wrong ? "WRONG" : "correct",
               seconds / (double)steps * 1e6);
    free(cells);
    MPI_Finalize();
    return wrong != 0;
}
