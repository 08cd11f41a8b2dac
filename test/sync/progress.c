/* Waiting in a window's calls keeps sends moving, and waiting for a message or a request keeps one-sided
 * operations moving. Single copy is off, in the words of Open MPI 4 and 5, so that a large send needs its sender.
 * test: ranks=2 mca=btl_vader_single_copy_mechanism=none mca=smsc=^cma,knem,xpmem */
#include "fixture.h"

enum { LARGE = 1 << 18 };

/* Rank 1 goes on to the epoch only once a large message from rank 0, which is already waiting in it, has arrived. */
static void send_moves(const struct window *w, enum epoch kind)
{
    static int64_t message[LARGE];
    MPI_Request request = MPI_REQUEST_NULL;

    if (w->rank == 0 && w->size > 1) {
        fill(message, LARGE, 0, kind);
        MPI_Isend(message, LARGE, WORD, 1, 0, w->comm, &request);
    } else if (w->rank == 1) {
        MPI_Recv(message, LARGE, WORD, 0, 0, w->comm, MPI_STATUS_IGNORE);
        CHECK_FILLED(message, LARGE, 0, kind);
    }
    check_ring(w, kind);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void target_in_receive(const struct window *w)
{
    MPI_Barrier(w->comm);
    if (w->rank != 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        fetch_op(w, MPI_SUM, 1, 0, 0);
        MPI_Win_unlock(0, w->win);
        tell(0, w->comm);
        return;
    }
    for (int origin = 1; origin < w->size; origin++)
        hear(origin, w->comm);
    sync_own_memory(w);
    CHECK_EQ(w->words[0], w->size - 1);
}

/* Rank 0 polls its own memory with requests that are complete from the start, and calls nothing else. */
static void target_polls_by_requests(const struct window *w)
{
    int64_t arrived = 0;
    MPI_Request request;

    w->words[0] = 0;
    begin_epoch(w, LOCK_ALL);
    if (w->rank != 0) {
        linger();
        fetch_op(w, MPI_SUM, 1, 0, 0);
    }
    while (w->rank == 0 && arrived < w->size - 1) {
        MPI_Rget_accumulate(NULL, 0, WORD, &arrived, 1, WORD, 0, at(w, 0, 0), 1, WORD, MPI_NO_OP, w->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    end_epoch(w, LOCK_ALL);
    CHECK_EQ(w->words[0], w->rank == 0 ? w->size - 1 : 0);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        send_moves(&w, FENCE);
        send_moves(&w, PSCW);
        target_in_receive(&w);
        target_polls_by_requests(&w);
        drop_window(&w);
    }
    return finish();
}
