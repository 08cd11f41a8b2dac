/* A child frees a window with no_locks and exits. Its parent lets go of its memory on meeting the next child, and a
 * first question about the one that is gone is answered all the same.
 * test: paths rows=two launch=1 timeout=60 */
#include "spawn.h"
#include <signal.h>

/* At the parent, returns a window that only the parent still has. */
static struct window outlive(MPI_Comm *other, bool child)
{
    MPI_Comm merged;
    int id = getpid();

    MPI_Intercomm_merge(*other, child, &merged);
    struct window w = make_window_on(merged, ALLOCATED, WORDS(1), "");
    drop_window(&w); /* its barrier maps the child's memory */
    w = make_window_on(merged, ALLOCATED, WORDS(1), "no_locks=true");
    MPI_Bcast(&id, 1, MPI_INT, 1, merged);
    if (child)
        drop_window(&w);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(other);
    while (!child && kill(id, 0) == 0)
        usleep(1000);
    return w;
}

int main(int argc, char **argv)
{
    struct window windows[2];
    MPI_Comm other;

    start(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        outlive(&other, true);
        return finish();
    }
    for (int i = 0; i < 2; i++) {
        other = spawn(argv[0], 1);
        windows[i] = outlive(&other, false);
    }
    for (int i = 0; i < 2; i++) {
        MPI_Aint size = -1;
        int unit, count;
        void *base;

        record_errors(windows[i].win);
        CHECK_FAILS(MPIX_Win_get_num_notify(windows[i].win, 1, &count), MPI_ERR_WIN);
        MPI_Win_shared_query(windows[i].win, 1, &size, &unit, &base);
        CHECK_EQ(size, 0);
        drop_window(&windows[i]);
    }
    return finish();
}
