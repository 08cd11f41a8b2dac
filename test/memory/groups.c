/* Thousands of different groups come and go, each with a window, and the process holds no more than before.
 * test: paths rows=two launch=7 timeout=240 */
#include "memory.h"

enum { WARM_UP = 300, GROUPS = 1500 };

static void run(int count, uint64_t *state)
{
    MPI_Info no_locks = info_from("no_locks=true");

    for (int i = 0; i < count; i++) {
        MPI_Comm comm;
        MPI_Win win;
        int64_t own;
        int key = 0;

        for (int other = 0; other < nranks; other++) {
            const int drawn = draw(state, 1000);
            key = other == rank ? drawn : key;
        }
        MPI_Comm_split(MPI_COMM_WORLD, 0, key, &comm);
        if (i % 3)
            allocate(ALLOCATED, WORDS(1), i % 3 == 1 ? "no_locks=true" : "", comm, &win);
        else
            MPI_Win_create(&own, WORDS(1), 1, no_locks, comm, &win);
        if (i % 2)
            MPI_Comm_free(&comm);
        MPI_Win_free(&win);
        if (comm != MPI_COMM_NULL)
            MPI_Comm_free(&comm);
    }
    MPI_Info_free(&no_locks);
}

int main(int argc, char **argv)
{
    uint64_t state = 1;

    start(&argc, &argv);
    run(WARM_UP, &state);
    const struct usage before = usage_now();
    const MPI_Aint segment_before = segment_bytes();
    run(GROUPS, &state);
    CHECK_BELOW(segment_bytes() - segment_before, 32 * KIB);
    check_no_growth(before, 128);
    return finish();
}
