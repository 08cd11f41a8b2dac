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
