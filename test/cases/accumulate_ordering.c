/* Overlapping accumulate calls from one origin take effect in program order with no flush between them,
 * even when a large one is followed by a single-element one or the reverse. */
#include "check.h"

enum { ROUNDS = 10, COUNT = 20000, LAST = COUNT - 1 };

static void run_with_lock(int lock_type, MPI_Win win)
{
    static int64_t written[ROUNDS][COUNT], read_back[ROUNDS][COUNT];
    int64_t single[ROUNDS], peeked[ROUNDS], swapped[ROUNDS];

    MPI_Win_lock(lock_type, right, 0, win);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++)
            written[round][i] = (round + 1) * COUNT + i;
        single[round] = -round - 1;
        memset(read_back[round], 0, sizeof read_back[round]);

        MPI_Accumulate(written[round], COUNT, MPI_INT64_T, right, 0, COUNT, MPI_INT64_T, MPI_REPLACE, win);
        MPI_Fetch_and_op(NULL, &peeked[round], MPI_INT64_T, right, LAST, MPI_NO_OP, win);
        MPI_Accumulate(&single[round], 1, MPI_INT64_T, right, LAST, 1, MPI_INT64_T, MPI_REPLACE, win);
        MPI_Get_accumulate(NULL, 0, MPI_INT64_T, read_back[round], COUNT, MPI_INT64_T, right, 0, COUNT, MPI_INT64_T,
                           MPI_NO_OP, win);
        MPI_Fetch_and_op(&written[round][0], &swapped[round], MPI_INT64_T, right, LAST, MPI_REPLACE, win);
    }
    MPI_Win_unlock(right, win);

    for (int round = 0; round < ROUNDS; round++) {
        CHECK_EQ(peeked[round], written[round][LAST]);
        for (int i = 0; i < COUNT; i++)
            CHECK_EQ(read_back[round][i], i == LAST ? single[round] : written[round][i]);
        CHECK_EQ(swapped[round], single[round]);
    }
}

static void run(enum flavor flavor)
{
    MPI_Win win;
    void *memory = open_window(flavor, COUNT * sizeof(int64_t), sizeof(int64_t), &win);

    run_with_lock(MPI_LOCK_SHARED, win);
    run_with_lock(MPI_LOCK_EXCLUSIVE, win);
    close_window(flavor, memory, &win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(CREATED);
    run(ALLOCATED);
    return finish();
}
