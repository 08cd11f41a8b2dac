/* 100,000 windows are alive at once, each with its own data, and need no descriptors and few mappings.
 * test: rows=two,hosts launch=2 timeout=240 */
#include "usage.h"

enum { WINDOWS = 100000 };

int main(int argc, char **argv)
{
    static MPI_Win wins[WINDOWS];
    static int64_t own[WINDOWS], *memory[WINDOWS], values[WINDOWS];

    start(&argc, &argv);
    cycle(CREATED, MPI_COMM_WORLD, MPI_INFO_NULL, true, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    const struct usage before = usage_now();
    fill(values, WINDOWS, rank, 0);
    for (int i = 0; i < WINDOWS; i++) {
        memory[i] = &own[i];
        if (i % 2)
            MPI_Win_create(&own[i], WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &wins[i]);
        else
            MPI_Win_allocate(WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory[i], &wins[i]);
    }
    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_lock(MPI_LOCK_SHARED, right, 0, wins[i]);
        MPI_Put(&values[i], 1, WORD, right, 0, 1, WORD, wins[i]);
        MPI_Win_unlock(right, wins[i]);
    }
    const struct usage now = usage_now();
    printf("rank %d holds %ld MiB and %ld mappings more\n", rank, (now.peak_kib - before.peak_kib) / 1024,
           now.mappings - before.mappings);
    CHECK_EQ(now.descriptors, before.descriptors);
    CHECK_BELOW(now.mappings - before.mappings, WINDOWS / 100);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, wins[i]);
        CHECK_EQ(*memory[i], stamp(left, 0, i));
        MPI_Win_unlock(rank, wins[i]);
        MPI_Win_free(&wins[i]);
    }
    return finish();
}
