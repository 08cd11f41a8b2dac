/* A lock is granted although all the other ranks take theirs over and over until it has been: an exclusive one among
 * shared ones that overlap, held briefly or for long, and either kind among exclusive ones.
 * test: rows=four,hosts,no-cma,seven */
#include "fixture.h"

enum { LONG_HOLD_US = 45000, LONGEST_RUN = 100, BRIEF_RUN = 200000 };

static void hold(int microseconds)
{
    int found;
    for (double end = MPI_Wtime() + 1e-6 * microseconds; MPI_Wtime() < end; usleep(200))
        MPI_Iprobe(MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void compete(const struct window *w, int loner, int its_type, int crowd_type, int hold_us)
{
    static int64_t round;

    round++;
    MPI_Barrier(w->comm);
    if (w->rank == loner) {
        for (int i = 1; i < w->size; i++)
            hear(MPI_ANY_SOURCE, w->comm);
        MPI_Win_lock(its_type, 0, 0, w->win);
        fetch_op(w, MPI_REPLACE, round, 0, 0);
        MPI_Win_unlock(0, w->win);
        return;
    }
    hold(hold_us * ((w->rank - loner + w->size) % w->size) / (w->size - 1)); /* so that they never let go together */
    for (int turns = 0, seen = 0; !seen; turns++) {
        CHECK(turns < (hold_us ? LONGEST_RUN : BRIEF_RUN));
        MPI_Win_lock(crowd_type, 0, 0, w->win);
        seen = fetch_op(w, MPI_NO_OP, 0, 0, 0) == round;
        if (turns == 0)
            tell(loner, w->comm);
        hold(seen ? 0 : hold_us);
        MPI_Win_unlock(0, w->win);
    }
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor <= ALLOCATED; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        for (int loner = 0; loner < 2; loner++) {
            in_case = "exclusive among brief shared";
            compete(&w, loner, MPI_LOCK_EXCLUSIVE, MPI_LOCK_SHARED, 0);
            in_case = "shared among exclusive";
            compete(&w, loner, MPI_LOCK_SHARED, MPI_LOCK_EXCLUSIVE, 0);
            in_case = "exclusive among exclusive";
            compete(&w, loner, MPI_LOCK_EXCLUSIVE, MPI_LOCK_EXCLUSIVE, 0);
            in_case = "exclusive among long shared";
            compete(&w, loner, MPI_LOCK_EXCLUSIVE, MPI_LOCK_SHARED, LONG_HOLD_US);
        }
        drop_window(&w);
    }
    return finish();
}
