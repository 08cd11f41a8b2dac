/* Asked about a rank that has freed a no_locks window, MPIX_Win_get_num_notify fails or is right, but never wrong.
 * test: ranks=2 */
#include "fixture.h"

enum { COUNTERS = 3 };

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "no_locks=true");
        record_errors(w.win);
        MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, COUNTERS);
        if (rank == 1)
            MPI_Win_free(&w.win);
        MPI_Barrier(w.comm);
        if (rank == 0) {
            int count = -1;
            if (MPIX_Win_get_num_notify(w.win, 1, &count) == MPI_SUCCESS)
                CHECK_EQ(count, COUNTERS);
            else
                CHECK_RAISED(MPI_ERR_WIN);
        }
        MPI_Barrier(w.comm);
        drop_window(&w);
    }
    return finish();
}
