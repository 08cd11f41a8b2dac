/* On a shared window an exclusive lock on a peer protects loads and stores of that peer's part, so it is never lazy. */
#include "fixture.h"

enum { ROUNDS = 100 };

int main(int argc, char **argv)
{
    int64_t *counter;
    MPI_Aint size;
    int unit;

    start(&argc, &argv);
    struct window w = make_window(SHARED, WORDS(1), "");
    MPI_Win_shared_query(w.win, 0, &size, &unit, &counter);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
        int64_t value = *counter;
        sched_yield();
        *counter = value + 1;
        MPI_Win_unlock(0, w.win);
    }
    MPI_Barrier(w.comm);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w.win);
    CHECK_EQ(*counter, ROUNDS * w.size);
    MPI_Win_unlock(0, w.win);
    drop_window(&w);
    return finish();
}
