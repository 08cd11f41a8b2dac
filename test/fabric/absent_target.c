/* Puts and gets of a window that is in use finish while the target is outside MPI and has no progress thread. UCX's
 * shared-memory transports do that for allocated windows, and RDMA for all.
 * test: paths rows=hosts,ucx launch=2 mca=osc_ext_progress_thread=0 */
#include "fabric.h"

enum { COUNT = 4096, FLAG = 2 * COUNT, PATIENCE_MS = 40 * 1000, WARM_UP = 4 };

static int64_t data[COUNT], got[COUNT];

static void open_epoch(const struct window *w, enum epoch kind)
{
    if (kind == FENCE)
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    else if (kind == PSCW)
        begin_epoch(w, PSCW);
}

/* Only under lock_all can the origin wait for a get inside the epoch. The flag goes last, and lets the target return.
 */
static void transfer(const struct window *w, enum epoch kind, MPI_Datatype blocks, int round)
{
    static int64_t flag;
    MPI_Request request;

    fill(data, COUNT, 0, round);
    MPI_Put(data, COUNT, WORD, 1, at(w, 1, 0), 1, blocks, w->win);
    if (kind == LOCK_ALL) {
        MPI_Win_flush(1, w->win);
        MPI_Rget(got, COUNT, WORD, 1, at(w, 1, 0), 1, blocks, w->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_FILLED(got, COUNT, 0, round);
        got[0] = 0;
        get_words(w, got, 1, 1, 0);
        MPI_Win_flush_local(1, w->win);
        CHECK_FILLED(got, 1, 0, round);
    }
    flag = round;
    put_words(w, &flag, 1, 1, FLAG);
}

static void run(enum flavor flavor, enum epoch kind, MPI_Datatype blocks)
{
    struct window w = make_window(flavor, WORDS(FLAG + 1), "");
    const volatile int64_t *flag = &w.words[FLAG];

    if (kind == LOCK_ALL)
        begin_epoch(&w, LOCK_ALL);
    for (int round = 1; round <= WARM_UP + 1; round++) {
        open_epoch(&w, kind);
        if (rank == 0) {
            hear(1, w.comm);
            usleep(round > WARM_UP ? 20000 : 0);
            transfer(&w, kind, blocks, round);
        } else {
            tell(0, w.comm);
            for (int waited = 0; round > WARM_UP && *flag != round && waited < PATIENCE_MS; waited++)
                usleep(1000);
            CHECK(round <= WARM_UP || *flag == round);
        }
        if (kind == LOCK_ALL)
            quiesce(&w);
        else
            end_epoch(&w, kind);
        if (rank == 1)
            CHECK_FILLED(w.words, COUNT / 4, 0, round);
        MPI_Barrier(w.comm);
    }
    if (kind == LOCK_ALL)
        end_epoch(&w, LOCK_ALL);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    MPI_Datatype blocks;
    int flavors = 0;

    start_counting(&argc, &argv);
    MPI_Type_vector(4, COUNT / 4, COUNT / 2, WORD, &blocks);
    MPI_Type_commit(&blocks);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++) {
        if (!gets_keys(flavor))
            continue;
        flavors++;
        for (enum epoch kind = FENCE; kind <= LOCK_ALL; kind++)
            run(flavor, kind, blocks);
    }
    MPI_Type_free(&blocks);
    if (flavors)
        return finish_counting();
    stop_counting();
    return skip("the network has no RDMA");
}
