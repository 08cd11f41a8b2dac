/* Writers that take a lock again and again let another in within a bounded number of their turns, be that the target
 * itself or another rank.
 * test: rows=four,hosts,ucx launch=4 timeout=120 */
#include "fixture.h"

enum { TARGET, HOLD_US = 5000, MOST_TURNS = 400, EARLY_TURNS = 5 };

static void write_until_written(const struct window *w, int latecomer)
{
    for (int turns = 0, written = 0; !written; turns++) {
        CHECK(turns < MOST_TURNS);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, w->win);
        written = fetch_op(w, MPI_NO_OP, 0, TARGET, 0) != 0;
        usleep(HOLD_US);
        MPI_Win_unlock(TARGET, w->win);
        if (turns == EARLY_TURNS)
            tell(latecomer, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (int latecomer = 0; latecomer < 2; latecomer++) {
        struct window w = make_window(ALLOCATED, WORDS(1), "");

        check_ring(&w, LOCK_ALL);
        MPI_Barrier(w.comm); /* until then the target's word may still hold the ring's value */
        if (rank == latecomer) {
            for (int i = 2; i < nranks; i++)
                hear(i, MPI_COMM_WORLD);
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, w.win);
            CHECK_EQ(fetch_op(&w, MPI_REPLACE, 1, TARGET, 0), 0);
            MPI_Win_unlock(TARGET, w.win);
        } else if (rank >= 2) {
            write_until_written(&w, latecomer);
        }
        drop_window(&w);
    }
    return finish();
}
