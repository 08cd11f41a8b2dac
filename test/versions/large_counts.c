/* The _c calls: a count and a disp_unit that no int holds.
 * test: rows=two,ucx launch=2 timeout=180 */
#include "fixture.h"

#if OMPI_MAJOR_VERSION >= 6

static const MPI_Count COUNT = (MPI_Count)INT32_MAX + 4099;
enum { STRIDE = 4093 };

static void mark(unsigned char *bytes, int value)
{
    for (MPI_Count i = COUNT - 1; i >= 0; i -= STRIDE)
        bytes[i] = (unsigned char)(value + i % 64);
}

static void check_marks(const unsigned char *bytes, int value, int times)
{
    for (MPI_Count i = COUNT - 1; i >= 0; i -= STRIDE)
        CHECK_EQ(bytes[i], value + times * (i % 64));
}

/* Rank 0 is the origin, and rank 1 has the window. */
static void large_count(void)
{
    unsigned char *bytes = zeroed(COUNT, 1);
    MPI_Win win;

    MPI_Win_create_c(bytes, rank == 1 ? COUNT : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (rank == 0) {
        mark(bytes, 1);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        MPI_Put_c(bytes, COUNT, MPI_UINT8_T, 1, 0, COUNT, MPI_UINT8_T, win);
        MPI_Win_flush(1, win);
        MPI_Accumulate_c(bytes, COUNT, MPI_UINT8_T, 1, 0, COUNT, MPI_UINT8_T, MPI_SUM, win);
        MPI_Win_flush(1, win);
        MPI_Get_c(bytes, COUNT, MPI_UINT8_T, 1, 0, COUNT, MPI_UINT8_T, win);
        MPI_Win_unlock(1, win);
    }
    MPI_Win_free(&win);
    check_marks(bytes, 2, 2);
    free(bytes);
}

static void large_unit(void)
{
    const MPI_Aint unit = ((MPI_Aint)1 << 32) - 8;
    const int64_t value = stamp(rank, 1, 0);
    int64_t *words = zeroed(unit + WORDS(1), 1); /* untouched, so it takes no memory */
    MPI_Aint size, queried;
    void *base;
    MPI_Win win;

    MPI_Win_create_c(words, unit + WORDS(1), unit, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put_c(&value, 1, WORD, right, 1, 1, WORD, win);
    MPI_Win_fence(0, win);
    CHECK_FILLED(words + unit / WORDS(1), 1, left, 1);
    MPI_Win_free(&win);
    free(words);

    MPI_Win_allocate_shared_c(WORDS(1), unit, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    MPI_Win_shared_query_c(win, right, &size, &queried, &base);
    CHECK_EQ(queried, unit);
    MPI_Win_free(&win);
}

static void unit_past_the_limit(void)
{
    void *base;
    MPI_Win win;

    record_comm_errors(MPI_COMM_WORLD);
    CHECK_FAILS(MPI_Win_allocate_shared_c(WORDS(1), (MPI_Aint)1 << 32, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
                MPI_ERR_DISP);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    unit_past_the_limit();
    large_unit();
    large_count();
    return finish();
}

#else

int main(int argc, char **argv)
{
    start(&argc, &argv);
    return skip("large counts need Open MPI 6.0");
}

#endif
