/* Each thread runs its own notified ring on one window, waiting by call or by request, and all count on one shared
 * counter too. */
#include "team.h"

enum { ROUNDS = 16, COUNT = 2000, ARRIVED = 0, READ = THREADS, COMMON = 2 * THREADS };

static void ring(const struct window *w, int thread)
{
    int64_t data[COUNT];
    MPI_Aint slot = (MPI_Aint)thread * COUNT;
    MPI_Request request;

    for (int round = 1; round <= ROUNDS; round++) {
        int count = round % 2 ? COUNT : 2;
        fill(data, count, w->rank, round * THREADS + thread);
        MPIX_Put_notify(data, count, WORD, w->right, at(w, w->right, slot), count, WORD, ARRIVED + thread, w->win);
        MPIX_Win_wait_notify(w->win, ARRIVED + thread, round);
        CHECK_FILLED(&w->words[slot], count, w->left, round * THREADS + thread);

        MPIX_Put_notify(NULL, 0, WORD, w->left, at(w, w->left, 0), 0, WORD, READ + thread, w->win);
        MPIX_Win_notify_threshold(w->win, READ + thread, round, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPIX_Win_flush_notify(w->right, COMMON, w->win);
    }
}

int main(int argc, char **argv)
{
    start_threaded(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(THREADS * COUNT), "");
        MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, COMMON + 1);
        begin_epoch(&w, LOCK_ALL);
        in_threads(ring, &w);
        end_epoch(&w, LOCK_ALL);
        for (int idx = 0; idx <= COMMON; idx++)
            CHECK_EQ(notified(w.win, idx), idx == COMMON ? THREADS * ROUNDS : ROUNDS);
        drop_window(&w);
    }
    return finish();
}
