/* Ranks know who shares their host even in a window that is made before any message has passed between them, when Open
 * MPI's groups still hold placeholders. So only one rank of each host sends to the other in a fence.
 * test: rows=hosts launch=8 */
#include "pvars.h"

int main(int argc, char **argv)
{
    void *base;
    MPI_Win win;

    start_counting(&argc, &argv);
    MPI_Win_allocate(0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    long long sent = -count_of(NETWORK_MESSAGES);
    MPI_Win_fence(0, win);
    sent += count_of(NETWORK_MESSAGES);
    MPI_Allreduce(MPI_IN_PLACE, &sent, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(sent, 2);
    MPI_Win_free(&win);
    return finish_counting();
}
