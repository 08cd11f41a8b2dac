/* One rank's collective call, assertion or key is not the others'. Whoever would have waited gets MPI_ERR_WIN,
 * whichever side comes first. The window can be freed, and the next one works.
 * test: rows=two,four,hosts,no-cma,ucx,hosts-thread */
#include "faults.h"

/* Lets one side's signals arrive before the other side's call. */
static void go_in_turn(bool late)
{
    if (late)
        linger();
}

static void check_unusable(void)
{
    CHECK(errors_seen > 0);
    CHECK_EQ(error_class, MPI_ERR_WIN);
    errors_seen = 0;
}

static void fence_against_free(bool odd_one, bool late, const char *hints)
{
    struct window w = make_window(ALLOCATED, WORDS(1), hints);

    record_errors(w.win);
    go_in_turn(late);
    if (!odd_one)
        CHECK_FAILS(MPI_Win_fence(0, w.win), MPI_ERR_WIN);
    drop_window(&w);
}

/* The put is too large to travel with the closing fence, and waits for an opening fence that its target never makes. */
static void large_put_against_free(bool odd_one, bool late)
{
    enum { COUNT = 128 * 1024 };
    struct window w = make_window(CREATED, WORDS(COUNT), "no_locks=true");

    record_errors(w.win);
    check_ring(&w, FENCE);
    MPI_Barrier(w.comm);
    go_in_turn(late);
    if (!odd_one) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w.win);
        put_words(&w, w.words, COUNT, nranks - 1, 0);
        CHECK(MPI_Win_fence(0, w.win) != MPI_SUCCESS);
        errors_seen = 0;
    }
    MPI_Win_free(&w.win);
    MPI_Barrier(w.comm);
    drop_window(&w);
}

/* A request that is collected only after the free has no handler left to raise its error on, and is cancelled. */
static void threshold_of_unusable(bool odd_one, bool late)
{
    struct window w = make_window(ALLOCATED, WORDS(1), "osc_ext_num_notify=1");
    MPI_Request before_free, after_free;
    MPI_Status status;
    int cancelled;

    record_errors(w.win);
    go_in_turn(late);
    if (!odd_one) {
        MPIX_Win_notify_threshold(w.win, 0, 1, &before_free);
        MPIX_Win_notify_threshold(w.win, 0, 1, &after_free);
        CHECK_FAILS(MPI_Win_fence(0, w.win), MPI_ERR_WIN);
        CHECK_FAILS(MPI_Wait(&before_free, MPI_STATUS_IGNORE), MPI_ERR_WIN);
    }
    drop_window(&w);
    if (!odd_one) {
        CHECK_EQ(MPI_Wait(&after_free, &status), MPI_SUCCESS);
        MPI_Test_cancelled(&status, &cancelled);
        CHECK(cancelled);
    }
}

/* The ranks are left with different counts of the member's fences, which would shut its gate for good. */
static void member_of_unusable(bool odd_one, bool late)
{
    struct window w = make_window(ALLOCATED, WORDS(1), "");
    MPI_Win handle;

    MPIX_Win_combine(1, &w.win, w.comm, &handle);
    record_errors(handle);
    record_errors(w.win);
    go_in_turn(late);
    if (odd_one) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, handle);
        MPI_Win_fence(MPI_MODE_NOPRECEDE, handle);
    }
    MPI_Win_fence(0, handle);
    check_unusable();
    MPI_Win_free(&handle);
    CHECK_FAILS(MPI_Win_fence(MPI_MODE_NOPRECEDE, w.win), MPI_ERR_WIN);
    CHECK_FAILS(MPI_Win_lock(MPI_LOCK_SHARED, w.right, 0, w.win), MPI_ERR_WIN);
    drop_window(&w);
}

/* A rank that is quick may finish the first fence before it hears of the mistake. */
static void noprecede_on_one_rank(bool odd_one, bool late, bool combine)
{
    struct window w = make_window(ALLOCATED, WORDS(1), "");
    const int64_t word = 1;
    MPI_Win handle = w.win;

    if (combine)
        MPIX_Win_combine(1, &w.win, w.comm, &handle);
    record_errors(handle);
    go_in_turn(late);
    if (MPI_Win_fence(odd_one ? MPI_MODE_NOPRECEDE : 0, handle) == MPI_SUCCESS) {
        if (!combine)
            put_words(&w, &word, 1, w.right, 0);
        MPI_Win_fence(0, handle);
    }
    check_unusable();
    if (combine)
        MPI_Win_free(&handle);
    drop_window(&w);
}

static void set_info_on_one_rank(bool odd_one, bool late)
{
    struct window w = make_window(ALLOCATED, WORDS(1), "");

    record_errors(w.win);
    go_in_turn(late);
    set_hints(w.win, odd_one ? "acc_single_intrinsic=true" : "");
    CHECK_FAILS(MPI_Win_fence(0, w.win), MPI_ERR_WIN);
    drop_window(&w);
}

/* The ranks whose creation waits for nobody go on to a barrier that the others can reach only by failing. */
static void create_differently(enum flavor flavor, const char *hints, bool waits, bool late)
{
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    MPI_Info info = info_from(hints);

    record_comm_errors(w.comm);
    go_in_turn(late);
    const int status =
        (flavor == SHARED ? MPI_Win_allocate_shared : MPI_Win_allocate)(WORDS(1), 1, info, w.comm, &w.bytes, &w.win);
    CHECK_EQ(status != MPI_SUCCESS, waits);
    MPI_Barrier(w.comm);
    if (waits) {
        CHECK_RAISED(MPI_ERR_WIN);
        w.win = MPI_WIN_NULL;
    } else {
        record_errors(w.win);
        CHECK_FAILS(MPI_Win_fence(0, w.win), MPI_ERR_WIN);
    }
    drop_window(&w);
    MPI_Info_free(&info);
}

/* This key may differ: each rank has the model that it asked for. */
static void separate_on_one_rank(bool odd_one)
{
    struct window w = make_window(SHARED, WORDS(1), odd_one ? "osc_ext_memory_model=separate" : "");
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_MODEL), odd_one ? MPI_WIN_SEPARATE : MPI_WIN_UNIFIED);
    check_usable(&w);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window host = make_window(SHARED, 0, "");
    const bool odd_one = rank == nranks - 1, odd_on_host = host.rank == 0;

    for (int turn = 0; turn < 2; turn++) {
        const bool late = odd_one == turn;
        fence_against_free(odd_one, late, "");
        fence_against_free(odd_one, late, "no_locks=true");
        large_put_against_free(odd_one, late);
        threshold_of_unusable(odd_one, late);
        member_of_unusable(odd_one, late);
        noprecede_on_one_rank(odd_one, late, false);
        noprecede_on_one_rank(odd_one, late, true);
        set_info_on_one_rank(odd_one, late);
        create_differently(ALLOCATED, odd_one ? "osc_ext_exchange=eager" : "", odd_one, late);
        create_differently(ALLOCATED, odd_one ? "" : "osc_ext_exchange=eager", !odd_one, late);
        if (host.size > 1)
            create_differently(SHARED, odd_on_host ? "alloc_shared_noncontig=true" : "", !odd_on_host, late);
    }
    separate_on_one_rank(odd_on_host);
    drop_window(&host);
    check_every_flavor();
    return finish();
}
