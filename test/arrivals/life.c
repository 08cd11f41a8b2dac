/* Arrivals through a window's life: before its creation, across rebinds and new counters, in waits with a time-out,
 * after mistakes, and at its free.
 * test: not-rows=four,hosts-rma */
#include "arrivals.h"
#include <math.h>

static void come_before_creation(enum flavor flavor)
{
    struct window w = plan_window(flavor, MPI_COMM_WORLD);

    in_case = "early";
    if (w.rank == 0 && w.size > 1)
        hear(w.size - 1, w.comm);
    create_planned(&w, WORDS(1), WITH_ARRIVALS ";osc_ext_exchange=deferred;alloc_shared_noncontig=true");
    MPI_Win_lock_all(0, w.win);
    for (int i = 0; w.rank == w.size - 1 && i < 3; i++)
        send_number(w.win, 0, i, i);
    if (w.rank == w.size - 1 && w.size > 1)
        tell(0, w.comm);
    for (int i = 0; w.rank == 0 && i < 3; i++)
        CHECK_ARRIVAL(next_arrival(w.win), w.size - 1, i, i, 0);
    MPI_Win_unlock_all(w.win);
    drop_window(&w);
}

/* No epoch is open at the target. */
static void time_out(const struct window *w)
{
    static const double long_enough[] = {-1, -INFINITY, 50, 1e300, INFINITY}, brief[] = {1e-12, 0.02};
    MPIX_Arrival arrival = {.source = -7};
    int flag = 1;

    in_case = "time-outs";
    for (int i = 0; i < LENGTH(brief); i++) {
        const double before = MPI_Wtime();
        CHECK_EQ(MPIX_Win_next_arrival(w->win, brief[i], &flag, &arrival), MPI_SUCCESS);
        CHECK(!flag && arrival.source == -7 && MPI_Wtime() - before >= 0.9 * brief[i]);
    }
    for (int i = 0; i < LENGTH(long_enough); i++) {
        MPI_Barrier(w->comm);
        if (w->rank == w->size - 1) {
            linger();
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
            send_number(w->win, 0, i, 0);
            MPI_Win_unlock(0, w->win);
        }
        if (w->rank == 0) {
            MPIX_Win_next_arrival(w->win, long_enough[i], &flag, &arrival);
            CHECK_EQ(flag, 1);
            CHECK_ARRIVAL(arrival, w->size - 1, 0, i, 0);
        }
    }
}

