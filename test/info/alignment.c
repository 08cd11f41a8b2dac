/* Allocated memory is aligned to 64 bytes, or to mpi_minimum_memory_alignment. In a contiguous shared window that can
 * hold for the first part only. */
#include "fixture.h"

static void run(enum flavor flavor, bool noncontig, int alignment)
{
    static char hints[100];
    struct window w[3];

    snprintf(hints, sizeof(hints), "alloc_shared_noncontig=%s;%s=%d", noncontig ? "true" : "false",
             alignment == 64 ? "no_such_key" : "mpi_minimum_memory_alignment", alignment);
    for (int i = 0; i < LENGTH(w); i++) {
        w[i] = make_window(flavor, WORDS(1 + 2 * i + rank), in_case = hints);
        if (flavor == ALLOCATED || noncontig || w[i].rank == 0)
            CHECK_EQ((uintptr_t)w[i].bytes % alignment, 0);
    }
    for (int i = 0; i < LENGTH(w); i++) {
        check_ring(&w[i], FENCE);
        drop_window(&w[i]);
    }
}

int main(int argc, char **argv)
{
    static const int alignments[] = {64, 256, 4096, 1 << 16, 1 << 21};

    start(&argc, &argv);
    for (int i = 0; i < LENGTH(alignments); i++) {
        run(ALLOCATED, false, alignments[i]);
        run(SHARED, false, alignments[i]);
        run(SHARED, true, alignments[i]);
    }
    return finish();
}
