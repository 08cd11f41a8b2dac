/* Synchronisation costs messages for the peers that were touched and, for a fence, log(ranks) more; never one for each
 * rank. Among 16 ranks that each put to one neighbour, the limits below are all short of that.
 * test: rows=four,hosts,ucx launch=16 timeout=180 */
#include "pvars.h"

enum { PER_PEER = 6 }; /* a lock, a flush and an unlock, each with its reply */

static void put_right(const struct window *w)
{
    static int64_t value;
    value = stamp(rank, 0, 0);
    put_words(w, &value, 1, right, 0);
}

static void idle_lock_all(const struct window *w)
{
    MPI_Win_lock_all(0, w->win);
    MPI_Win_flush_all(w->win);
    MPI_Win_unlock_all(w->win);
}

static void used_lock_all(const struct window *w)
{
    MPI_Win_lock_all(0, w->win);
    put_right(w);
    for (int i = 0; i < 20; i++) /* all but the first are idle */
        MPI_Win_flush_all(w->win);
    MPI_Win_unlock_all(w->win);
}

static void put_and_fence(const struct window *w)
{
    put_right(w);
    MPI_Win_fence(0, w->win);
}

int main(int argc, char **argv)
{
    int steps = 0;

    start_counting(&argc, &argv);
    while (1 << steps < nranks)
        steps++;
    for (enum flavor flavor = CREATED; flavor <= ALLOCATED; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        long long idle = fewest_messages_in(idle_lock_all, &w), used = fewest_messages_in(used_lock_all, &w);
        MPI_Win_fence(0, w.win);
        long long fenced = fewest_messages_in(put_and_fence, &w);
        if (rank == 0)
            printf("%s, %d ranks in all: %lld messages for an idle lock_all, %lld for a used one, %lld for a fence\n",
                   in_flavor, nranks, idle, used, fenced);
        CHECK_FILLED(w.words, 1, left, 0);
        CHECK_AT_MOST(idle, nranks * steps);
        CHECK_AT_MOST(used, nranks * (PER_PEER + steps));
        CHECK_AT_MOST(fenced, nranks * (PER_PEER + steps));
        CHECK(fenced > 0);
        drop_window(&w);
    }
    return finish_counting();
}
