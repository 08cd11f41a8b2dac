/* Fences order puts, gets, loads and stores, with every true assertion or with none, while the ranks take turns to lag.
 * In particular a put after MPI_MODE_NOPRECEDE does not land before the target has reached its fence. */
#include "fixture.h"

enum { ROUNDS = 8, COUNT = 3000, RESULT = 1000, RESULT_ROUNDS = 100 };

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

/* Rank 0 gets into its own window, where the others read the result in the very next epoch. */
static void result_in_window(const struct window *w, int round)
{
    int last = w->size - 1;
    int64_t got = 0;

    fill(w->words, RESULT, w->rank, round);
    MPI_Win_fence(0, w->win);
    if (round % w->size == w->rank)
        usleep(300);
    if (w->rank == 0)
        get_words(w, &w->words[RESULT], RESULT, last, 0);
    MPI_Win_fence(0, w->win);
    get_words(w, &got, 1, 0, 2 * RESULT - 1);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    CHECK_EQ(got, stamp(last, round, RESULT - 1));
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
        for (int round = 0; round < (flavor == CREATED ? RESULT_ROUNDS : ROUNDS); round++)
            result_in_window(&w, round);
        drop_window(&w);
    }
    return finish();
}
