/* An origin that has rebound asks for the target's lock at once. The target still needs that lock to read its old
 * memory before it rebinds, so the origin must not get it first: directly, or through a combined handle.
 * test: ranks=2 rows=two,hosts,no-cma,ucx */
#include "fixture.h"

enum { STEPS = 4, MEMBERS = 3, DIRECTLY = -1 };

/* Each member is tried, since they are locked in an order of their own. */
static void run(enum epoch kind, int member)
{
    int64_t words[STEPS + 1] = {0};
    MPI_Win members[MEMBERS], combined;

    for (int i = 0; i < MEMBERS; i++)
        MPI_Win_create(words, WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &members[i]);
    MPIX_Win_combine(MEMBERS, members, MPI_COMM_WORLD, &combined);
    MPI_Win win = members[member == DIRECTLY ? 0 : member], handle = member == DIRECTLY ? win : combined;
    for (int step = 0; step < STEPS; step++) {
        const int64_t value = stamp(1, step, 0);
        if (rank == 1) {
            kind == LOCK_ALL ? MPI_Win_lock_all(0, handle) : MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, handle);
            if (step % 2)
                linger();
            MPI_Put(&value, 1, WORD, 0, 0, 1, WORD, win);
            kind == LOCK_ALL ? MPI_Win_unlock_all(handle) : MPI_Win_unlock(0, handle);
            tell(0, MPI_COMM_WORLD);
        } else if (rank == 0) {
            hear(1, MPI_COMM_WORLD);
            linger();
            linger();
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, handle);
            CHECK_EQ(words[step], value);
            MPI_Win_unlock(0, handle);
        }
        MPIX_Win_rebind(win, &words[step + 1], WORDS(1), 1);
    }
    MPI_Win_free(&combined);
    for (int i = 0; i < MEMBERS; i++)
        MPI_Win_free(&members[i]);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (int member = DIRECTLY; member < MEMBERS; member++) {
        run(EXCLUSIVE, member);
        run(LOCK_ALL, member);
    }
    return finish();
}
