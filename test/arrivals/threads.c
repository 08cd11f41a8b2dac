/* Threads notify and take at once. Each arrival is taken once, and no taker sees one sender's out of order. A thread
 * that waits for an arrival lets the one that will cause it run.
 * test: rows=one,two,hosts,no-cma,hosts-thread timeout=120 */
#include "arrivals.h"
#include "threads/team.h"
#include <stdatomic.h>

enum { EACH = 1500 };

static int64_t data[THREADS * EACH];
static atomic_int times_taken[THREADS * EACH];

static void take_one(const struct window *w, MPIX_Arrival arrival, MPI_Aint last_of[THREADS])
{
    const MPI_Aint word = (arrival.disp - at(w, w->rank, 0)) / WORDS(1);
    const int sender = (int)(word / EACH);

    CHECK(word >= 0 && word < LENGTH(data));
    CHECK_ARRIVAL(arrival, w->left, sender, at(w, w->rank, word), WORDS(1));
    CHECK_EQ(w->words[word], stamp(w->left, 0, word));
    CHECK(word >= last_of[arrival.idx]);
    last_of[arrival.idx] = word;
    CHECK_EQ(times_taken[word]++, 0);
}

static void send_and_take(const struct window *w, int thread)
{
    MPI_Aint last_of[THREADS] = {0};
    MPIX_Arrival arrival;
    int taken = 0, flag = 0;

    for (int word = thread * EACH; word < (thread + 1) * EACH; word++) {
        MPIX_Put_notify(&data[word], 1, WORD, w->right, at(w, w->right, word), 1, WORD, thread, w->win);
        if (word % 4)
            continue;
        MPIX_Win_next_arrival(w->win, 0, &flag, &arrival);
        if (flag)
            take_one(w, arrival, last_of);
        taken += flag;
    }
    for (; taken < EACH; taken++)
        take_one(w, next_arrival(w->win), last_of);
    MPI_Win_flush(w->right, w->win);
}

static void wait_for_a_sibling(const struct window *w, int thread)
{
    if (thread) {
        CHECK_ARRIVAL(next_arrival(w->win), w->rank, THREADS, 42, 0);
        return;
    }
    usleep(5000);
    for (int i = 1; i < THREADS; i++)
        send_number(w->win, w->rank, 42, THREADS);
}

int main(int argc, char **argv)
{
    start_threaded(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, sizeof data, WITH_ARRIVALS);
        fill(data, LENGTH(data), w.rank, 0);
        begin_epoch(&w, LOCK_ALL);
        in_threads(send_and_take, &w);
        in_threads(wait_for_a_sibling, &w);
        end_epoch(&w, LOCK_ALL);
        CHECK(has_no_arrival(w.win));
        for (int word = 0; word < LENGTH(data); word++)
            CHECK_EQ(atomic_exchange(&times_taken[word], 0), 1);
        for (int thread = 0; thread < THREADS; thread++)
            CHECK_EQ(notified(w.win, thread), EACH);
        drop_window(&w);
    }
    return finish();
}
