/* Under lock_all, rank 0 stores a flag in its window and gets a word into it from a target that is slow to answer.
 * Rank 2, which looks under an exclusive lock, sees both or neither.
 * test: rows=hosts,ucx,hosts-rma */
#include "fixture.h"

enum { FLAG, VALUE };

int main(int argc, char **argv)
{
    int64_t seen[2] = {0};

    start(&argc, &argv);
    struct window w = make_window(ALLOCATED, WORDS(2), "");
    check_usable(&w);
    w.words[VALUE] = rank == 1 ? 42 : 0;
    sync_own_memory(&w);
    MPI_Barrier(w.comm);
    if (rank == 0) {
        usleep(20 * 1000);
        MPI_Win_lock_all(0, w.win);
        w.words[FLAG] = 1;
        get_words(&w, &w.words[VALUE], 1, 1, VALUE);
        MPI_Win_unlock_all(w.win);
    } else if (rank == 1) {
        usleep(200 * 1000);
    } else if (rank == 2) {
        while (!seen[FLAG]) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
            get_words(&w, seen, 2, 0, 0);
            MPI_Win_unlock(0, w.win);
        }
        CHECK_EQ(seen[VALUE], 42);
    }
    drop_window(&w);
    return finish();
}
