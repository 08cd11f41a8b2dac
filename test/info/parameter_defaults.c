/* MCA parameters set the defaults of the osc_ext_ keys, and a window's own keys win over them.
 * test: rows=two mca=osc_ext_ops=put,get mca=osc_ext_only_rank=1 mca=osc_ext_num_notify=5
 * test: mca=osc_ext_memory_model=separate mca=osc_ext_exchange=eager */
#include "fixture.h"

int main(int argc, char **argv)
{
    int64_t one = 1;
    int n;

    start(&argc, &argv);
    struct window w = make_window(ALLOCATED, rank == 1 ? WORDS(1) : 0, "");
    record_errors(w.win);
    CHECK_HINT(w.win, "osc_ext_ops", "put,get");
    CHECK_HINT(w.win, "osc_ext_only_rank", "1");
    CHECK_HINT(w.win, "osc_ext_exchange", "eager");
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_MODEL), MPI_WIN_SEPARATE);
    MPIX_Win_get_num_notify(w.win, 1, &n);
    CHECK_EQ(n, 5);
    begin_epoch(&w, FENCE);
    CHECK_FAILS(MPI_Accumulate(&one, 1, WORD, 1, 0, 1, WORD, MPI_SUM, w.win), MPI_ERR_UNSUPPORTED_OPERATION);
    end_epoch(&w, FENCE);
    drop_window(&w);

    w = make_window(ALLOCATED, WORDS(1),
                    "osc_ext_ops=put;osc_ext_only_rank=none;osc_ext_num_notify=0;"
                    "osc_ext_memory_model=unified;osc_ext_exchange=deferred");
    CHECK_HINT(w.win, "osc_ext_ops", "put");
    CHECK_HINT(w.win, "osc_ext_exchange", "deferred");
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
    MPIX_Win_get_num_notify(w.win, 1, &n);
    CHECK_EQ(n, 0);
    check_usable(&w);
    drop_window(&w);
    return finish();
}
