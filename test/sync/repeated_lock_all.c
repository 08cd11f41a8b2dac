/* An epoch of lock_all that follows many like it still keeps writers out, of a target's memory and of the rank's own.
 */
#include "fixture.h"

enum { ROUNDS = 600, ROUNDS_PER_WRITE = 6 };

static void write_both(const struct window *w, int64_t value)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->right, 0, w->win);
    put_words(w, &value, 1, w->right, 0);
    MPI_Win_flush(w->right, w->win);
    sched_yield();
    put_words(w, &value, 1, w->right, 1);
    MPI_Win_unlock(w->right, w->win);
}

static void read_both(const struct window *w)
{
    int64_t got[2];

    MPI_Win_lock_all(0, w->win);
    const int64_t own = w->words[0];
    get_words(w, &got[0], 1, w->left, 0);
    sched_yield();
    get_words(w, &got[1], 1, w->left, 1);
    CHECK_EQ(w->words[1], own);
    MPI_Win_unlock_all(w->win);
    CHECK_EQ(got[0], got[1]);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(2), "");
        for (int round = 1; round <= ROUNDS; round++) {
            if (round % ROUNDS_PER_WRITE == w.rank % ROUNDS_PER_WRITE)
                write_both(&w, round);
            else
                read_both(&w);
        }
        drop_window(&w);
    }
    return finish();
}
