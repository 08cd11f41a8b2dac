/* RMA calls address the public copy and loads and stores the private one. A put is not seen before a refresh, nor a
 * store before it is published, and a refresh keeps the stores that are not. */
#include "separate.h"

enum { STORED, PUT, SLOTS };

static int64_t public_word(const struct window *w, int target, int word)
{
    int64_t got;
    get_words(w, &got, 1, target, word);
    MPI_Win_flush(target, w->win);
    return got;
}

static void stale_until_sync(const struct window *w)
{
    int64_t value = stamp(w->rank, 1, PUT);

    begin_epoch(w, LOCK_ALL);
    MPI_Barrier(w->comm);
    w->words[STORED] = stamp(w->rank, 1, STORED);
    put_words(w, &value, 1, w->right, PUT);
    MPI_Win_flush_all(w->win);
    MPI_Barrier(w->comm);
    CHECK_EQ(public_word(w, w->right, STORED), 0);
    CHECK_EQ(public_word(w, w->rank, PUT), stamp(w->left, 1, PUT));
    CHECK_EQ(w->words[PUT], 0);
    MPI_Barrier(w->comm);

    MPI_Win_sync(w->win);
    CHECK_EQ(w->words[PUT], stamp(w->left, 1, PUT));
    CHECK_EQ(w->words[STORED], stamp(w->rank, 1, STORED));
    MPI_Barrier(w->comm);
    CHECK_EQ(public_word(w, w->right, STORED), stamp(w->right, 1, STORED));
    end_epoch(w, LOCK_ALL);
}

static void in_epoch_of_kind(const struct window *w, enum epoch kind)
{
    int64_t value = stamp(w->rank, 2 + kind, PUT), got = 0;

    w->words[STORED] = stamp(w->rank, 2 + kind, STORED);
    begin_epoch(w, kind);
    get_words(w, &got, 1, w->right, STORED);
    put_words(w, &value, 1, w->right, PUT);
    end_epoch(w, kind);
    CHECK_EQ(got, stamp(w->right, 2 + kind, STORED));
    CHECK_EQ(w->words[PUT], stamp(w->left, 2 + kind, PUT));
}

/* Waiting on a counter acts as MPI_Win_sync, and so does a threshold request when it completes. */
static void notifications_refresh(const struct window *w)
{
    MPI_Request request;

    MPIX_Win_set_num_notify(w->win, MPI_INFO_NULL, 1);
    begin_epoch(w, LOCK_ALL);
    for (int round = 1; round <= 3; round++) {
        int64_t value = stamp(w->rank, 10 + round, PUT);
        if (round == 2)
            MPIX_Win_notify_threshold(w->win, 0, round, &request);
        MPI_Barrier(w->comm);
        MPIX_Put_notify(&value, 1, WORD, w->right, at(w, w->right, PUT), 1, WORD, 0, w->win);
        if (round == 1)
            MPIX_Win_wait_notify(w->win, 0, round);
        else if (round == 2)
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        while (round == 3 && notified(w->win, 0) < round)
            sched_yield();
        CHECK_EQ(w->words[PUT], stamp(w->left, 10 + round, PUT));
        MPI_Win_flush_local_all(w->win);
    }
    end_epoch(w, LOCK_ALL);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (int variant = 0; variant < 3; variant++) {
        struct window w = make_separate(variant ? SHARED : ALLOCATED, WORDS(SLOTS), variant == 2);
        stale_until_sync(&w);
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
            in_epoch_of_kind(&w, kind);
        notifications_refresh(&w);
        drop_window(&w);
    }
    return finish();
}
