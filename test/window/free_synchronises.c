/* Without no_locks, a target that calls MPI_Win_free at once stays in it until late origins have finished.
 * test: ranks=2 */
#include "fixture.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        if (w.rank != 0) {
            linger();
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
            CHECK_EQ(fetch_op(&w, MPI_BOR, 1 << w.rank, 0, 0) & (1 << w.rank), 0);
            CHECK(fetch_op(&w, MPI_NO_OP, 0, 0, 0) & (1 << w.rank));
            MPI_Win_unlock(0, w.win);
        }
        MPI_Win_free(&w.win);
        if (w.rank == 0 && (flavor == CREATED || flavor == DYNAMIC))
            CHECK_EQ(w.words[0], (1 << w.size) - 2);
        drop_window(&w);
    }
    return finish();
}
