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

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(false);
    run(true);
    return finish();
}
