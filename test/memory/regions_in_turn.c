/* Ten thousand attached blocks of MPI_Alloc_mem are all reached by load and store, and visiting them in turn neither
 * maps anything nor faults a page in again.
 * test: rows=two */
#include "memory.h"
#include "pvars.h"
#include <sys/resource.h>

enum { REGIONS = 10000 };

static long page_faults(void)
{
    struct rusage usage;
    CHECK_EQ(getrusage(RUSAGE_THREAD, &usage), 0);
    return usage.ru_minflt;
}

int main(int argc, char **argv)
{
    static int64_t *blocks[REGIONS];
    static MPI_Aint mine[REGIONS], theirs[REGIONS];
    MPI_Win win;

    start_counting(&argc, &argv);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    const long mappings = usage_now().mappings;
    for (int i = 0; i < REGIONS; i++) {
        const MPI_Aint size = i % 100 ? WORDS(1) << i % 12 : 256 * KIB;
        blocks[i] = alloc_mem(size);
        blocks[i][0] = stamp(rank, 0, i);
        MPI_Win_attach(win, blocks[i], size);
        MPI_Get_address(blocks[i], &mine[i]);
    }
    exchange_addresses(mine, theirs, REGIONS);
    for (int round = 0; round < 2; round++) {
        const long long loads = count_of(OPS_LOAD_STORE), faults = page_faults();
        for (int i = 0; i < REGIONS; i++)
            CHECK_EQ(get_word(win, right, theirs[i]), stamp(right, 0, i));
        CHECK_EQ(count_of(OPS_LOAD_STORE) - loads, REGIONS);
        if (round)
            CHECK_BELOW(page_faults() - faults, 100);
    }
    CHECK_BELOW(usage_now().mappings - mappings, REGIONS / 10);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < REGIONS; i++) {
        MPI_Win_detach(win, blocks[i]);
        MPI_Free_mem(blocks[i]);
    }
    CHECK_BELOW(segment_bytes(), KEPT);
    MPI_Win_free(&win);
    return finish_counting();
}
