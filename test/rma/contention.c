/* For a good while, rank 0 sums into its own array in bulk while the others hit single elements of it: long enough for
 * a race between the two paths to lose an update. An element that is replaced is never read half-written.
 * test: ranks=2 */
#include "fixture.h"

enum { COUNT = 64, WIDE = COUNT, SLOTS = WIDE + 2 };

static void run(const struct window *w)
{
    int64_t ones[COUNT], rounds = 0, total;
    double wide[2], seen[2];

    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    begin_epoch(w, LOCK_ALL);
    for (double end = MPI_Wtime() + 0.08; rounds < 20 || MPI_Wtime() < end; rounds++) {
        if (w->rank == 0) {
            MPI_Accumulate(ones, COUNT, WORD, 0, at(w, 0, 0), COUNT, WORD, MPI_SUM, w->win);
        } else {
            MPI_Accumulate(ones, 1, WORD, 0, at(w, 0, 0), 1, WORD, MPI_SUM, w->win);
            fetch_op(w, MPI_SUM, 1, 0, COUNT - 1);
        }
        wide[0] = wide[1] = (double)(rounds * w->size + w->rank);
        MPI_Fetch_and_op(wide, seen, MPI_C_DOUBLE_COMPLEX, 0, at(w, 0, WIDE), MPI_REPLACE, w->win);
        MPI_Win_flush(0, w->win);
        CHECK_EQ(seen[0], seen[1]);
    }
    end_epoch(w, LOCK_ALL);
    MPI_Allreduce(&rounds, &total, 1, WORD, MPI_SUM, w->comm);
    for (int i = 0; i < COUNT && w->rank == 0; i++)
        CHECK_EQ(w->words[i], i == 0 || i == COUNT - 1 ? total : rounds);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(SLOTS), "");
        run(&w);
        drop_window(&w);
    }
    return finish();
}
