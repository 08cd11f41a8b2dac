/* Only rank 1 gives no_locks, so it will never join the barrier of the others' free. The job ends, whether rank 1 has
 * freed its window by then ("freed") or not ("live").
 * test: rows=two,hosts,ucx */
#include "faults.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(ALLOCATED, WORDS(1), rank == 1 ? "no_locks=true" : "");
    if (rank == 1 && is_case(argv, "freed"))
        MPI_Win_free(&w.win);
    MPI_Barrier(w.comm);
    if (rank != 1)
        MPI_Win_free(&w.win);
    MPI_Barrier(w.comm);
    drop_window(&w);
    return finish();
}
