/* Each kind of epoch works as the very first thing after creation, while one rank or another lags behind,
 * and the target may go straight on to free.
 * test: ranks=2 */
#include "fixture.h"

static void run(enum flavor flavor, enum epoch kind, int laggard)
{
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    int64_t value = stamp(w.rank, 0, 0), got = 0;

    if (w.rank == laggard % w.size)
        linger();
    if (kind < LOCK_ALL) {
        create_planned(&w, WORDS(1), "alloc_shared_noncontig=true");
        begin_epoch(&w, kind);
        put_words(&w, &value, 1, w.right, 0);
        end_epoch(&w, kind);
        CHECK_FILLED(w.words, 1, w.left, 0);
        drop_window(&w);
        return;
    }

    /* The target must not store here, so what the origin wrote is read back. */
    MPI_Info info = info_from("alloc_shared_noncontig=true");
    if (flavor == CREATED)
        create_planned(&w, WORDS(1), "");
    else
        (flavor == SHARED ? MPI_Win_allocate_shared : MPI_Win_allocate)(WORDS(1), 1, info, w.comm, &w.bytes, &w.win);
    MPI_Info_free(&info);
    if (kind == LOCK_ALL)
        MPI_Win_lock_all(0, w.win);
    else
        MPI_Win_lock(kind == EXCLUSIVE ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, w.right, 0, w.win);
    put_words(&w, &value, 1, w.right, 0);
    MPI_Win_flush(w.right, w.win);
    get_words(&w, &got, 1, w.right, 0);
    if (kind == LOCK_ALL)
        MPI_Win_unlock_all(w.win);
    else
        MPI_Win_unlock(w.right, w.win);
    CHECK_EQ(got, value);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
        for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
            for (int laggard = 0; laggard < 2 && flavor != DYNAMIC; laggard++)
                run(flavor, kind, laggard);
    return finish();
}
