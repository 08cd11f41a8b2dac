/* Parent and child free a window locally without ever having used it. The child has exited when the parent's search for
 * it ends, and the parent goes on.
 * test: rows=two,ucx launch=1 */
#include "spawn.h"
#include <signal.h>

int main(int argc, char **argv)
{
    MPI_Comm other, merged;
    int child_id = getpid();
    MPI_Win win;
    void *base;

    start(&argc, &argv);
    MPI_Comm_get_parent(&other);
    const bool child = other != MPI_COMM_NULL;
    if (!child)
        other = spawn(argv[0], 1);
    MPI_Intercomm_merge(other, child, &merged);
    MPI_Info info = info_from("no_locks=true");
    MPI_Win_allocate(WORDS(1), 1, info, merged, &base, &win);
    MPI_Info_free(&info);
    MPI_Bcast(&child_id, 1, MPI_INT, 1, merged);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&other);
    MPI_Win_free(&win);
    if (child)
        return finish();

    while (kill(child_id, 0) == 0)
        usleep(1000);
    for (int turn = 0; turn < 20; turn++) {
        linger();
        struct window w = make_window(ALLOCATED, WORDS(1), "");
        check_usable(&w);
        drop_window(&w);
    }
    return finish();
}
