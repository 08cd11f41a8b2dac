/* MPI_Finalize does not end the windows of a session: they still refuse a wrong free, and synchronise a right one. */
#include "versions/sessions.h"

#if OMPI_MAJOR_VERSION >= 5

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct session session = open_session("MPI_THREAD_SINGLE");
    struct window w = make_window_on(session.all, ALLOCATED, WORDS(1), "");
    MPI_Finalize();

    record_errors(w.win);
    MPI_Win_lock_all(0, w.win);
    MPI_Win copy = w.win;
    CHECK_FAILS(MPI_Win_free(&copy), MPI_ERR_RMA_SYNC);
    MPI_Win_unlock_all(w.win);
    check_usable(&w);
    drop_window(&w);
    close_session(&session);
    return 0;
}

#endif
