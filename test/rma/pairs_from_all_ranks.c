/* MPI_MAXLOC and MPI_MINLOC accumulate arrays of value-index pairs whose C layout has padding,
 * from all ranks at once; ties go to the lower index. */
#include "check.h"

enum { COUNT = 100 };

static int magnitude(int origin, int i)
{
    return 1 + (i * (origin + 1) + origin) % 3;
}

static int largest(int i)
{
    int best = 0;
    for (int origin = 1; origin < nranks; origin++)
        if (magnitude(origin, i) > magnitude(best, i))
            best = origin;
    return best;
}

/* `sign` makes every contribution beat the window's initial zero. */
#define DEFINE_CHECK(name, type, mpi_type)                                                                             \
    static void name(enum flavor flavor, MPI_Op op, int sign)                                                          \
    {                                                                                                                  \
        struct {                                                                                                       \
            type value;                                                                                                \
            int index;                                                                                                 \
        } mine[COUNT], *memory;                                                                                        \
        MPI_Win win;                                                                                                   \
                                                                                                                       \
        memory = open_window(flavor, sizeof mine, sizeof mine[0], &win);                                               \
        for (int i = 0; i < COUNT; i++) {                                                                              \
            mine[i].value = sign * magnitude(rank, i);                                                                 \
            mine[i].index = rank;                                                                                      \
        }                                                                                                              \
        MPI_Win_fence(0, win);                                                                                         \
        for (int target = 0; target < nranks; target++)                                                                \
            MPI_Accumulate(mine, COUNT, mpi_type, target, 0, COUNT, mpi_type, op, win);                                \
        MPI_Win_fence(0, win);                                                                                         \
        for (int i = 0; i < COUNT; i++) {                                                                              \
            CHECK_EQ(memory[i].value, sign *magnitude(largest(i), i));                                                 \
            CHECK_EQ(memory[i].index, largest(i));                                                                     \
        }                                                                                                              \
        close_window(flavor, memory, &win);                                                                            \
    }

DEFINE_CHECK(check_double_int, double, MPI_DOUBLE_INT)
DEFINE_CHECK(check_long_int, long, MPI_LONG_INT)
DEFINE_CHECK(check_short_int, short, MPI_SHORT_INT)

static void run(enum flavor flavor)
{
    check_double_int(flavor, MPI_MAXLOC, 1);
    check_long_int(flavor, MPI_MINLOC, -1);
    check_short_int(flavor, MPI_MAXLOC, 1);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(CREATED);
    run(ALLOCATED);
    return finish();
}
