/* The threshold request completes when its counter gets there and not before. It is an ordinary request: it works in
 * MPI_Waitany beside a receive, and can be cancelled or freed. */
#include "fixture.h"

static void send_word(const struct window *w, int round)
{
    int64_t value = stamp(w->rank, round, 0);
    MPI_Barrier(w->comm);
    MPIX_Put_notify(&value, 1, WORD, w->right, at(w, w->right, 0), 1, WORD, 0, w->win);
    MPI_Win_flush_local(w->right, w->win);
}

static bool is_pending(MPI_Request *request)
{
    int done;
    linger();
    MPI_Test(request, &done, MPI_STATUS_IGNORE);
    return !done;
}

static void beside_a_receive(const struct window *w)
{
    MPI_Request requests[3];
    int index;

    MPIX_Win_notify_threshold(w->win, 0, 2, &requests[0]);
    MPI_Irecv(NULL, 0, MPI_INT, w->left, 1, w->comm, &requests[1]);
    MPIX_Win_notify_threshold(w->win, 0, 1, &requests[2]);
    CHECK(is_pending(&requests[2]));

    send_word(w, 1);
    MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
    CHECK_EQ(index, 2);
    CHECK_FILLED(w->words, 1, w->left, 1);

    MPI_Barrier(w->comm);
    tell(w->right, w->comm);
    MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
    CHECK_EQ(index, 1);

    send_word(w, 2);
    MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
    CHECK_EQ(index, 0);
    CHECK_FILLED(w->words, 1, w->left, 2);
}

static void cancel_and_free(const struct window *w)
{
    MPI_Request request;
    MPI_Status status;
    int cancelled;

    for (MPI_Count threshold = 2; threshold <= 3; threshold++) {
        MPIX_Win_notify_threshold(w->win, 0, threshold, &request);
        if (threshold == 3)
            MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        CHECK_EQ(cancelled, threshold == 3);
    }

    /* One freed request is reached later; the other is still waiting when the window goes. */
    for (MPI_Count threshold = 3; threshold <= 4; threshold++) {
        MPIX_Win_notify_threshold(w->win, 0, threshold, &request);
        MPI_Request_free(&request);
    }
    send_word(w, 3);
    MPIX_Win_wait_notify(w->win, 0, 3);
    CHECK_FILLED(w->words, 1, w->left, 3);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "osc_ext_num_notify=1");
        begin_epoch(&w, LOCK_ALL);
        beside_a_receive(&w);
        cancel_and_free(&w);
        end_epoch(&w, LOCK_ALL);
        drop_window(&w);
        linger();
    }
    return finish();
}
