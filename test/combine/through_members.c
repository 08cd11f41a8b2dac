/* Epochs other than fence may be opened through the combined handle and closed through the members, or the reverse,
 * and a peer may do otherwise. Test on the handle succeeds for all members or for none. */
#include "members.h"

enum step { OPEN, CLOSE_ACCESS, CLOSE_EXPOSURE };

static void take_step(const struct window *w, enum epoch kind, enum step step)
{
    if (kind == PSCW && step == OPEN)
        MPI_Win_post(w->group, 0, w->win);
    else if (kind == PSCW)
        step == CLOSE_ACCESS ? MPI_Win_complete(w->win) : MPI_Win_wait(w->win);
    else if (kind == LOCK_ALL && step != CLOSE_EXPOSURE)
        step == OPEN ? MPI_Win_lock_all(0, w->win) : MPI_Win_unlock_all(w->win);
    for (int target = 0; kind == LOCK_EACH && step != CLOSE_EXPOSURE && target < w->size; target++)
        step == OPEN ? MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w->win) : MPI_Win_unlock(target, w->win);
}

static void on_set(const struct set *s, enum epoch kind, enum step step, bool by_members)
{
    const struct window *windows = by_members ? s->member : &s->all;
    int count = by_members ? s->count : 1;

    for (int i = 0; i < count; i++)
        take_step(&windows[i], kind, step);
    for (int i = 0; i < count && kind == PSCW && step == OPEN; i++)
        MPI_Win_start(windows[i].group, 0, windows[i].win);
}

static void mixed(const struct set *s, enum epoch kind, int round)
{
    int choice = round + 3 * rank;

    MPI_Barrier(MPI_COMM_WORLD);
    on_set(s, kind, OPEN, choice & 1);
    put_on_each(s, round);
    on_set(s, kind, CLOSE_ACCESS, choice & 2);
    on_set(s, kind, CLOSE_EXPOSURE, choice & 4);
    if (kind != PSCW) {
        MPI_Barrier(MPI_COMM_WORLD);
        sync_own_memory(&s->all);
    }
    check_each(s, round);
}

/* Every member but the first is complete. Test must leave them all exposed, or the waits below would fail. */
static void test_is_all_or_none(const struct set *s)
{
    int done;

    MPI_Barrier(MPI_COMM_WORLD);
    on_set(s, PSCW, OPEN, false);
    put_on_each(s, 30);
    for (int m = 1; m < s->count; m++)
        MPI_Win_complete(s->member[m].win);
    MPI_Barrier(MPI_COMM_WORLD);
    linger();
    MPI_Win_test(s->all.win, &done);
    CHECK(!done);
    MPI_Win_complete(s->member[0].win);
    on_set(s, PSCW, CLOSE_EXPOSURE, true);
    check_each(s, 30);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {[PSCW] = "pscw", [LOCK_ALL] = "lock_all", [LOCK_EACH] = "shared locks"};

    start(&argc, &argv);
    struct set s = make_set(WORDS(1), false);
    test_is_all_or_none(&s);
    for (enum epoch kind = PSCW; kind <= LOCK_EACH; kind++)
        for (int round = 0; round < 8; round++) {
            in_epoch = names[kind];
            mixed(&s, kind, round);
        }
    drop_set(&s);
    return finish();
}
