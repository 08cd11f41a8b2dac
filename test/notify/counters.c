/* A window has no counters until it is given some. MPIX_Win_set_num_notify takes a different number on each rank, up to
 * tens of thousands, synchronises and zeroes; reading and resetting need no epoch. */
#include "fixture.h"

static int number_on(int member, int scale)
{
    return scale * (member + 1);
}

static void run(const struct window *w, int scale)
{
    int last = number_on(w->rank, scale) - 1, n;
    MPI_Count value;

    if (w->rank == scale % w->size)
        linger();
    MPIX_Win_set_num_notify(w->win, MPI_INFO_NULL, last + 1);
    /* At once: the call has synchronised, so nothing that is sent now is zeroed. */
    MPI_Win_lock(MPI_LOCK_SHARED, w->right, 0, w->win);
    for (int i = 0; i < 3; i++)
        MPIX_Win_flush_notify(w->right, number_on(w->right, scale) - 1, w->win);
    MPIX_Put_notify(NULL, 0, WORD, w->right, at(w, w->right, 0), 0, WORD, 0, w->win);
    MPIX_Put_notify(NULL, 0, WORD, MPI_PROC_NULL, 0, 0, WORD, 0, w->win);
    MPI_Win_unlock(w->right, w->win);
    for (int member = 0; member < w->size; member++) {
        MPIX_Win_get_num_notify(w->win, member, &n);
        CHECK_EQ(n, number_on(member, scale));
    }

    while (notified(w->win, last) < 3) /* reading alone drives progress */
        sched_yield();
    MPI_Barrier(w->comm);
    for (int idx = 0; idx <= last; idx += idx < 8 || idx > last - 1000 ? 1 : 997)
        CHECK_EQ(notified(w->win, idx), idx == last ? 3 : idx == 0);
    MPIX_Win_reset_notify_value(w->win, 0, &value);
    CHECK_EQ(value, 1);
    CHECK_EQ(notified(w->win, 0), 0);
    MPIX_Win_wait_notify(w->win, 0, 0);
    MPIX_Win_wait_notify(w->win, last, 2);
    CHECK_EQ(notified(w->win, last), 3); /* waiting takes nothing away */
}

int main(int argc, char **argv)
{
    int n;

    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        MPIX_Win_get_num_notify(w.win, w.right, &n);
        CHECK_EQ(n, 0);
        run(&w, 2);
        run(&w, 2);
        run(&w, 30001);
        run(&w, 3);
        MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 0);
        MPIX_Win_get_num_notify(w.win, w.right, &n);
        CHECK_EQ(n, 0);
        drop_window(&w);
    }
    return finish();
}
