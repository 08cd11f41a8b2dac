/* With osc_ext_num_notify, counters exist from creation on: a notified put that is issued before the target has created
 * the window is counted, while its origin only waits for a message.
 * test: ranks=2 not-rows=eager */
#include "fixture.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    MPI_Info info = info_from("osc_ext_num_notify=2");
    for (enum flavor flavor = CREATED; flavor <= ALLOCATED; flavor++) {
        int64_t *own = zeroed(nranks, sizeof(int64_t)), *memory = own, value = stamp(0, flavor, rank);
        MPI_Win win;

        for (int origin = 1; origin < nranks && rank == 0; origin++)
            hear(origin, MPI_COMM_WORLD);
        if (flavor == CREATED)
            MPI_Win_create(own, WORDS(nranks), 1, info, MPI_COMM_WORLD, &win);
        else
            MPI_Win_allocate(WORDS(nranks), 1, info, MPI_COMM_WORLD, &memory, &win);
        MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
        MPIX_Put_notify(&value, 1, WORD, 0, WORDS(rank), 1, WORD, 1, win);
        if (rank == 0) {
            MPIX_Win_wait_notify(win, 1, nranks);
            CHECK_FILLED(memory, nranks, 0, flavor);
            for (int origin = 1; origin < nranks; origin++)
                tell(origin, MPI_COMM_WORLD);
        } else {
            tell(0, MPI_COMM_WORLD);
            hear(0, MPI_COMM_WORLD);
        }
        MPI_Win_unlock_all(win);
        MPI_Win_free(&win);
        free(own);
    }
    MPI_Info_free(&info);
    return finish();
}
