/* Fences order puts, gets, loads and stores, with every true assertion or with none, while the ranks take turns to lag.
 * In particular a put after MPI_MODE_NOPRECEDE does not land before the target has reached its fence. */
#include "fixture.h"

enum { ROUNDS = 8, COUNT = 3000 };

static void run(const struct window *w, int round, int mask)
{
    static int64_t data[COUNT], got[COUNT];
    int count = round % 2 ? COUNT : 1, far = (w->rank + 2) % w->size;

    if (round / 2 == w->rank)
        linger();
    fill(w->words, count, w->rank, 0);
    fill(data, count, w->rank, round + 1);
    MPI_Win_fence(mask & MPI_MODE_NOPRECEDE, w->win);
    put_words(w, data, count, w->right, 0);

    /* A third rank reads what the put wrote: its get must not overtake it. */
    MPI_Win_fence(mask & (MPI_MODE_NOSTORE | MPI_MODE_NOPUT), w->win);
    get_words(w, got, count, far, 0);

    /* Nor may this put overtake the get. */
    MPI_Win_fence(mask & MPI_MODE_NOSTORE, w->win);
    CHECK_FILLED(got, count, w->right, round + 1);
    fill(data, count, w->rank, round + 2);
    put_words(w, data, count, w->left, 0);

    MPI_Win_fence(mask & (MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOSUCCEED), w->win);
    CHECK_FILLED(w->words, count, w->right, round + 2);
    if (round % 3 == 0)
        MPI_Win_fence(mask & (MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED), w->win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(COUNT), "");
        for (int round = 0; round < ROUNDS; round++) {
            run(&w, round, 0);
            run(&w, round, ~0);
        }
        drop_window(&w);
    }
    return finish();
}
