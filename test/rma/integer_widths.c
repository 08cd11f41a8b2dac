/* Fetch-and-op (sum, replace, no-op) and compare-and-swap work on 1-, 2-, 4- and 8-byte integers,
 * while other ranks update the adjacent elements; a sum that wraps does not carry into them. */
#include "check.h"

/* Each origin uses its own element on every target; the elements at both ends stay zero. */
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define DEFINE_CHECK(name, type, mpi_type)                                                                             \
    static void name(enum flavor flavor)                                                                               \
    {                                                                                                                  \
        MPI_Win win;                                                                                                   \
        type *memory = open_window(flavor, (nranks + 2) * sizeof(type), sizeof(type), &win);                           \
        type ones = (type)-1, three = 3, two = 2, last = (type)(ones - rank), old[6];                                  \
        int slot = rank + 1;                                                                                           \
                                                                                                                       \
        MPI_Win_lock_all(0, win);                                                                                      \
        for (int target = 0; target < nranks; target++) {                                                              \
            MPI_Fetch_and_op(&ones, &old[0], mpi_type, target, slot, MPI_REPLACE, win);                                \
            MPI_Fetch_and_op(NULL, &old[1], mpi_type, target, slot, MPI_NO_OP, win);                                   \
            MPI_Win_flush(target, win);                                                                                \
            MPI_Fetch_and_op(&three, &old[2], mpi_type, target, slot, MPI_SUM, win);                                   \
            MPI_Win_flush(target, win);                                                                                \
            MPI_Compare_and_swap(&ones, &three, &old[3], mpi_type, target, slot, win);                                 \
            MPI_Compare_and_swap(&last, &two, &old[4], mpi_type, target, slot, win);                                   \
            MPI_Fetch_and_op(NULL, &old[5], mpi_type, target, slot, MPI_NO_OP, win);                                   \
            MPI_Win_flush(target, win);                                                                                \
            type want[] = {0, ones, ones, two, two, last};                                                             \
            for (int i = 0; i < LENGTH(want); i++)                                                                     \
                CHECK_EQ(old[i], want[i]);                                                                             \
        }                                                                                                              \
        settle(win);                                                                                                   \
        CHECK_EQ(memory[0], 0);                                                                                        \
        for (int origin = 0; origin < nranks; origin++)                                                                \
            CHECK_EQ(memory[origin + 1], (type)(ones - origin));                                                       \
        CHECK_EQ(memory[nranks + 1], 0);                                                                               \
        MPI_Win_unlock_all(win);                                                                                       \
        close_window(flavor, memory, &win);                                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_CHECK(check_8_bytes, uint64_t, MPI_UINT64_T)
DEFINE_CHECK(check_4_bytes, uint32_t, MPI_UINT32_T)
DEFINE_CHECK(check_2_bytes, uint16_t, MPI_UINT16_T)
DEFINE_CHECK(check_1_byte, uint8_t, MPI_UINT8_T)

static void run(enum flavor flavor)
{
    check_8_bytes(flavor);
    check_4_bytes(flavor);
    check_2_bytes(flavor);
    check_1_byte(flavor);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(CREATED);
    run(ALLOCATED);
    return finish();
}
