/* Rank 0 starts operations to ranks that have no window yet, and only then sends them the first message of the job,
 * which they wait for. So looking for their addresses must not hold up Open MPI's own look-ups.
 * test: ranks=2 not-rows=eager */
#include "fixture.h"

int main(int argc, char **argv)
{
    const int64_t value = 7;
    int64_t word = 0;
    MPI_Win win;

    start(&argc, &argv);
    if (rank != 0)
        hear(0, MPI_COMM_WORLD);
    MPI_Win_create(&word, sizeof word, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (rank == 0) {
        MPI_Win_lock_all(0, win);
        for (int target = 0; target < nranks; target++)
            MPI_Put(&value, 1, WORD, target, 0, 1, WORD, win);
        for (int target = 1; target < nranks; target++) {
            linger();
            tell(target, MPI_COMM_WORLD);
        }
        MPI_Win_unlock_all(win);
    }
    MPI_Win_free(&win);
    CHECK_EQ(word, value);
    return finish();
}
