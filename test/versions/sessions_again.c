/* MPI ends and starts again, and a rank that is early must not find what a late one published the time before. */
#include "versions/sessions.h"

#if OMPI_MAJOR_VERSION >= 5

#include <unistd.h>

static bool spans_hosts(void)
{
    const char *all = getenv("OMPI_COMM_WORLD_SIZE"), *here = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    return all && here && strcmp(all, here) != 0;
}

int main(int argc, char **argv)
{
    if (OMPI_MAJOR_VERSION == 5 && spans_hosts()) {
        start(&argc, &argv);
        return skip("Open MPI 5.0's own TCP transport fails between hosts when MPI starts again");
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
