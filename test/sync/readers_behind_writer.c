/* A writer that waits for one reader does not shut out another. The first reader keeps its lock until the second has
 * been through more epochs than it could ever finish if its wait grew with each. The writer then gets its turn.
 * test: rows=four,hosts,ucx launch=3 timeout=120 */
#include "fixture.h"

enum { HOLDER, WRITER, READER, EPOCH_COUNT = 24 };

static void run(enum flavor flavor, int target, bool lock_all)
{
    struct window w = make_window(flavor, WORDS(1), "");

    if (rank == HOLDER) {
        MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w.win);
        CHECK_EQ(fetch_op(&w, MPI_NO_OP, 0, target, 0), 0);
        tell(WRITER, w.comm);
        hear(READER, w.comm);
        MPI_Win_unlock(target, w.win);
    } else if (rank == WRITER) {
        hear(HOLDER, w.comm);
        tell(READER, w.comm);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w.win);
        CHECK_EQ(fetch_op(&w, MPI_REPLACE, -1, target, 0), EPOCH_COUNT);
        MPI_Win_unlock(target, w.win);
    } else {
        hear(WRITER, w.comm);
        linger();
        for (int i = 0; i < EPOCH_COUNT; i++) {
            lock_all ? MPI_Win_lock_all(0, w.win) : MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w.win);
            CHECK_EQ(fetch_op(&w, MPI_SUM, 1, target, 0), i);
            lock_all ? MPI_Win_unlock_all(w.win) : MPI_Win_unlock(target, w.win);
        }
        tell(HOLDER, w.comm);
    }
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(ALLOCATED, HOLDER, false);
    run(CREATED, WRITER, true);
    return finish();
}
