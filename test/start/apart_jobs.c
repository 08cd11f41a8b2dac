/* Two jobs that may not look into each other share windows, though each has made its first window alone.
 * test: rows=two launch=1 mca=btl_vader_single_copy_mechanism=none mca=smsc=^cma,knem,xpmem */
#include "everything.h"
#include "faults/faults.h"
#include "load/spawn.h"

int main(int argc, char **argv)
{
    MPI_Comm other, merged;
    MPI_Win win;
    int64_t *word;

    start(&argc, &argv);
    MPI_Comm_get_parent(&other);
    const bool child = other != MPI_COMM_NULL;
    if (!child)
        other = spawn(argv[0], 1);
    stop_being_dumpable();
    put_in_bulk(MPI_COMM_WORLD, ALLOCATED);
    MPI_Intercomm_merge(other, child, &merged);

    /* The parent reads the child's card while that knows of no other job. */
    const int64_t value = stamp(child, 0, 0);
    if (child)
        usleep(300000);
    MPI_Win_allocate(WORDS(1), 1, MPI_INFO_NULL, merged, &word, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&value, 1, WORD, !child, 0, 1, WORD, win);
    MPI_Win_fence(0, win);
    CHECK_EQ(*word, stamp(!child, 0, 0));
    MPI_Win_free(&win);

    use_every_flavor(merged);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&other);
    CHECK_EQ(prctl(PR_SET_DUMPABLE, 1), 0);
    return finish();
}
