/* Misuse of combine and of combined handles gets its class and leaves every handle usable. A call that fails for one
 * member leaves no other in an epoch. */
#include "members.h"

static void bad_combines(const struct window *a, const struct window *all)
{
    MPI_Win result;
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    record_comm_errors(comm);
    CHECK_FAILS(MPIX_Win_combine(2, (MPI_Win[]){a->win, a->win}, comm, &result), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_combine(2, (MPI_Win[]){all->win, a->win}, comm, &result), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_combine(1, NULL, comm, &result), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_combine(1, &a->win, comm, NULL), MPI_ERR_ARG);
    MPIX_Win_combine(1, &a->win, comm, &result);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, result);
    MPI_Win_free(&result);
    MPI_Comm_free(&comm);

    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    record_comm_errors(comm);
    if (nranks > 1)
        CHECK_FAILS(MPIX_Win_combine(1, &a->win, comm, &result), MPI_ERR_GROUP);
    MPI_Comm_free(&comm);
}

/* If one rank's arguments are bad, no rank gets a handle, and the member's fences stay in step. */
static void bad_on_one_rank(const struct window *member, int culprit)
{
    int64_t value = stamp(rank, 9, 0);
    MPI_Win result;
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    record_comm_errors(comm);
    CHECK_FAILS(MPIX_Win_combine(rank == culprit ? 2 : 1, (MPI_Win[]){member->win, member->win}, comm, &result),
                rank == culprit ? MPI_ERR_ARG : MPI_ERR_WIN);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, member->win);
    put_words(member, &value, 1, right, 0);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, member->win);
    CHECK_FILLED(member->words, 1, left, 9);
    check_usable(member);
    MPI_Comm_free(&comm);
}

#define REFUSED(call) CHECK_FAILS(call, MPI_ERR_RMA_FLAVOR)

static void calls_for_members_only(MPI_Win win)
{
    int64_t one = 1, got, *part;
    MPI_Request request;
    MPI_Count value;
    MPI_Aint size;
    int n;

    REFUSED(MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1));
    REFUSED(MPIX_Win_rebind(win, &got, WORDS(1), 1));
    MPI_Win_lock_all(0, win);
    REFUSED(MPI_Put(&one, 1, WORD, 0, 0, 1, WORD, win));
    REFUSED(MPI_Get(&got, 1, WORD, 0, 0, 1, WORD, win));
    REFUSED(MPI_Accumulate(&one, 1, WORD, 0, 0, 1, WORD, MPI_SUM, win));
    REFUSED(MPI_Get_accumulate(&one, 1, WORD, &got, 1, WORD, 0, 0, 1, WORD, MPI_SUM, win));
    REFUSED(MPI_Fetch_and_op(&one, &got, WORD, 0, 0, MPI_SUM, win));
    REFUSED(MPI_Compare_and_swap(&one, &one, &got, WORD, 0, 0, win));
    REFUSED(MPI_Rput(&one, 1, WORD, 0, 0, 1, WORD, win, &request));
    REFUSED(MPIX_Put_notify(&one, 1, WORD, 0, 0, 1, WORD, 0, win));
    REFUSED(MPIX_Win_flush_notify(0, 0, win));
    REFUSED(MPIX_Win_get_num_notify(win, 0, &n));
    REFUSED(MPIX_Win_get_notify_value(win, 0, &value));
    REFUSED(MPIX_Win_reset_notify_value(win, 0, &value));
    REFUSED(MPIX_Win_wait_notify(win, 0, 1));
    REFUSED(MPIX_Win_notify_threshold(win, 0, 1, &request));
    REFUSED(MPI_Win_attach(win, &got, WORDS(1)));
    REFUSED(MPI_Win_detach(win, &got));
    REFUSED(MPI_Win_shared_query(win, 0, &size, &n, &part));
    MPI_Win_unlock_all(win);
}

/* Only `busy` is in an epoch. */
static void fails_for_one(const struct window *all, const struct window *busy, const struct window *idle)
{
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, busy->win);
    CHECK_FAILS(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, all->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_lock_all(0, all->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_start(all->group, 0, all->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_fence(0, all->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_unlock(right, all->win), MPI_ERR_RMA_SYNC);
    check_usable(idle);
    MPI_Win_unlock(right, busy->win);
    MPI_Barrier(MPI_COMM_WORLD);

    begin_epoch(busy, PSCW);
    CHECK_FAILS(MPI_Win_post(all->group, 0, all->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_complete(all->win), MPI_ERR_RMA_SYNC);
    check_usable(idle);
    end_epoch(busy, PSCW);
    check_usable(busy);
}

/* An operation's error on one member does not keep the others' data from arriving, or any epoch from closing. */
static void range_error(const struct window *all, const struct window *a, const struct window *b)
{
    for (enum epoch kind = FENCE; kind < EPOCHS; kind++) {
        int64_t value = stamp(rank, kind, 0);
        begin_epoch(all, kind);
        put_words(a, &value, 1, right, 1);
        put_words(b, &value, 1, right, 0);
        end_epoch(all, kind);
        CHECK_RAISED(MPI_ERR_RMA_RANGE);
        CHECK_FILLED(b->words, 1, left, kind);
    }
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window a = make_window(CREATED, WORDS(1), ""), b = make_window(ALLOCATED, WORDS(1), "");
    struct window all = combine(2, (MPI_Win[]){a.win, b.win});
    record_errors(a.win);
    record_errors(b.win);
    record_errors(all.win);
    range_error(&all, &a, &b);
    range_error(&all, &b, &a);
    bad_combines(&a, &all);
    bad_on_one_rank(&a, nranks - 1);
    bad_on_one_rank(&b, 0);
    calls_for_members_only(all.win);
    fails_for_one(&all, &a, &b);
    fails_for_one(&all, &b, &a);
    drop_window(&all);

    struct window unlockable = make_window(CREATED, WORDS(1), "no_locks=true");
    all = combine(2, (MPI_Win[]){a.win, unlockable.win});
    record_errors(all.win);
    CHECK_FAILS(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, all.win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_lock_all(0, all.win), MPI_ERR_RMA_SYNC);
    check_usable(&a);
    drop_window(&all);
    drop_window(&unlockable);
    drop_window(&a);
    drop_window(&b);
    return finish();
}
