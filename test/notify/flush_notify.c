/* MPIX_Win_flush_notify counts once, after all earlier operations to the rank, of whatever size and layout, are
 * complete there. A plain flush completes notifications too. */
#include "fixture.h"

enum { SMALL = 50, STRIDED = 1000, LARGE = 40000, COUNT = SMALL + STRIDED + LARGE };

static void run(const struct window *w, enum epoch kind)
{
    static int64_t data[COUNT];
    MPI_Datatype half;

    MPI_Type_vector(STRIDED / 2, 1, 2, WORD, &half);
    MPI_Type_commit(&half);
    fill(data, COUNT, w->rank, kind);
    MPIX_Win_set_num_notify(w->win, MPI_INFO_NULL, 2);

    begin_epoch(w, kind);
    put_words(w, &data[SMALL + STRIDED], LARGE, w->right, SMALL + STRIDED);
    MPI_Put(&data[SMALL], 1, half, w->right, at(w, w->right, SMALL), 1, half, w->win);
    MPI_Accumulate(&data[SMALL + 1], 1, half, w->right, at(w, w->right, SMALL + 1), 1, half, MPI_REPLACE, w->win);
    for (int i = 0; i < SMALL; i++)
        put_words(w, &data[i], 1, w->right, i);
    if (w->rank % 2) /* these ranks are watching while their data arrives */
        MPIX_Win_wait_notify(w->win, 0, 1);
    else
        MPIX_Win_flush_notify(w->right, 0, w->win);
    if (w->rank % 2) {
        CHECK_FILLED(w->words, COUNT, w->left, kind);
        MPIX_Win_flush_notify(w->right, 0, w->win);
    }
    memset(data, 0, sizeof(data));
    MPIX_Win_wait_notify(w->win, 0, 1);
    CHECK_FILLED(w->words, COUNT, w->left, kind);

    MPI_Barrier(w->comm);
    MPIX_Put_notify(data, LARGE, WORD, w->right, at(w, w->right, 0), LARGE, WORD, 1, w->win);
    MPI_Win_flush(w->right, w->win);
    MPI_Barrier(w->comm);
    CHECK_EQ(notified(w->win, 1), 1);
    CHECK_EQ(notified(w->win, 0), 1);
    end_epoch(w, kind);
    MPI_Type_free(&half);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(COUNT), "");
        for (enum epoch kind = LOCK_ALL; kind < EPOCHS; kind++)
            run(&w, kind);
        drop_window(&w);
    }
    return finish();
}
