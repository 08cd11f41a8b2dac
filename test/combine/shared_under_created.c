/* A shared window per host lies under a created window of all ranks. After one fence on both, every rank of a host
 * loads what was put through the created window.
 * test: rows=four,hosts launch=3 */
#include "fixture.h"

enum { STEPS = 300 };

int main(int argc, char **argv)
{
    const int64_t last = -1;
    MPI_Win members[2], both;

    start(&argc, &argv);
    struct window host = make_window(SHARED, WORDS(1), "no_locks=true");
    const volatile int64_t *parts = host.words - host.rank;
    members[0] = host.win;
    MPI_Win_create(host.words, WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &members[1]);
    MPIX_Win_combine(2, members, MPI_COMM_WORLD, &both);
    for (int64_t step = 1; step <= STEPS; step++) {
        MPI_Win_fence(0, both);
        MPI_Put(&step, 1, WORD, left, 0, 1, WORD, members[1]);
        MPI_Win_fence(0, both);
        for (int member = 0; member < host.size; member++)
            CHECK_EQ(parts[member], step);
    }

    /* A rank that has freed the shared window, which is local, holds up no other. */
    if (host.rank == 1)
        MPI_Win_free(&host.win);
    MPI_Win_fence(0, both);
    if (rank == 1)
        MPI_Put(&last, 1, WORD, 0, 0, 1, WORD, members[1]);
    MPI_Win_fence(0, both);
    if (rank == 0)
        CHECK_EQ(host.words[0], last);
    MPI_Win_free(&both);
    MPI_Win_free(&members[1]);
    drop_window(&host);
    return finish();
}
