/* Ranks that lock their targets in one order don't deadlock, although a lock call may return before its grant: the
 * reader must not hold the second lock while it waits for the first, which the writer has.
 * test: ranks=4 */
#include "fixture.h"

enum { FIRST, SECOND, WRITER, READER };

static void write_both(const struct window *w)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, FIRST, 0, w->win);
    fetch_op(w, MPI_SUM, 1, FIRST, 0);
    tell(READER, w->comm);
    hear(READER, w->comm);
    linger();
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, SECOND, 0, w->win);
    fetch_op(w, MPI_SUM, 1, SECOND, 0);
    MPI_Win_unlock(SECOND, w->win);
    MPI_Win_unlock(FIRST, w->win);
}

static void read_both(const struct window *w, int second_lock, int writes)
{
    hear(WRITER, w->comm);
    tell(WRITER, w->comm);
    MPI_Win_lock(MPI_LOCK_SHARED, FIRST, 0, w->win);
    MPI_Win_lock(second_lock, SECOND, 0, w->win);
    CHECK_EQ(fetch_op(w, MPI_NO_OP, 0, SECOND, 0), writes);
    CHECK_EQ(fetch_op(w, MPI_NO_OP, 0, FIRST, 0), writes);
    MPI_Win_unlock(FIRST, w->win);
    MPI_Win_unlock(SECOND, w->win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        for (int round = 0; round < 4; round++) {
            if (rank == WRITER)
                write_both(&w);
            if (rank == READER)
                read_both(&w, round % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, round + 1);
            MPI_Barrier(w.comm);
        }
        drop_window(&w);
    }
    return finish();
}
