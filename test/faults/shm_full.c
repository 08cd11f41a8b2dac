/* In a small /dev/shm, windows that don't fit fail at creation, and what was freed can be had again.
 * test: rows=two */
#include "faults.h"

enum { MIB = 1 << 20, MOST_WINDOWS = 200 };

static int fill_up(MPI_Aint size)
{
    MPI_Win wins[MOST_WINDOWS];
    int count = 0;
    void *spare;

    while (try_allocate(size, MPI_COMM_SELF, &wins[count]))
        CHECK(++count < MOST_WINDOWS);
    /* MPI_Alloc_mem has the heap to fall back on. */
    MPI_Alloc_mem(4 * MIB, MPI_INFO_NULL, &spare);
    memset(spare, 1, 4 * MIB);
    MPI_Free_mem(spare);
    for (int i = 0; i < count; i++)
        MPI_Win_free(&wins[i]);
    return count;
}

int main(int argc, char **argv)
{
    MPI_Win win;
    void *base;

    start(&argc, &argv);
    record_comm_errors(MPI_COMM_WORLD);
    record_comm_errors(MPI_COMM_SELF);
    check_every_flavor();
    CHECK(!try_allocate(64 * MIB, MPI_COMM_WORLD, &win));
    CHECK_FAILS(MPI_Win_allocate_shared(64 * MIB, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win), MPI_ERR_NO_MEM);
    if (rank == 0) {
        int count = fill_up(MIB);
        CHECK(count > 8);
        CHECK(fill_up(2 * MIB) >= count / 2);
        CHECK_EQ(fill_up(MIB), count);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    check_every_flavor();
    return finish();
}
