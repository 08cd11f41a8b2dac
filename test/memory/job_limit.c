/* A window that is larger than the job's memory limit of 256 MiB fails at creation, and a smaller one works.
 * test: rows=two */
#include "faults/faults.h"
#include "memory.h"
#include <sys/sysinfo.h>

static MPI_Aint swap_bytes(void)
{
    struct sysinfo host;
    CHECK_EQ(sysinfo(&host), 0);
    return (MPI_Aint)(host.totalswap * host.mem_unit);
}

int main(int argc, char **argv)
{
    MPI_Win win;
    void *base;

    start(&argc, &argv);
    record_comm_errors(MPI_COMM_WORLD);
    CHECK(!try_allocate(257 * MIB + swap_bytes(), MPI_COMM_WORLD, &win));
    CHECK_FAILS(MPI_Win_allocate_shared(129 * MIB + swap_bytes(), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
                MPI_ERR_NO_MEM);
    allocate(ALLOCATED, 255 * MIB, "", MPI_COMM_WORLD, &win);
    MPI_Win_free(&win);
    return finish();
}
