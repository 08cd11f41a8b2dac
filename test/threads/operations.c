/* Threads share one epoch of each kind, racing for the first access, and hold locks on different targets at once. */
#include "team.h"

enum { ROUNDS = 12, COUNT = 1500, SUM = THREADS * COUNT, GUARDED, SLOTS };

static int64_t data[THREADS][COUNT];

static void put_and_add(const struct window *w, int thread)
{
    static const int64_t one = 1;

    fill(data[thread], COUNT, w->rank, thread);
    for (int i = 0; i < COUNT; i += COUNT / ROUNDS) {
        put_words(w, &data[thread][i], COUNT / ROUNDS, w->right, thread * COUNT + i);
        MPI_Accumulate(&one, 1, WORD, w->right, at(w, w->right, SUM), 1, WORD, MPI_SUM, w->win);
    }
}

static void wait_for_requests(const struct window *w, int thread)
{
    int64_t got[COUNT];
    MPI_Request request;

    for (int round = 0; round < ROUNDS; round++) {
        int target = (round + thread) % w->size;
        MPI_Rget(got, COUNT, WORD, target, at(w, target, (long)thread * COUNT), COUNT, WORD, w->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_FILLED(got, COUNT, (target + w->size - 1) % w->size, thread);
    }
}

static void lock_own_targets(const struct window *w, int thread)
{
    for (int round = 0; round < ROUNDS; round++)
        for (int target = thread; target < w->size; target += THREADS) {
            int64_t value;
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w->win);
            get_words(w, &value, 1, target, GUARDED);
            MPI_Win_flush(target, w->win);
            value++;
            put_words(w, &value, 1, target, GUARDED);
            MPI_Win_unlock(target, w->win);
        }
}

int main(int argc, char **argv)
{
    start_threaded(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(SLOTS), "");
        for (int i = 0; i < EPOCHS; i++) {
            enum epoch kind = (i + LOCK_ALL) % EPOCHS;
            memset(w.words, 0, WORDS(SLOTS));
            begin_epoch(&w, kind);
            in_threads(put_and_add, &w);
            end_epoch(&w, kind);
            for (int thread = 0; thread < THREADS; thread++)
                CHECK_FILLED(&w.words[(long)thread * COUNT], COUNT, w.left, thread);
            CHECK_EQ(w.words[SUM], THREADS * ROUNDS);
        }
        begin_epoch(&w, LOCK_ALL);
        in_threads(wait_for_requests, &w);
        end_epoch(&w, LOCK_ALL);

        in_threads(lock_own_targets, &w);
        MPI_Barrier(w.comm);
        sync_own_memory(&w);
        CHECK_EQ(w.words[GUARDED], ROUNDS * w.size);
        drop_window(&w);
    }
    return finish();
}
