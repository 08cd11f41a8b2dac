/* A get whose result goes into the caller's private copy is published by the call that completes it, even if the
 * result comes only during that call.
 * test: ranks=2 rows=two,hosts,ucx */
#include "separate.h"

static void run(enum epoch kind)
{
    struct window w = make_separate(ALLOCATED, WORDS(2), false);
    int64_t got = 0;

    w.words[0] = stamp(rank, 0, 0);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
    if (rank == 1 && kind >= LOCK_ALL)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w.win);
    MPI_Barrier(w.comm);
    if (rank == 1)
        linger();

    if (kind == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w.win);
        if (rank == 0)
            get_words(&w, &w.words[1], 1, 1, 0);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
    } else if (kind == PSCW) {
        MPI_Group peer = group_of_one(w.comm, !rank);
        if (rank == 0) {
            MPI_Win_start(peer, 0, w.win);
            get_words(&w, &w.words[1], 1, 1, 0);
            MPI_Win_complete(w.win);
        } else if (rank == 1) {
            MPI_Win_post(peer, 0, w.win);
            MPI_Win_wait(w.win);
        }
        MPI_Group_free(&peer);
    } else if (rank == 0) {
        kind == LOCK_ALL ? MPI_Win_lock_all(0, w.win) : MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, w.win);
        get_words(&w, &w.words[1], 1, 1, 0);
        kind == LOCK_ALL ? MPI_Win_unlock_all(w.win) : MPI_Win_unlock(1, w.win);
    } else if (rank == 1) {
        MPI_Win_unlock(1, w.win);
    }

    MPI_Barrier(w.comm);
    if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w.win);
        get_words(&w, &got, 1, 0, 1);
        MPI_Win_unlock(0, w.win);
        CHECK_FILLED(&got, 1, 1, 0);
    }
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum epoch kind = FENCE; kind < EXCLUSIVE; kind++)
        run(kind);
    return finish();
}
