/* A counter that is loaded and stored under an exclusive lock, or fetched and put under it, loses no increment. */
#include "separate.h"

enum { ROUNDS = 40 };

static void run(bool noncontig)
{
    struct window w = make_separate(SHARED, WORDS(1), noncontig);
    int owner = w.size - 1;
    int64_t *counter = part_of(&w, owner), value;

    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, w.win);
        if (round % 4) {
            ++*counter;
        } else {
            value = fetch_op(&w, MPI_NO_OP, 0, owner, 0) + 1;
            put_words(&w, &value, 1, owner, 0);
        }
        MPI_Win_unlock(owner, w.win);
        sched_yield();
    }
    MPI_Barrier(w.comm);
    MPI_Win_lock(MPI_LOCK_SHARED, owner, 0, w.win);
    CHECK_EQ(*counter, ROUNDS * w.size);
    MPI_Win_unlock(owner, w.win);
    drop_window(&w);
}

/* A rank without memory has no private copy until it asks for rank 0's part. Its next lock must refresh that. */
static void first_copy_after_locks(void)
{
    struct window w = plan_window(SHARED, MPI_COMM_WORLD);
    int64_t *counter = NULL;
    MPI_Aint size;
    int unit;

    create_planned(&w, w.rank == 0 ? WORDS(1) : 0, "osc_ext_memory_model=separate;alloc_shared_noncontig=true");
    MPI_Barrier(w.comm);
    for (int round = 0; round < 2 && w.rank == 1; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
        CHECK_EQ(fetch_op(&w, MPI_NO_OP, 0, 0, 0), 0);
        MPI_Win_unlock(0, w.win);
    }
    MPI_Win_shared_query(w.win, 0, &size, &unit, &counter);
    for (int turn = 0; turn < w.size; turn++) {
        MPI_Barrier(w.comm);
        if (turn != w.rank)
            continue;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
        CHECK_EQ(*counter, turn);
        ++*counter;
        MPI_Win_unlock(0, w.win);
    }
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(false);
    run(true);
    first_copy_after_locks();
    return finish();
}
