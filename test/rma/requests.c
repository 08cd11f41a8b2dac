/* A completed request means that the origin buffer may be reused, or that the result is there, with no flush. Requests
 * complete by wait, by polling, beside messages, and after the epoch has closed. */
#include "fixture.h"

enum { LARGE = 40000 };

static int64_t data[LARGE], got[LARGE];

static void complete(MPI_Request *request, bool by_polling)
{
    int done = 0;
    while (by_polling && !done)
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(request, MPI_STATUS_IGNORE);
    CHECK(*request == MPI_REQUEST_NULL);
}

static void one_by_one(const struct window *w, enum epoch kind, int count, bool by_polling)
{
    MPI_Aint disp = at(w, w->right, 0);
    MPI_Request request;

    begin_epoch(w, kind);
    fill(data, count, w->rank, 1);
    MPI_Rput(data, count, WORD, w->right, disp, count, WORD, w->win, &request);
    complete(&request, by_polling);
    fill(data, count, w->rank, 2);
    MPI_Win_flush(w->right, w->win);

    MPI_Rget(got, count, WORD, w->right, disp, count, WORD, w->win, &request);
    complete(&request, by_polling);
    CHECK_FILLED(got, count, w->rank, 1);

    MPI_Raccumulate(data, count, WORD, w->right, disp, count, WORD, MPI_REPLACE, w->win, &request);
    complete(&request, by_polling);
    fill(data, count, w->rank, 3);

    MPI_Rget_accumulate(data, count, WORD, got, count, WORD, w->right, disp, count, WORD, MPI_REPLACE, w->win,
                        &request);
    complete(&request, by_polling);
    CHECK_FILLED(got, count, w->rank, 2);
    fill(data, count, w->rank, 4);
    end_epoch(w, kind);
    CHECK_FILLED(w->words, count, w->left, 3);
}

static void many_at_once(const struct window *w, bool after_unlock)
{
    enum { GETS = 300 };
    MPI_Request requests[GETS + 2];
    int sender = -1;

    fill(w->words, GETS, w->rank, 5);
    memset(got, 0, WORDS(GETS));
    begin_epoch(w, LOCK_ALL);
    for (int i = 0; i < GETS; i++)
        MPI_Rget(&got[i], 1, WORD, i % w->size, at(w, i % w->size, i), 1, WORD, w->win, &requests[i]);
    MPI_Irecv(&sender, 1, MPI_INT, w->left, 0, w->comm, &requests[GETS]);
    MPI_Isend(&w->rank, 1, MPI_INT, w->right, 0, w->comm, &requests[GETS + 1]);
    if (after_unlock)
        end_epoch(w, LOCK_ALL);
    for (int n = 0, i; n < LENGTH(requests); n++) {
        MPI_Waitany(LENGTH(requests), requests, &i, MPI_STATUS_IGNORE);
        if (i < GETS)
            CHECK_EQ(got[i], stamp(i % w->size, 5, i));
    }
    CHECK_EQ(sender, w->left);
    if (!after_unlock)
        end_epoch(w, LOCK_ALL);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(LARGE), "");
        for (enum epoch kind = LOCK_ALL; kind < EPOCHS; kind++) {
            one_by_one(&w, kind, 1, kind % 2);
            one_by_one(&w, kind, LARGE, !(kind % 2));
        }
        many_at_once(&w, false);
        many_at_once(&w, true);
        drop_window(&w);
    }
    return finish();
}
