/* An origin that has rebound asks for the target's lock at once. The target still needs that lock to read its old
 * memory before it rebinds, so the origin must not get it first.
 * test: ranks=2 rows=two,hosts,no-cma,ucx */
#include "fixture.h"

enum { STEPS = 4 };

static void run(enum epoch kind)
{
    int64_t words[STEPS + 1] = {0};
    MPI_Win win;

    MPI_Win_create(words, WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int step = 0; step < STEPS; step++) {
        const int64_t value = stamp(1, step, 0);
        if (rank == 1) {
            kind == LOCK_ALL ? MPI_Win_lock_all(0, win) : MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
            MPI_Put(&value, 1, WORD, 0, 0, 1, WORD, win);
            kind == LOCK_ALL ? MPI_Win_unlock_all(win) : MPI_Win_unlock(0, win);
            tell(0, MPI_COMM_WORLD);
        } else if (rank == 0) {
            hear(1, MPI_COMM_WORLD);
            linger();
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
            CHECK_EQ(words[step], value);
            MPI_Win_unlock(0, win);
        }
        MPIX_Win_rebind(win, &words[step + 1], WORDS(1), 1);
    }
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(EXCLUSIVE);
    run(LOCK_ALL);
    return finish();
}
