/* Where it must be a message, a small notified put is one message with no reply; on a mapped window it is none of the
 * message path's business.
 * test: rows=two,hosts */
#include "pvars.h"

enum { ROUNDS = 100 };

static void ring(const struct window *w)
{
    static int64_t values[ROUNDS];
    MPI_Count before = notified(w->win, 0);

    MPI_Barrier(w->comm);
    for (int round = 0; round < ROUNDS; round++) {
        values[round] = stamp(w->rank, 0, round);
        MPIX_Put_notify(&values[round], 1, WORD, w->right, at(w, w->right, round), 1, WORD, 0, w->win);
        MPIX_Win_wait_notify(w->win, 0, before + round + 1);
    }
    CHECK_FILLED(w->words, ROUNDS, w->left, 0);
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    struct window host = make_window(SHARED, 0, ""), w = make_window(ALLOCATED, WORDS(ROUNDS), "osc_ext_num_notify=1");
    begin_epoch(&w, LOCK_ALL);
    ring(&w);
    MPI_Win_flush_all(w.win);

    long long stores = count_of(OPS_LOAD_STORE);
    ring(&w);
    CHECK_EQ(count_of(OPS_LOAD_STORE) - stores, host.size == nranks ? ROUNDS : 0);
    long long sent = fewest_messages_in(ring, &w);
    CHECK_AT_MOST(sent, ROUNDS * nranks);

    end_epoch(&w, LOCK_ALL);
    drop_window(&w);
    drop_window(&host);
    return finish_counting();
}
