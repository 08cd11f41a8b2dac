/* After a local flush the origin buffer is free and results are in; after a full one, a message to the target, or a
 * third rank's get, finds the data there. */
#include "fixture.h"

enum { LARGE = 50000 };

static void run(const struct window *w, enum epoch kind, int count, bool all)
{
    static int64_t data[LARGE], got[LARGE];
    int round = 2 * kind + all;

    begin_epoch(w, kind);
    fill(data, count, w->rank, round);
    put_words(w, data, count, w->right, 0);
    all ? MPI_Win_flush_local_all(w->win) : MPI_Win_flush_local(w->right, w->win);
    memset(data, 0, WORDS(count));
    all ? MPI_Win_flush_all(w->win) : MPI_Win_flush(w->right, w->win);

    MPI_Sendrecv(NULL, 0, MPI_INT, w->right, 0, NULL, 0, MPI_INT, w->left, 0, w->comm, MPI_STATUS_IGNORE);
    MPI_Win_sync(w->win);
    CHECK_FILLED(w->words, count, w->left, round);

    MPI_Barrier(w->comm);
    get_words(w, got, count, w->left, 0);
    all ? MPI_Win_flush_local_all(w->win) : MPI_Win_flush_local(w->left, w->win);
    CHECK_FILLED(got, count, (w->left + w->size - 1) % w->size, round);
    end_epoch(w, kind);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(LARGE), "");
        for (enum epoch kind = LOCK_ALL; kind <= LOCK_EACH; kind++)
            for (int count = 1; count <= LARGE; count *= 36) {
                run(&w, kind, count, false);
                run(&w, kind, count, true);
            }
        drop_window(&w);
    }
    return finish();
}
