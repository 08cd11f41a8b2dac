/* A shared window with no_locks accepts MPI_Win_lock and MPI_Win_lock_all with MPI_MODE_NOCHECK, which take no lock.
 * Programs open such epochs in order to call MPI_Win_sync. Other locks, and other flavours, are refused.
 * test: rows=one,two,hosts,ucx */
#include "fixture.h"

enum way { ALL, SHARED_LOCK, EXCLUSIVE_LOCK, WAYS };

static int lock(const struct window *w, MPI_Win handle, enum way way, int assertion)
{
    if (way == ALL)
        return MPI_Win_lock_all(assertion, handle);
    return MPI_Win_lock(way == SHARED_LOCK ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, w->right, assertion, handle);
}

static void store_and_put(const struct window *w, MPI_Win handle, enum way way)
{
    const int64_t word = stamp(w->rank, way, 1);
    int64_t *next;
    MPI_Aint size;
    int unit;

    MPI_Win_shared_query(w->win, w->right, &size, &unit, &next);
    CHECK_EQ(lock(w, handle, way, MPI_MODE_NOCHECK), MPI_SUCCESS);
    next[0] = stamp(w->rank, way, 0);
    put_words(w, &word, 1, w->right, 1);
    quiesce(w);
    CHECK_FILLED(w->words, 2, w->left, way);
    CHECK_FAILS(MPI_Win_free(&(MPI_Win){w->win}), MPI_ERR_RMA_SYNC);
    CHECK_EQ(way == ALL ? MPI_Win_unlock_all(handle) : MPI_Win_unlock(w->right, handle), MPI_SUCCESS);
    MPI_Barrier(w->comm);
}

static void run(enum flavor flavor, const char *hints)
{
    struct window w = make_window(flavor, WORDS(2), in_case = hints);
    MPI_Win handles[2] = {w.win};

    MPIX_Win_combine(1, &w.win, w.comm, &handles[1]);
    for (int i = 0; i < LENGTH(handles); i++) {
        record_errors(handles[i]);
        for (enum way way = ALL; way < WAYS; way++) {
            if (flavor == SHARED)
                store_and_put(&w, handles[i], way);
            else
                CHECK_FAILS(lock(&w, handles[i], way, MPI_MODE_NOCHECK), MPI_ERR_RMA_SYNC);
            CHECK_FAILS(lock(&w, handles[i], way, 0), MPI_ERR_RMA_SYNC);
        }
    }
    check_ring(&w, FENCE);
    MPI_Win_free(&handles[1]);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        run(flavor, "no_locks=true");
    run(SHARED, "no_locks=true;alloc_shared_noncontig=true");
    run(SHARED, "no_locks=true;osc_ext_lock_all=eager");
    return finish();
}
