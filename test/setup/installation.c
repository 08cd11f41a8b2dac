/* A user's program, which installation.sh runs.
 * test: rows=one timeout=180 */
#include <mpix_osc_ext.h>

int main(int argc, char **argv)
{
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);
    MPI_Win_free(&win);
    return MPI_Finalize();
}
