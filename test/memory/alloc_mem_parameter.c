/* Prints whether a block of MPI_Alloc_mem is shared memory before a window is made over it, and after. In every case it
 * outlives MPI_Finalize.
 * test: paths rows=two */
#include "memory.h"

int main(int argc, char **argv)
{
    MPI_Win win;

    start(&argc, &argv);
    int64_t *block = alloc_mem(WORDS(1));
    const bool before = mapping_has(block, " sh");
    *block = stamp(rank, 0, 0);
    MPI_Win_create(block, WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    CHECK_EQ(get_word(win, right, 0), stamp(right, 0, 0));
    MPI_Win_free(&win);
    if (rank == 0)
        printf("%s, then %s\n", before ? "shared" : "private", mapping_has(block, " sh") ? "shared" : "private");
    finish();
    return *block != stamp(rank, 0, 0);
}
