/* A window's pages come when they are first touched, also where an earlier window has been, and start as zeros. Large
 * windows ask for huge pages.
 * test: paths rows=two */
#include "memory.h"

static void run(enum flavor flavor, const char *hints, MPI_Aint size)
{
    const MPI_Aint before = segment_bytes(), slack = 4 * MIB; /* a touch may bring a huge page */
    MPI_Win win;

    in_case = hints;
    int64_t *words = allocate(flavor, size, hints, MPI_COMM_WORLD, &win);
    const MPI_Aint last = size / WORDS(1) - 1;
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_BELOW(segment_bytes() - before, 256 * KIB);
    if (flavor == SHARED || size > KEPT)
        CHECK_EQ(resident_bytes(words, size), 0);
    if (access("/sys/kernel/mm/transparent_hugepage", F_OK) == 0)
        CHECK(mapping_has(words, " hg"));
    CHECK_EQ((uintptr_t)words % (2 * MIB), 0);
    MPI_Barrier(MPI_COMM_WORLD);

    CHECK_EQ(words[last], 0);
    words[last] = stamp(rank, 0, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(get_word(win, right, WORDS(last)), stamp(right, 0, 0));
    CHECK_BELOW(segment_bytes() - before, nranks * slack);
    MPI_Barrier(MPI_COMM_WORLD);
    for (MPI_Aint i = 0; size <= KEPT && i < last; i += 100) {
        CHECK_EQ(words[i], 0);
        words[i] = 1;
    }
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window first = make_window(ALLOCATED, WORDS(1), "");
    for (int round = 0; round < 4; round++) {
        const MPI_Aint size = round < 2 ? 512 * MIB : 2 * MIB;
        run(ALLOCATED, "", size);
        run(SHARED, "", size);
        run(SHARED, "alloc_shared_noncontig=true", size);
    }
    drop_window(&first);
    return finish();
}
