/* An origin holds a lock from before its rebind, and its next operation waits for the target's rebind. If the target
 * asks for a conflicting lock first, neither could go on: one of them gets an error instead, whichever comes first. If
 * the target's lock doesn't conflict, there is no cycle and no error.
 * test: rows=two,hosts,no-cma,ucx launch=2 */
#include "fixture.h"

enum { ORIGIN, TARGET };
enum held { SHARED_LOCK, EXCLUSIVE_LOCK, ALL_LOCKS, WAYS };

static void run(enum held held, int targets_type, bool origin_first)
{
    const bool conflict = held == EXCLUSIVE_LOCK || targets_type == MPI_LOCK_EXCLUSIVE;
    struct window w = make_window(CREATED, WORDS(2), "");
    const int64_t word = stamp(ORIGIN, held, 0);

    record_errors(w.win);
    if (rank == ORIGIN) {
        if (held == ALL_LOCKS)
            MPI_Win_lock_all(0, w.win);
        else
            MPI_Win_lock(held == SHARED_LOCK ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, TARGET, 0, w.win);
        fetch_op(&w, MPI_NO_OP, 0, TARGET, 0);
        MPIX_Win_rebind(w.win, &w.words[1], WORDS(1), 1);
        tell(TARGET, w.comm);
        if (!origin_first)
            linger();
        put_words(&w, &word, 1, TARGET, 0);
        held == ALL_LOCKS ? MPI_Win_unlock_all(w.win) : MPI_Win_unlock(TARGET, w.win);
    } else {
        hear(ORIGIN, w.comm);
        if (origin_first)
            linger();
        if (MPI_Win_lock(targets_type, TARGET, 0, w.win) == MPI_SUCCESS)
            MPI_Win_unlock(TARGET, w.win);
        MPIX_Win_rebind(w.win, &w.words[1], WORDS(1), 1);
    }
    int errors = errors_seen;
    CHECK(!errors_seen || error_class == MPI_ERR_RMA_SYNC || error_class == MPI_ERR_WIN);
    errors_seen = 0;
    MPI_Allreduce(MPI_IN_PLACE, &errors, 1, MPI_INT, MPI_SUM, w.comm);
    CHECK_EQ(errors > 0, conflict);
    CHECK_EQ(MPI_Win_free(&w.win), MPI_SUCCESS);
    CHECK_EQ(w.words[0], 0);
    if (rank == TARGET && !conflict)
        CHECK_EQ(w.words[1], word);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum held held = SHARED_LOCK; held < WAYS; held++)
        for (int origin_first = 0; origin_first < 2; origin_first++) {
            run(held, MPI_LOCK_SHARED, origin_first);
            run(held, MPI_LOCK_EXCLUSIVE, origin_first);
        }
    return finish();
}
