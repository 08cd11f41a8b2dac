/* MPI_Finalize returns although windows are left with epochs open, transfers under way, locks held and asked for,
 * and a combined handle over them.
 * test: mistakes rows=four,hosts,no-cma,hosts-rma,hosts-thread */
#include "faults.h"

enum { COUNT = 1 << 17 };

int main(int argc, char **argv)
{
    static struct window kept[FLAVORS][EPOCHS], contended;
    static int64_t data[COUNT], got[FLAVORS][EPOCHS][COUNT];
    MPI_Win combined;

    start(&argc, &argv);
    contended = make_window(CREATED, WORDS(1), "");
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
            kept[flavor][kind] = make_window(flavor, WORDS(2 * COUNT), "");
    MPIX_Win_combine(2, (MPI_Win[]){contended.win, kept[ALLOCATED][FENCE].win}, MPI_COMM_WORLD, &combined);
    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, contended.win);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++) {
            const struct window *w = &kept[flavor][kind];
            begin_epoch(w, kind);
            put_words(w, data, COUNT, w->right, 0);
            get_words(w, got[flavor][kind], COUNT, w->right, COUNT);
        }
    if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, contended.win);
        put_words(&contended, data, 1, 0, 0);
    }
    return finish();
}
