/* One rank alone changes a key that all must change together, and so waits for the others, who wait for it in another
 * call on the window. Whichever comes first, both get out with MPI_ERR_WIN, and the window can be freed.
 * test: rows=two,four,hosts,ucx */
#include "fixture.h"

enum other_call { WAIT, START, LOCK, FENCE_CALL, OTHER_CALLS };

static void run(enum flavor flavor, enum other_call call, int loner, bool loner_first)
{
    static const char *const names[OTHER_CALLS] = {"wait", "start", "lock", "fence"};
    struct window w = make_window(flavor, WORDS(1), "");
    MPI_Group group = group_of_one(w.comm, loner);
    int64_t word;

    in_case = names[call];
    record_errors(w.win);
    if (rank == loner && call == LOCK)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, loner, 0, w.win);
    MPI_Barrier(w.comm);
    if ((rank == loner) != loner_first)
        linger();
    if (rank == loner) {
        set_hints(w.win, "acc_single_intrinsic=true");
        if (call == LOCK)
            MPI_Win_unlock(loner, w.win);
        MPI_Win_fence(0, w.win);
    } else if (call == WAIT) {
        MPI_Win_post(group, 0, w.win);
        MPI_Win_wait(w.win);
    } else if (call == START) {
        MPI_Win_start(group, 0, w.win);
        get_words(&w, &word, 1, loner, 0);
        MPI_Win_complete(w.win);
    } else if (call == LOCK) {
        MPI_Win_lock(MPI_LOCK_SHARED, loner, 0, w.win);
        get_words(&w, &word, 1, loner, 0);
        MPI_Win_unlock(loner, w.win);
    } else {
        MPI_Win_fence(0, w.win);
    }
    CHECK(errors_seen > 0);
    CHECK_EQ(error_class, MPI_ERR_WIN);
    errors_seen = 0;
    MPI_Group_free(&group);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor <= ALLOCATED; flavor++) {
        for (enum other_call call = WAIT; call < OTHER_CALLS; call++) {
            run(flavor, call, 0, true);
            run(flavor, call, nranks - 1, false);
        }
        struct window w = make_window(flavor, WORDS(1), "");
        check_usable(&w);
        drop_window(&w);
    }
    return finish();
}
