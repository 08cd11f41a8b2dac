/* Windows stay apart from those of earlier communicators with the same group, although those are forgotten, some
 * windows outlive their communicator, ranks free them at different times, and records arrive before a creation.
 * test: rows=two,four,hosts,no-cma */
#include "memory.h"

enum { ROUNDS = 300, KEPT_WINDOWS = 5 };

int main(int argc, char **argv)
{
    MPI_Win kept[KEPT_WINDOWS];
    uint64_t shared_state = 1;

    start(&argc, &argv);
    uint64_t own_state = rank;
    for (int i = 0; i < KEPT_WINDOWS; i++)
        kept[i] = MPI_WIN_NULL;
    for (int round = 0; round < ROUNDS; round++) {
        const bool local = draw(&shared_state, 2);
        struct window w = plan_window(draw(&shared_state, 2) ? ALLOCATED : CREATED, MPI_COMM_WORLD);

        if (round % 10 == 0 && rank == round / 10 % nranks)
            linger();
        create_planned(&w, WORDS(1), local ? "no_locks=true" : "");
        const int64_t value = stamp(rank, round, 0);
        if (local) {
            begin_epoch(&w, PSCW);
            put_words(&w, &value, 1, right, 0);
            end_epoch(&w, PSCW);
            CHECK_FILLED(w.words, 1, left, round);
        } else if (w.flavor == CREATED) { /* its unlock needs no answer */
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, w.win);
            CHECK_EQ(fetch_op(&w, MPI_SUM, value, right, 0), 0);
            MPI_Win_unlock(right, w.win);
        }
        if (local && w.flavor == ALLOCATED) {
            MPI_Win *place = &kept[draw(&own_state, KEPT_WINDOWS)];
            if (*place != MPI_WIN_NULL)
                MPI_Win_free(place);
            *place = w.win;
            w.win = MPI_WIN_NULL;
        }
        drop_window(&w);
    }
    for (int i = 0; i < KEPT_WINDOWS; i++)
        if (kept[i] != MPI_WIN_NULL)
            MPI_Win_free(&kept[i]);
    return finish();
}
