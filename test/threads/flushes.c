/* Threads flush one epoch at once, each in all four ways, and every flush completes its own thread's operations.
 * They share one derived datatype, whose first use they race for. */
#include "team.h"

enum { ROUNDS = 24, COUNT = 6000, SUM = THREADS * COUNT };

static MPI_Datatype halves;

static void complete(const struct window *w, int way, bool at_target)
{
    if (at_target)
        way % 2 ? MPI_Win_flush(w->right, w->win) : MPI_Win_flush_all(w->win);
    else
        way % 2 ? MPI_Win_flush_local(w->right, w->win) : MPI_Win_flush_local_all(w->win);
}

static void write_and_read(const struct window *w, int thread)
{
    const MPI_Aint slot = (MPI_Aint)thread * COUNT;
    int64_t data[COUNT], got[COUNT], last = -1;

    for (int round = 0; round < ROUNDS; round++) {
        const int count = round % 3 ? 4 : COUNT, way = round / 3 + thread;
        fill(data, count, thread, round);
        if (round % 2)
            put_words(w, data, count, w->right, slot);
        else
            MPI_Put(data, count / 2, halves, w->right, at(w, w->right, slot), count / 2, halves, w->win);
        complete(w, way, false);
        memset(data, 0, WORDS(count));
        complete(w, way, true);
        get_words(w, got, count, w->right, slot);
        complete(w, way, round % 2);
        CHECK_FILLED(got, count, thread, round);
        const int64_t ticket = fetch_op(w, MPI_SUM, 1, w->right, SUM);
        CHECK(ticket > last);
        last = ticket;
    }
}

int main(int argc, char **argv)
{
    start_threaded(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(SUM + 1), "");
        MPI_Type_create_indexed_block(2, 1, (int[]){1, 0}, WORD, &halves);
        MPI_Type_commit(&halves);
        begin_epoch(&w, LOCK_ALL);
        in_threads(write_and_read, &w);
        end_epoch(&w, LOCK_ALL);
        CHECK_EQ(w.words[SUM], THREADS * ROUNDS);
        MPI_Type_free(&halves);
        drop_window(&w);
    }
    return finish();
}
