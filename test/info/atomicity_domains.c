/* Under each hint that selects hardware atomics a contended counter and mutex work, and switching between that domain
 * and the general one loses no update. MPI_Win_set_info is all that stands between the epochs. */
#include "atomics.h"

static void run(enum flavor flavor, const char *restriction)
{
    struct window w = make_window(flavor, WORDS(SLOTS), restriction);
    int64_t next = 0, step = 1000;

    in_case = restriction;
    for (int round = 0; round < 2; round++) {
        MPI_Win_lock_all(0, w.win);
        next = draw_tickets(&w, next);
        take_turns(&w);
        MPI_Win_unlock_all(w.win);

        set_hints(w.win, NO_RESTRICTION);
        MPI_Win_lock_all(0, w.win);
        MPI_Accumulate(&step, 1, WORD, 0, at(&w, 0, COUNTER), 1, WORD, MPI_SUM, w.win);
        MPI_Win_unlock_all(w.win);

        /* No barrier: a rank that is ahead must not use the new domain while another still uses the old one. */
        set_hints(w.win, restriction);
        MPI_Win_lock_all(0, w.win);
        for (int i = 0; i < TICKETS; i++)
            fetch_op(&w, MPI_SUM, 1, 0, COUNTER);
        MPI_Win_unlock_all(w.win);
        MPI_Barrier(w.comm);
        next += (step + TICKETS) * w.size;
    }
    sync_own_memory(&w);
    CHECK_EQ(w.words[COUNTER], w.rank == 0 ? next : 0);
    drop_window(&w);
}

/* Under same_op, reads take no lock. Sums still exclude each other, and the reads that follow see them all. */
static void sums_then_reads(enum flavor flavor)
{
    struct window w = make_window(flavor, WORDS(SLOTS), in_case = "accumulate_ops=same_op");
    int64_t got[SLOTS] = {-1, -1, -1};

    MPI_Win_lock_all(0, w.win);
    int64_t total = draw_tickets(&w, 0);
    CHECK_EQ(fetch_op(&w, MPI_NO_OP, 0, 0, COUNTER), total);
    MPI_Get_accumulate(NULL, 0, WORD, got, SLOTS, WORD, 0, at(&w, 0, 0), SLOTS, WORD, MPI_NO_OP, w.win);
    MPI_Win_unlock_all(w.win);
    for (int i = 0; i < SLOTS; i++)
        CHECK_EQ(got[i], i == COUNTER ? total : 0);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        for (int i = 0; i < LENGTH(restrictions); i++)
            run(flavor, restrictions[i]);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        sums_then_reads(flavor);
    return finish();
}
