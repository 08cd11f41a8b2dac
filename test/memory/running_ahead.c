/* A rank that makes and frees windows with no_locks while its neighbour has yet to make them holds a bounded amount of
 * memory. The neighbour then finds a window's own contents, or no memory; in a shared window, always the contents.
 * test: paths rows=two */
#include "memory.h"

static void run(enum flavor flavor, MPI_Aint size, int windows)
{
    const long heap_kib = usage_now().heap_kib;

    /* A shared window may wait for the neighbour. */
    if (rank == 1 && flavor == SHARED)
        usleep(200000);
    else if (rank == 1)
        hear(0, MPI_COMM_WORLD);
    for (int i = 0; i < windows; i++) {
        MPI_Win win;
        int64_t *words = allocate(flavor, size, "no_locks=true;alloc_shared_noncontig=true", MPI_COMM_WORLD, &win);
        MPI_Aint found;
        int unit;

        if (rank == 0) {
            memset(words, 1, size);
            words[0] = i;
            if (flavor == SHARED)
                tell(1, MPI_COMM_WORLD);
        } else {
            if (flavor == SHARED)
                hear(0, MPI_COMM_WORLD);
            MPI_Win_shared_query(win, 0, &found, &unit, &words);
            CHECK(found == size || (found == 0 && flavor == ALLOCATED));
            CHECK(!found || words[0] == i);
        }
        MPI_Win_free(&win);
        if (i % (windows / 20) == 0)
            CHECK_BELOW(segment_bytes(), KEPT + 2 * size);
    }
    CHECK_BELOW(usage_now().heap_kib - heap_kib, 4096);
    if (rank == 0 && flavor != SHARED)
        tell(1, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(ALLOCATED, 10 * MIB, 20); /* the neighbour can't even be looked up yet */
    run(ALLOCATED, MIB, 100);
    run(ALLOCATED, WORDS(1), 100000);
    run(SHARED, 10 * MIB, 20);
    return finish();
}
