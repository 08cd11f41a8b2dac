/* osc_ext_check reports the windows, epochs and requests that are open at MPI_Finalize, once for each place.
 * test: mistakes rows=two,hosts mca=osc_ext_check=1 */
#include "capture.h"

#define AT(line, call) ((line) = __LINE__, call)

int main(int argc, char **argv)
{
    int made = 0, locked, asked, got, *memory;
    static MPI_Request request; /* so that a leak checker does not report it too */
    MPI_Win wins[3];

    start(&argc, &argv);
    capture("leaks");
    for (volatile int i = 0; i < 3; i++)
        AT(made, MPI_Win_allocate(sizeof got, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &wins[i]));
    MPI_Win_set_name(wins[0], "freed");
    MPI_Win_lock_all(0, wins[0]);
    AT(asked, MPI_Rget(&got, 1, MPI_INT, right, 0, 1, MPI_INT, wins[0], &request));
    MPI_Win_unlock_all(wins[0]);
    MPI_Win_free(&wins[0]);
    MPI_Win_set_name(wins[1], "locked");
    AT(locked, MPI_Win_lock(MPI_LOCK_SHARED, right, 0, wins[1]));
    MPI_Win_fence(0, wins[2]);
    MPI_Finalize();
    release();

    CHECK_PRINTED(3, "osc ext: check: ");
    CHECK_PRINTED(1, "leaks.c:%d, was never freed", made);
    CHECK_PRINTED(1, "epoch left open at MPI_Finalize: window \"locked\" has one from MPI_Win_lock by rank %d", rank);
    CHECK_PRINTED(1, "leaks.c:%d that was never closed", locked);
    CHECK_PRINTED(1, "request left open at MPI_Finalize: window \"freed\" has one from MPI_Rget by rank %d", rank);
    CHECK_PRINTED(1, "leaks.c:%d that was never waited for", asked);
    return 0;
}
