/* When creation fails on one rank, the others get MPI_ERR_WIN from the first call that needs that rank, whichever it
 * is and whoever comes first. They can free the window, and the next one works.
 * test: rows=two,four,hosts,no-cma,ucx,hosts-thread */
#include "faults.h"

#define IMPOSSIBLE ((MPI_Aint)1 << 50)

static void use(MPI_Win win, enum epoch kind, int failing)
{
    MPI_Group group = group_of_one(MPI_COMM_WORLD, failing);
    int64_t word = 0;

    if (kind == FENCE) {
        MPI_Win_fence(0, win);
    } else if (kind == PSCW) {
        MPI_Win_post(group, 0, win);
        MPI_Win_start(group, 0, win);
    } else if (kind == LOCK_ALL) {
        MPI_Win_lock_all(0, win);
    } else {
        MPI_Win_lock(kind == EXCLUSIVE ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, failing, 0, win);
    }
    MPI_Get(&word, 1, WORD, failing, 0, 1, WORD, win);
    if (kind == FENCE) {
        MPI_Win_fence(0, win);
    } else if (kind == PSCW) {
        MPI_Win_complete(win);
        MPI_Win_wait(win);
    } else if (kind == LOCK_ALL) {
        MPI_Win_unlock_all(win);
    } else {
        MPI_Win_unlock(failing, win);
    }
    CHECK(errors_seen > 0);
    CHECK_EQ(error_class, MPI_ERR_WIN);
    errors_seen = 0;
    MPI_Group_free(&group);
}

/* EPOCHS stands for a window that is only freed. */
static void fail_once(enum epoch kind, int failing, bool fails_first)
{
    MPI_Win win;

    if (fails_first != (rank == failing))
        MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(try_allocate(rank == failing ? IMPOSSIBLE : WORDS(1), MPI_COMM_WORLD, &win), rank != failing);
    if (fails_first == (rank == failing))
        MPI_Barrier(MPI_COMM_WORLD);
    if (rank == failing)
        return;
    record_errors(win);
    if (kind < EPOCHS)
        use(win, kind, failing);
    CHECK_EQ(MPI_Win_free(&win), MPI_SUCCESS);
}

/* An eager exchange is itself such a call. */
static void fail_eagerly(int failing)
{
    MPI_Info info = info_from("osc_ext_exchange=eager");
    MPI_Win win;
    void *base;

    CHECK_FAILS(MPI_Win_allocate(rank == failing ? IMPOSSIBLE : WORDS(1), 1, info, MPI_COMM_WORLD, &base, &win),
                MPI_ERR_WIN);
    MPI_Info_free(&info);
}

/* The last rank fails when the others are already in lock_all, which they leave with the error. */
static void fail_under_lock_all(enum flavor flavor)
{
    MPI_Info info = info_from("osc_ext_num_notify=1;alloc_shared_noncontig=true");
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    int failing = w.size - 1;

    if (w.rank == failing)
        MPI_Barrier(w.comm);
    int status = (flavor == SHARED ? MPI_Win_allocate_shared : MPI_Win_allocate)(
        w.rank == failing ? IMPOSSIBLE : WORDS(1), 1, info, w.comm, &w.bytes, &w.win);
    if (w.rank == failing) {
        int class = flavor == SHARED ? MPI_ERR_NO_MEM : MPI_ERR_WIN; /* as Open MPI's core reports them */
        CHECK_EQ(class_of(status), class);
        CHECK_RAISED(class);
        w.win = MPI_WIN_NULL;
    } else {
        record_errors(w.win);
        CHECK_EQ(MPI_Win_lock_all(0, w.win), MPI_SUCCESS);
        MPI_Barrier(w.comm);
        for (int call = 0; call < 2; call++) /* the second one finds the failure known */
            CHECK_FAILS(MPIX_Win_flush_notify(failing, 0, w.win), MPI_ERR_WIN);
        CHECK_FAILS(MPI_Win_unlock_all(w.win), MPI_ERR_WIN);
    }
    drop_window(&w);
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    record_comm_errors(MPI_COMM_WORLD);
    for (enum epoch kind = FENCE; kind <= EPOCHS; kind++) {
        fail_once(kind, (int)kind % nranks, true);
        fail_once(kind, (int)kind % nranks, false);
        struct window w = make_window(ALLOCATED, WORDS(1), "");
        check_usable(&w);
        drop_window(&w);
    }
    fail_eagerly(nranks - 1);
    fail_under_lock_all(ALLOCATED);
    fail_under_lock_all(SHARED);
    check_every_flavor();
    return finish();
}
