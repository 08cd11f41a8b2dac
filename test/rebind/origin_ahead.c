/* Under one open lock_all, a rebind waits for nobody, and what an origin issues after its n-th rebind waits for the
 * target's n-th. Each old buffer is unmapped, and the next may get its address, so a stale key would show.
 * test: ranks=2 */
#include "fixture.h"
#include <sys/mman.h>

enum { ROUNDS = 16, MOST = 20000 };

/* Rank 0 rebinds only after hearing that every origin has rebound and issued its put. */
static void gather(const struct window *w, int round)
{
    static int64_t data[MOST], *old;
    int count = round % 2 ? MOST : 1;

    if (rank != 0) {
        fill(data, count, rank, round);
        MPIX_Win_rebind(w->win, NULL, 0, 1);
        MPIX_Put_notify(data, count, WORD, 0, WORDS(rank * MOST), count, WORD, 0, w->win);
        tell(0, w->comm);
        MPI_Win_flush(0, w->win);
        return;
    }
    for (int origin = 1; origin < nranks; origin++)
        hear(origin, w->comm);
    if (round % 4 < 2)
        linger();
    CHECK_EQ(notified(w->win, 0), round * (nranks - 1));
    for (int origin = 1; origin < nranks && old; origin++)
        CHECK_FILLED(&old[(long)origin * MOST], 1, origin, round - 1);
    if (old)
        munmap(old, WORDS(nranks * MOST));

    int64_t *fresh = mmap(NULL, WORDS(nranks * MOST), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(fresh != MAP_FAILED);
    MPIX_Win_rebind(w->win, fresh, WORDS(nranks * MOST), 1);
    MPIX_Win_wait_notify(w->win, 0, (MPI_Count)(round + 1) * (nranks - 1));
    for (int origin = 1; origin < nranks; origin++)
        CHECK_FILLED(&fresh[(long)origin * MOST], count, origin, round);
    old = fresh;
}

/* An origin that issues nothing may get several bindings ahead. */
static void far_ahead(const struct window *w)
{
    enum { BINDINGS = 5 };
    static int64_t words[BINDINGS];
    int64_t one = 1;

    for (int origin = 1; origin < nranks && rank == 0; origin++)
        hear(origin, w->comm);
    for (int i = 0; i < BINDINGS; i++) {
        if (rank == 0)
            linger();
        MPIX_Win_rebind(w->win, &words[i], WORDS(1), 1);
    }
    MPI_Accumulate(&one, 1, WORD, 0, 0, 1, WORD, MPI_SUM, w->win);
    if (rank != 0)
        tell(0, w->comm);
    quiesce(w);
    for (int i = 0; i < BINDINGS; i++)
        CHECK_EQ(words[i], rank == 0 && i == BINDINGS - 1 ? nranks : 0);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(CREATED, 0, "osc_ext_num_notify=1");
    begin_epoch(&w, LOCK_ALL);
    for (int round = 0; round < ROUNDS; round++)
        gather(&w, round);
    far_ahead(&w);
    end_epoch(&w, LOCK_ALL);
    drop_window(&w);
    return finish();
}
