/* A million windows come and go, and the process holds no more than after the first few thousand. One in 101 is used,
 * and one in 17 is freed with a barrier.
 * test: rows=two,hosts launch=2 timeout=240 */
#include "usage.h"

enum { WARM_UP = 50000, CYCLES = 1000000 };

static void run(int count, MPI_Info local_free)
{
    for (int i = 0; i < count; i++)
        cycle(i % SHARED, MPI_COMM_WORLD, i % 17 ? local_free : MPI_INFO_NULL, i % 101 == 0, i);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    MPI_Info local_free = info_from("no_locks=true");
    run(WARM_UP, local_free);
    const struct usage before = usage_now();
    run(CYCLES, local_free);
    check_no_growth(before, 96);
    MPI_Info_free(&local_free);
    return finish();
}
