/* On a host, origins follow the target's choice of hardware atomics: no update is lost if only the target gave the key.
 * test: paths rows=two,four */
#include "atomics.h"

enum { ADDITIONS = 500000 };

int main(int argc, char **argv)
{
    int64_t one = 1, old;

    start(&argc, &argv);
    for (int i = 0; i < LENGTH(restrictions); i++) {
        in_case = restrictions[i];
        struct window w = make_window(ALLOCATED, WORDS(1), rank == 0 ? restrictions[i] : "");
        begin_epoch(&w, LOCK_ALL);
        fetch_op(&w, MPI_NO_OP, 0, 0, 0);
        MPI_Barrier(w.comm);
        for (int n = 0; n < ADDITIONS; n++) {
            MPI_Fetch_and_op(&one, &old, WORD, 0, 0, MPI_SUM, w.win);
            MPI_Win_flush_local(0, w.win);
        }
        end_epoch(&w, LOCK_ALL);
        CHECK_EQ(w.words[0], rank == 0 ? (int64_t)ADDITIONS * nranks : 0);
        drop_window(&w);
    }
    return finish();
}
