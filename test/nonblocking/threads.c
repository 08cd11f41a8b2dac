/* Threads have requests pending at once: fences and locks on a window each, and flushes and atomics in a shared epoch.
 * Any thread's progress may complete another's request. */
#include "nonblocking/requests.h"
#include <pthread.h>

enum { THREADS = 3, ROUNDS = 12, BULK = 4000 };

static struct window own[THREADS], common;

static void fence_round(const struct window *w, int64_t *data, int round)
{
    const int count = round % 4 ? 1 : BULK;
    MPI_Request request;

    MPIX_Win_ifence(0, w->win, &request);
    await(&request);
    fill(data, count, w->rank, round);
    put_words(w, data, count, w->right, 1);
    MPIX_Win_ifence(MPI_MODE_NOSUCCEED, w->win, &request);
    await(&request);
    CHECK_FILLED(w->words + 1, count, w->left, round);
}

/* Only the lock keeps the ranks' increments apart. */
static void lock_round(const struct window *w)
{
    MPI_Request requests[2];
    int64_t count;

    MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win, &requests[0]);
    get_words(w, &count, 1, 0, 0);
    MPIX_Win_iflush(0, w->win, &requests[1]);
    await_all(2, requests);
    count++;
    put_words(w, &count, 1, 0, 0);
    MPIX_Win_iunlock(0, w->win, &requests[0]);
    await(&requests[0]);
}

static int64_t draw_ticket(bool by_flush)
{
    const int64_t one = 1;
    int64_t ticket = -1;
    MPI_Request request;

    if (by_flush) {
        MPI_Fetch_and_op(&one, &ticket, WORD, 0, at(&common, 0, 0), MPI_SUM, common.win);
        MPIX_Win_iflush_all(common.win, &request);
    } else {
        MPIX_Rfetch_and_op(&one, &ticket, WORD, 0, at(&common, 0, 0), MPI_SUM, common.win, &request);
    }
    await(&request);
    return ticket;
}

static void *work(void *argument)
{
    const struct window *w = argument;
    int64_t *data = zeroed(BULK, sizeof *data), last = -1;

    for (int round = 0; round < ROUNDS; round++)
        fence_round(w, data, round);
    for (int round = 0; round < ROUNDS; round++) {
        lock_round(w);
        const int64_t ticket = draw_ticket(round % 2);
        CHECK(ticket > last);
        last = ticket;
    }
    free(data);
    return NULL;
}

static void check_count(struct window *w, int per_rank)
{
    MPI_Barrier(w->comm);
    sync_own_memory(w);
    CHECK_EQ(w->words[0], w->rank ? 0 : per_rank * w->size);
    drop_window(w);
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];

    start_threaded(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor <= ALLOCATED; flavor++) {
        common = make_window(flavor, WORDS(1), "");
        for (int t = 0; t < THREADS; t++)
            own[t] = make_window((flavor + t) % FLAVORS, WORDS(1 + BULK), "");
        MPI_Win_lock_all(0, common.win);
        for (int t = 0; t < THREADS; t++)
            CHECK_EQ(pthread_create(&threads[t], NULL, work, &own[t]), 0);
        for (int t = 0; t < THREADS; t++)
            pthread_join(threads[t], NULL);
        MPI_Win_unlock_all(common.win);
        check_count(&common, THREADS * ROUNDS);
        for (int t = 0; t < THREADS; t++)
            check_count(&own[t], ROUNDS);
    }
    return finish();
}
