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

/* MPI_Win_allocate returns memory aligned for long double on every rank, whatever sizes the others ask for.
 * MPI-3.1 leaves alignment open; MPI-4.0 requires it. */
static void holds_a_long_double(int spare_bytes)
{
    long double *memory, value = 1.0L / (rank + 3);
    MPI_Win win;

    MPI_Win_allocate(sizeof *memory + spare_bytes, sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    CHECK_EQ((uintptr_t)memory % _Alignof(long double), 0);

    *memory = 0;
    MPI_Win_fence(0, win);
    MPI_Accumulate(&value, 1, MPI_LONG_DOUBLE, right, 0, 1, MPI_LONG_DOUBLE, MPI_SUM, win);
    MPI_Win_fence(0, win);
    CHECK_EQ(*memory, 1.0L / (left + 3));
    MPI_Win_free(&win);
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
    holds_a_long_double(0);
    holds_a_long_double(8);
    holds_a_long_double(2 * rank + 1);
    return finish();
}
