/* MPI ends and starts again, and a rank that is early must not find what a late one published the time before. */
#include "versions/sessions.h"

#if OMPI_MAJOR_VERSION >= 5

#include <unistd.h>

int main(int argc, char **argv)
{
    /* Its PMIx server can take a rank that has finalized for one that has died, and then never answers its next fence.
     * Between hosts, its TCP transport also dials the ports of the earlier run. */
    if (OMPI_MAJOR_VERSION == 5) {
        start(&argc, &argv);
        return skip("Open MPI 5.0 can hang when MPI starts again, even without ext");
    }
    for (int round = 0; round < 3; round++) {
        struct session session = open_session("MPI_THREAD_SINGLE");
        struct window w = plan_window(ALLOCATED, session.all);
        const int64_t value = stamp(w.rank, round, 0);
        int counters;

        if (w.rank == round % w.size)
            usleep(50 * 1000);
        create_planned(&w, WORDS(1), "");
        MPI_Win_fence(0, w.win);
        put_words(&w, &value, 1, w.right, 0);
        MPI_Win_fence(0, w.win);
        CHECK_FILLED(w.words, 1, w.left, round);
        MPIX_Win_get_num_notify(w.win, w.rank, &counters);
        CHECK_EQ(counters, 0);
        drop_window(&w);
        close_session(&session);
    }
    return 0;
}

#endif
