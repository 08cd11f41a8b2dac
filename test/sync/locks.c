/* An exclusive lock excludes other origins' operations and the owner's loads and stores; shared locks, and locks on
 * different targets or windows, are held at the same time. */
#include "fixture.h"

enum { ROUNDS = 25 };

/* An increment made of a get and a put, or at the owner of a load and a store, is safe only under exclusion. */
static void increments(const struct window *w)
{
    for (int round = 0; round < ROUNDS; round++) {
        int target = round % 2 ? 0 : w->size - 1;
        int64_t value;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w->win);
        if (target == w->rank) {
            value = w->words[0];
            sched_yield();
            w->words[0] = value + 1;
        } else {
            get_words(w, &value, 1, target, 0);
            MPI_Win_flush(target, w->win);
            value++;
            put_words(w, &value, 1, target, 0);
        }
        MPI_Win_unlock(target, w->win);
    }
    MPI_Barrier(w->comm);
    sync_own_memory(w);
    CHECK_EQ(w->words[0],
             w->size * (int)((w->rank == 0) * (ROUNDS / 2) + (w->rank == w->size - 1) * ((ROUNDS + 1) / 2)));
}

/* The others ask while rank 0 holds its own lock, and see only what it left. */
static void owner_holds(const struct window *w, bool by_lock_all)
{
    int64_t got = 0;

    MPI_Barrier(w->comm);
    if (w->rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        w->words[0] = -1;
        MPI_Barrier(w->comm);
        linger();
        w->words[0] = 7;
        MPI_Win_unlock(0, w->win);
        return;
    }
    MPI_Barrier(w->comm);
    by_lock_all ? MPI_Win_lock_all(0, w->win) : MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
    get_words(w, &got, 1, 0, 0);
    by_lock_all ? MPI_Win_unlock_all(w->win) : MPI_Win_unlock(0, w->win);
    CHECK_EQ(got, 7);
}

/* Every rank is inside its epoch, with an operation complete, when they meet. */
static void held_together(const struct window *w, int type, int target, int assertion)
{
    MPI_Barrier(w->comm);
    MPI_Win_lock(type, target, assertion, w->win);
    int64_t before = fetch_op(w, MPI_NO_OP, 0, target, 1);
    MPI_Barrier(w->comm);
    fetch_op(w, MPI_SUM, 1, target, 1);
    MPI_Barrier(w->comm);
    CHECK_EQ(fetch_op(w, MPI_NO_OP, 0, target, 1) - before, type == MPI_LOCK_SHARED ? w->size : 1);
    MPI_Win_unlock(target, w->win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window other = make_window(flavor, WORDS(1), ""), w = make_window(flavor, WORDS(2), "");
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, other.rank, 0, other.win);
        increments(&w);
        owner_holds(&w, false);
        owner_holds(&w, true);
        for (int assertion = 0; assertion <= MPI_MODE_NOCHECK; assertion += MPI_MODE_NOCHECK) {
            held_together(&w, MPI_LOCK_SHARED, 0, assertion);
            held_together(&w, MPI_LOCK_EXCLUSIVE, w.right, assertion);
        }
        MPI_Win_unlock(other.rank, other.win);
        drop_window(&other);
        drop_window(&w);
    }
    return finish();
}
