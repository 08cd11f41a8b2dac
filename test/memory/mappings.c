/* Two thousand large windows, each accessed on every rank, take a few mappings per rank. Under `ulimit -v` small ones
 * share mappings too, and their address space comes back.
 * test: paths rows=two launch=8 timeout=240 */
#include "memory.h"
#include <sys/resource.h>

enum { WINDOWS = 2000 };

static void run(MPI_Aint size, int most_per_rank)
{
    static MPI_Win wins[WINDOWS];
    const long before = usage_now().mappings;

    for (int i = 0; i < WINDOWS; i++)
        *(int64_t *)allocate(ALLOCATED, size, "", MPI_COMM_WORLD, &wins[i]) = stamp(rank, i, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; rank < 2 && i < WINDOWS; i++)
        for (int target = 0; target < nranks; target++)
            CHECK_EQ(get_word(wins[i], target, 0), stamp(target, i, 0));
    CHECK_BELOW(usage_now().mappings - before, most_per_rank * nranks + 16);
    for (int i = 0; i < WINDOWS; i++)
        MPI_Win_free(&wins[i]);
}

int main(int argc, char **argv)
{
    struct rlimit limit;

    start(&argc, &argv);
    const long before_kib = status_field("VmSize:"), room_kib = 4 << 20;
    CHECK_EQ(getrlimit(RLIMIT_AS, &limit), 0);
    CHECK_EQ(setrlimit(RLIMIT_AS, &(struct rlimit){(before_kib + room_kib) * KIB, limit.rlim_max}), 0);
    run(16 * KIB, 16);
    CHECK_BELOW(status_field("VmSize:") - before_kib, (before_kib + room_kib) / 8);
    CHECK_EQ(setrlimit(RLIMIT_AS, &limit), 0);
    run(MIB + 4 * KIB, 4);
    return finish();
}
