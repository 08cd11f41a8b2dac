/* A program that makes and frees the same large window in a loop gets its pages back after two rounds, whether it is
 * allocated or lies over MPI_Alloc_mem. Only one such block is kept, and none of over 32 MiB.
 * test: paths rows=two */
#include "memory.h"

/* Returns how much of the window had pages before it was touched. */
static MPI_Aint fill_and_free(enum flavor flavor, MPI_Aint size)
{
    int64_t *words = flavor == CREATED ? alloc_mem(size) : NULL;
    const MPI_Aint count = size / WORDS(1), stride = 512;
    MPI_Win win;

    if (words)
        MPI_Win_create(words, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    else
        words = allocate(flavor, size, "", MPI_COMM_WORLD, &win);
    const MPI_Aint resident = resident_bytes(words, size);
    for (MPI_Aint at = 0; at < count; at += stride) {
        CHECK(flavor == CREATED || words[at] == 0);
        words[at] = stamp(rank, 0, at);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(get_word(win, right, WORDS(count - stride)), stamp(right, 0, count - stride));
    MPI_Win_free(&win);
    if (flavor == CREATED)
        MPI_Free_mem(words);
    return resident;
}

static void loop(enum flavor flavor, MPI_Aint size)
{
    fill_and_free(flavor, size);
    fill_and_free(flavor, size);
    CHECK_EQ(fill_and_free(flavor, size), size);
    CHECK_BELOW(segment_bytes(), size + KEPT);
}

/* These have no pages to give, and must not keep the loop from being noticed. */
static void leave_empty_spares(MPI_Aint size)
{
    MPI_Win wins[4];

    for (int i = 0; i < LENGTH(wins); i++)
        allocate(ALLOCATED, size, "", MPI_COMM_WORLD, &wins[i]);
    for (int i = 0; i < LENGTH(wins); i++)
        MPI_Win_free(&wins[i]);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    fill_and_free(ALLOCATED, 20 * MIB);
    CHECK_BELOW(segment_bytes(), KEPT);
    loop(ALLOCATED, 20 * MIB);
    loop(CREATED, 20 * MIB);
    leave_empty_spares(32 * MIB);
    loop(ALLOCATED, 32 * MIB);
    for (int round = 0; round < 3; round++)
        fill_and_free(ALLOCATED, 48 * MIB);
    CHECK_BELOW(segment_bytes(), KEPT);
    return finish();
}
