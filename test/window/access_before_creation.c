/* Operations on a target that has not created the window return, and take effect once it has, not before.
 * Rank 0 creates only after all others have issued theirs. The first round is the job's first contact.
 * test: ranks=2 not-rows=eager */
#include "fixture.h"

enum { INITIAL, SUM, SLOTS };

static void run(enum epoch kind, int assertion)
{
    MPI_Group target = group_of_one(MPI_COMM_WORLD, 0), all, origins;
    int64_t *memory = zeroed(SLOTS + nranks, sizeof(int64_t)), mine = stamp(rank, 0, 0), one = 1, got = 0;
    MPI_Win win;

    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Group_difference(all, target, &origins);
    if (rank == 0) {
        for (int origin = 1; origin < nranks; origin++)
            hear(origin, MPI_COMM_WORLD);
        linger();
        memory[INITIAL] = 42;
        memory[SUM] = 100;
    }
    MPI_Win_create(memory, WORDS(SLOTS + nranks), sizeof(int64_t), MPI_INFO_NULL, MPI_COMM_WORLD, &win);

    if (rank != 0) {
        /* Synchronisation calls may wait for the target, but these have no need to. */
        if (kind == PSCW)
            MPI_Win_start(target, 0, win);
        else if (kind == LOCK_ALL)
            MPI_Win_lock_all(assertion, win);
        else
            MPI_Win_lock(MPI_LOCK_SHARED, 0, assertion, win);
        MPI_Get(&got, 1, WORD, 0, INITIAL, 1, WORD, win);
        MPI_Accumulate(&one, 1, WORD, 0, SUM, 1, WORD, MPI_SUM, win);
        MPI_Put(&mine, 1, WORD, 0, SLOTS + rank, 1, WORD, win);
        tell(0, MPI_COMM_WORLD);
        if (kind == PSCW)
            MPI_Win_complete(win);
        else if (kind == LOCK_ALL)
            MPI_Win_unlock_all(win);
        else
            MPI_Win_unlock(0, win);
        CHECK_EQ(got, 42);
    } else if (kind == PSCW) {
        MPI_Win_post(origins, 0, win);
        MPI_Win_wait(win);
    }
    MPI_Win_free(&win);

    if (rank == 0) {
        CHECK_EQ(memory[SUM], 100 + nranks - 1);
        for (int origin = 1; origin < nranks; origin++)
            CHECK_FILLED(&memory[SLOTS + origin], 1, origin, 0);
    }
    free(memory);
    MPI_Group_free(&target);
    MPI_Group_free(&origins);
    MPI_Group_free(&all);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    in_case = "lock";
    run(LOCK_EACH, MPI_MODE_NOCHECK);
    in_case = "lock_all";
    run(LOCK_ALL, MPI_MODE_NOCHECK);
    in_case = "pscw";
    run(PSCW, 0);
    return finish();
}
