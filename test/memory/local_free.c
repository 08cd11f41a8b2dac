/* The memory of a window with no_locks stays while a neighbour has the window open, and goes back when the last rank
 * frees it, though its owner makes no further window. For a large one the owner need not even call MPI.
 * test: paths rows=two,four */
#include "memory.h"

enum { WINDOWS = 8, PATIENCE = 5000 };

static void run(enum flavor flavor, const char *hints, MPI_Aint size, bool calls_mpi)
{
    MPI_Win wins[WINDOWS];

    in_case = hints;
    for (int i = 0; i < WINDOWS; i++)
        memset(allocate(flavor, rank == 0 ? size : 1, hints, MPI_COMM_WORLD, &wins[i]), 1, rank == 0 ? size : 1);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank > 0)
        hear(rank - 1, MPI_COMM_WORLD);
    for (int i = 0; i < WINDOWS; i++) {
        MPI_Aint found;
        int unit;
        char *theirs;
        MPI_Win_shared_query(wins[i], 0, &found, &unit, &theirs);
        CHECK_EQ(found, size);
        CHECK_EQ(theirs[size - 1], 1);
        MPI_Win_free(&wins[i]);
    }
    if (rank == 0)
        CHECK(segment_bytes() >= WINDOWS * size);
    if (rank + 1 < nranks)
        tell(rank + 1, MPI_COMM_WORLD);
    for (int turn = 0; rank == 0 && turn < PATIENCE && segment_bytes() >= KEPT; turn++)
        calls_mpi ? linger() : (void)usleep(5000);
    CHECK_BELOW(segment_bytes(), KEPT);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    /* All ranks get to know each other. */
    struct window first = make_window(SHARED, WORDS(1), "");
    for (int target = 0; target < nranks; target++)
        get_word(first.win, target, 0);
    drop_window(&first);
    for (int large = 0; large < 2; large++) {
        const MPI_Aint size = large ? 12 * MIB : 3 * MIB;
        run(ALLOCATED, "no_locks=true", size, !large);
        run(SHARED, "no_locks=true", size, !large);
        run(SHARED, "no_locks=true;alloc_shared_noncontig=true", size, !large);
    }
    return finish();
}
