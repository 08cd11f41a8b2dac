/* Gives record_log.sh something to read about: rank 0 locks rank 1, puts 24 bytes at displacement 40, and unlocks.
 * test: rows=hosts,ucx launch=2 mca=osc_ext_ucx_rma=never */
#include "fixture.h"

int main(int argc, char **argv)
{
    int64_t words[3];

    start(&argc, &argv);
    struct window w = make_window(CREATED, WORDS(8), "");
    fill(words, 3, 0, 0);
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w.win);
        put_words(&w, words, 3, 1, 5);
        MPI_Win_unlock(1, w.win);
    }
    MPI_Win_free(&w.win);
    if (rank == 1)
        CHECK_FILLED(&w.words[5], 3, 0, 0);
    drop_window(&w);
    return finish();
}
