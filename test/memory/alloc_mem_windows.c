/* A window over all or part of a block of MPI_Alloc_mem is reached by load and store, and the block keeps its contents.
 * Only the pages near the window move, and none is touched for that. The block stays private to a parent that forks,
 * goes back when it is freed, and outlives MPI_Finalize if it is not.
 * test: paths rows=two,no-cma */
#include "memory.h"
#include "pvars.h"

/* Returns the block, over which there is no window any more. */
static int64_t *run(int words, int first, int exposed)
{
    int64_t *block = alloc_mem(WORDS(words)), value = stamp(rank, 1, 0);
    MPI_Win win;

    fill(block, words, rank, 0);
    MPI_Win_create(block + first, WORDS(exposed), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    CHECK_FILLED(block, words, rank, 0);
    const long long loads = count_of(OPS_LOAD_STORE);
    CHECK_EQ(get_word(win, right, WORDS(exposed - 1)), stamp(right, 0, first + exposed - 1));
    CHECK_EQ(count_of(OPS_LOAD_STORE) - loads, 1);
    MPI_Win_fence(0, win);
    CHECK(is_private_after_fork(block + first, false));
    MPI_Win_fence(0, win);
    MPI_Put(&value, 1, WORD, right, 0, 1, WORD, win);
    MPI_Win_fence(0, win);
    CHECK_FILLED(block + first, 1, left, 1);
    MPI_Win_free(&win);
    CHECK(is_private_after_fork(block + first, true));
    block[first] = stamp(rank, 0, first);
    return block;
}

static void sparse_block(void)
{
    const MPI_Aint size = 1024 * MIB, before = segment_bytes();
    char *block = alloc_mem(size);
    MPI_Win win;

    block[size / 2] = 1;
    block[size - 1] = 2;
    MPI_Win_create(block + size / 2, 1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    CHECK(mapping_has(block + size / 2, " sh") && !mapping_has(block, " sh") && !mapping_has(block + size - 1, " sh"));
    MPIX_Win_rebind(win, block, size, 1);
    CHECK(mapping_has(block, " sh") && mapping_has(block + size - 1, " sh"));
    CHECK_BELOW(segment_bytes() - before, 8 * MIB);
    CHECK(block[size / 2] == 1 && block[size - 1] == 2);
    MPI_Win_free(&win);
    MPI_Free_mem(block);
}

/* A fork copies only so much. A large window must not use that up at the cost of a small block beside another window.
 */
static void bystander_after_large_window(void)
{
    char *large = alloc_mem(64 * MIB);
    int64_t *exposed = alloc_mem(3000), *bystander = alloc_mem(3000);
    MPI_Win wins[2];

    MPI_Win_create(large, 64 * MIB, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &wins[0]);
    MPI_Win_create(exposed, 3000, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &wins[1]);
    *bystander = 0;
    CHECK(mapping_has(bystander, " sh") && is_private_after_fork(bystander, true));
    for (int i = 0; i < LENGTH(wins); i++)
        MPI_Win_free(&wins[i]);
    MPI_Free_mem(large);
    MPI_Free_mem(exposed);
    MPI_Free_mem(bystander);
}

int main(int argc, char **argv)
{
    enum { LARGE = 3 << 20 };
    static const int sizes[] = {1, 1000, 16 << 10, 20001, LARGE};
    static int64_t *volatile large, *volatile small; /* never freed, but in sight of a leak checker */

    start_counting(&argc, &argv);
    bystander_after_large_window();
    int64_t *bystander = alloc_mem(WORDS(1));
    for (int i = 0; i < LENGTH(sizes); i++) {
        MPI_Free_mem(run(sizes[i], 0, sizes[i]));
        MPI_Free_mem(run(sizes[i], sizes[i] / 3, 1 + sizes[i] / 3));
        MPI_Free_mem(run(sizes[i], sizes[i] - 1, 1));
    }
    sparse_block();
    CHECK_BELOW(segment_bytes(), KEPT);
    *bystander = 0;
    CHECK(is_private_after_fork(bystander, true));

    large = run(LARGE, LARGE / 2, 1);
    small = run(1, 0, 1);
    finish_counting();
    for (int i = 0; i < LARGE; i++)
        if (large[i] != stamp(rank, 0, i))
            return 1;
    return *small != stamp(rank, 0, 0) || !is_private_after_fork(small, true) ||
           !is_private_after_fork(large + LARGE / 2, true);
}
