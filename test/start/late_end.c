/* No rank ends while another, which shares a window with it, has yet to call MPI_Finalize. Under some launchers Open
 * MPI's own barrier does not see to that.
 * test: rows=hosts */
#include "fixture.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(ALLOCATED, WORDS(1), "");
    check_usable(&w);
    MPI_Barrier(MPI_COMM_WORLD);
    for (const double end = MPI_Wtime() + 1; rank == 0 && MPI_Wtime() < end; usleep(10000))
        linger();
    free(w.first);
    MPI_Finalize();
    return 0;
}