/* Untaken arrivals outlive the counters that they name, and the new counters start at zero. */
static void replace_counters(const struct window *w)
{
    enum { MANY = 5000 };
    MPI_Request request;

    in_case = "set_num_notify";
    begin_epoch(w, LOCK_ALL);
    send_number(w->win, w->right, 1, COUNTERS - 1);
    MPIX_Win_set_num_notify(w->win, MPI_INFO_NULL, 0);
    MPIX_Win_set_num_notify(w->win, MPI_INFO_NULL, MANY);
    CHECK_EQ(notified(w->win, COUNTERS - 1), 0);
    MPIX_Win_notify_threshold(w->win, MANY - 1, 1, &request);
    MPI_Barrier(w->comm);
    send_number(w->win, w->right, 2, MANY - 1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_ARRIVAL(present_arrival(w->win), w->left, COUNTERS - 1, 1, 0);
    CHECK_ARRIVAL(present_arrival(w->win), w->left, MANY - 1, 2, 0);
    MPIX_Win_set_num_notify(w->win, MPI_INFO_NULL, COUNTERS);
    end_epoch(w, LOCK_ALL);
}

/* From memory that only its owner has to memory that its neighbours map, and back. */
static void rebind(const struct window *w)
{
    enum { ROUNDS = 3 };
    int64_t *mapped;

    in_case = "rebind";
    MPI_Alloc_mem(WORDS(ROUNDS), MPI_INFO_NULL, &mapped);
    for (int round = 0; round < ROUNDS; round++) {
        int64_t *memory = round % 2 ? mapped : w->words;
        const int64_t value = stamp(w->rank, round, 0);
        MPIX_Win_rebind(w->win, memory, WORDS(ROUNDS), sizeof value);
        begin_epoch(w, PSCW);
        MPIX_Put_notify(&value, 1, WORD, w->right, round, 1, WORD, round, w->win);
        end_epoch(w, PSCW);
        CHECK_FILLED(&memory[round], 1, w->left, round);
    }
    for (int round = 0; round < ROUNDS; round++)
        CHECK_ARRIVAL(present_arrival(w->win), w->left, round, round, WORDS(1));
    MPIX_Win_rebind(w->win, w->words, w->length, 1);
    MPI_Free_mem(mapped);
}

/* Records from before a rebind may be unconfirmed when stores become possible. A plain put must not open the way for
 * a notification, or an accumulate, to overtake those that follow the records. */
static void rebind_under_way(const struct window *w)
{
    static const int64_t values[] = {1, 2, 3};
    int64_t *mapped;

    in_case = "rebind in an epoch";
    MPI_Alloc_mem(WORDS(2), MPI_INFO_NULL, &mapped);
    begin_epoch(w, LOCK_ALL);
    MPIX_Put_notify(&values[0], 1, WORD, w->right, 0, 1, WORD, 0, w->win);
    CHECK_ARRIVAL(next_arrival(w->win), w->left, 0, 0, WORDS(1));
    MPI_Barrier(w->comm);
    MPIX_Win_rebind(w->win, mapped, WORDS(2), 1);
    MPI_Barrier(w->comm);
    MPIX_Accumulate_notify(&values[1], 1, WORD, w->right, 0, 1, WORD, MPI_REPLACE, 1, w->win);
    put_words(w, &values[0], 1, w->right, 1);
    MPIX_Accumulate_notify(&values[2], 1, WORD, w->right, 0, 1, WORD, MPI_REPLACE, 2, w->win);
    for (int idx = 1; idx <= 2; idx++)
        CHECK_ARRIVAL(next_arrival(w->win), w->left, idx, 0, WORDS(1));
    end_epoch(w, LOCK_ALL);
    CHECK_EQ(mapped[0], values[2]);
    MPIX_Win_rebind(w->win, w->words, w->length, 1);
    MPI_Free_mem(mapped);
}

/* A refused operation leaves no arrival and uses up none of the limit, whichever side refuses it. */
static void make_mistakes(const struct window *w)
{
    static const struct {
        int word, idx, class;
    } refused[] = {
        {1000, 0, MPI_ERR_RMA_RANGE}, {0, COUNTERS, MPIX_ERR_RMA_NOTIFICATION}, {1000, 0, MPI_ERR_RMA_RANGE}};
    const int64_t value = 1;
    MPIX_Arrival arrival;
    MPI_Win combined;
    int flag;

    in_case = "mistakes";
    record_errors(w->win);
    CHECK_FAILS(MPIX_Win_next_arrival(w->win, 0, NULL, &arrival), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_next_arrival(w->win, 0, &flag, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_next_arrival(w->win, NAN, &flag, &arrival), MPI_ERR_ARG);
    MPIX_Win_combine(1, &w->win, w->comm, &combined);
    record_errors(combined);
    CHECK_FAILS(MPIX_Win_next_arrival(combined, 0, &flag, &arrival), MPI_ERR_RMA_FLAVOR);
    MPI_Win_free(&combined);

    MPIX_Win_set_num_notify(w->win, MPI_INFO_NULL, COUNTERS); /* so that an origin by message does not know the range */
    begin_epoch(w, LOCK_ALL);
    for (int i = 0; i < LENGTH(refused); i++) {
        MPIX_Put_notify(&value, 1, WORD, w->right, at(w, w->right, refused[i].word), 1, WORD, refused[i].idx, w->win);
        MPI_Win_flush(w->right, w->win);
        CHECK_RAISED(refused[i].class);
    }
    for (int i = 0; i < LIMIT; i++)
        send_number(w->win, w->right, i, 0);
    end_epoch(w, LOCK_ALL);
    CHECK_EQ(notified(w->win, 0), LIMIT);
    CHECK_ARRIVAL(present_arrival(w->win), w->left, 0, 0, 0);
    check_usable(w); /* the rest are left for the free */
}

static void lack_the_key(void)
{
    struct window w = make_window(ALLOCATED, WORDS(1), "osc_ext_num_notify=1");
    MPIX_Arrival arrival;
    int flag = 1;

    in_case = "no key";
    record_errors(w.win);
    set_hints(w.win, "osc_ext_arrivals=true");
    CHECK_FAILS(MPIX_Win_next_arrival(w.win, -1, &flag, &arrival), MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK_EQ(flag, 0);
    check_usable(&w);
    drop_window(&w);
}

static void assert_about_counters(void)
{
    struct window w = make_window(ALLOCATED, WORDS(1),
                                  WITH_ARRIVALS ";mpi_assert_max_num_notify=9;mpi_assert_same_num_notifications=true");
    MPI_Info info = info_from("osc_ext_num_notify=10;mpi_assert_max_num_notify=9");
    MPI_Win refused;
    int count;

    in_case = "assertions";
    record_errors(w.win);
    CHECK_FAILS(MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 10), MPI_ERR_ARG);
    MPIX_Win_get_num_notify(w.win, w.right, &count);
    CHECK_EQ(count, COUNTERS);
    MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 9);
    MPIX_Win_get_num_notify(w.win, w.right, &count);
    CHECK_EQ(count, 9);
    check_usable(&w);
    record_comm_errors(w.comm);
    CHECK_FAILS(MPI_Win_create(NULL, 0, 1, info, w.comm, &refused), MPI_ERR_WIN);
    MPI_Info_free(&info);
    drop_window(&w);
}

/* The origin frees the window without waiting, and the target takes its arrivals only afterwards. */
static void outlive_the_origin(void)
{
    struct window w = make_window(ALLOCATED, WORDS(1), WITH_ARRIVALS ";no_locks=true");

    in_case = "a local free";
    begin_epoch(&w, FENCE);
    for (int i = 0; w.rank == w.size - 1 && i < LIMIT; i++)
        send_number(w.win, 0, i, 0);
    end_epoch(&w, FENCE);
    if (w.rank != 0)
        MPI_Win_free(&w.win);
    MPI_Barrier(w.comm);
    for (int i = 0; w.rank == 0 && i < LIMIT; i++)
        CHECK_ARRIVAL(present_arrival(w.win), w.size - 1, 0, i, 0);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(4), WITH_ARRIVALS);
        come_before_creation(flavor);
        time_out(&w);
        replace_counters(&w);
        if (flavor == CREATED) {
            rebind(&w);
            rebind_under_way(&w);
        }
        make_mistakes(&w);
        drop_window(&w);
    }
    lack_the_key();
    assert_about_counters();
    outlive_the_origin();
    return finish();
}
