/* Ten thousand communicators come and go, each with a window, and the process holds no more than before. They are
 * alive a few at a time, so that Open MPI reuses their context ids in changing orders.
 * test: rows=two,hosts launch=2 timeout=240 */
#include "usage.h"

enum { WARM_UP = 3000, COMMUNICATORS = 10000, ALIVE = 7 };

static void run(int count)
{
    MPI_Comm comms[ALIVE];
    uint64_t state = 1;

    for (int i = 0; i < ALIVE; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < count; i++) {
        MPI_Comm *comm = &comms[draw(&state, ALIVE)];
        MPI_Comm_free(comm);
        if (i % 2)
            MPI_Comm_dup(MPI_COMM_WORLD, comm);
        else
            MPI_Comm_split(MPI_COMM_WORLD, 0, rank, comm);
        cycle(i % SHARED, *comm, MPI_INFO_NULL, true, i);
    }
    for (int i = 0; i < ALIVE; i++)
        MPI_Comm_free(&comms[i]);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(WARM_UP);
    const struct usage before = usage_now();
    run(COMMUNICATORS);
    check_no_growth(before, 96);
    return finish();
}
