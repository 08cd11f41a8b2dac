/* Each origin's arrivals come once and in order, though its operations take different paths. Up to the limit they lie
 * untaken; further ones queue, and go on when some are taken. A busy origin does not hold up the others.
 * test: not-rows=two,eager,hosts-rma timeout=120 */
#include "arrivals.h"

enum { STREAM = 2 * LIMIT + 500, BULK = 3000, BEYOND = 100, FLOOD = 70000 };

/* In words. A put of nothing is a store even where the others are records or errands. */
static int size_of(int number)
{
    return number % 997 == 5 ? BULK : number % 5 == 3 ? 0 : 1;
}

static MPI_Aint place_of(int origin, int number)
{
    return (MPI_Aint)origin * (STREAM + BULK) + (size_of(number) == BULK ? STREAM : number);
}

static void check_next_of_its_origin(const struct window *w, MPIX_Arrival arrival, int *taken_from)
{
    const int origin = arrival.source, number = taken_from[origin]++;

    CHECK_ARRIVAL(arrival, origin, number % COUNTERS, at(w, w->rank, place_of(origin, number)), WORDS(size_of(number)));
    if (size_of(number) == 1 && number % 4)
        CHECK_EQ(w->words[place_of(origin, number)], stamp(origin, 1, number));
}

/* Every rank issues all before it takes any, so most operations queue. */
static void all_to_all(const struct window *w)
{
    static int64_t data[STREAM];
    const size_t room = STREAM + (STREAM / 997 + 1) * BULK;
    int64_t *got = zeroed(w->size * room, sizeof *got), *unused = got;
    int *taken_from = zeroed(w->size, sizeof *taken_from);

    in_case = "all to all";
    fill(data, STREAM, w->rank, 1);
    for (int number = 0; number < STREAM; number++)
        for (int to = 0, n = size_of(number), idx = number % COUNTERS; to < w->size; to++) {
            const MPI_Aint disp = at(w, to, place_of(w->rank, number));
            if (n == BULK || number % 4 == 0)
                MPIX_Get_notify((unused += n) - n, n, WORD, to, disp, n, WORD, idx, w->win);
            else if (number % 4 == 1)
                MPIX_Accumulate_notify(&data[number], n, WORD, to, disp, n, WORD, MPI_REPLACE, idx, w->win);
            else
                MPIX_Put_notify(&data[number], n, WORD, to, disp, n, WORD, idx, w->win);
            if (number < 40 && number % 3 == 0)
                MPI_Win_flush(to, w->win); /* opens the way back from records to stores */
        }
    for (int i = 0; i < w->size * STREAM; i++)
        check_next_of_its_origin(w, next_arrival(w->win), taken_from);
    quiesce(w);
    CHECK(has_no_arrival(w->win));
    for (int idx = 0; idx < COUNTERS; idx++)
        CHECK(notified(w->win, idx) == (MPI_Count)w->size * ((STREAM - idx + COUNTERS - 1) / COUNTERS));
    free(taken_from);
    free(got);
}

/* Rank 0 is the target of the last rank. A later accumulate stays behind those that queue. */
static void reach_the_limit(const struct window *w)
{
    static int64_t data[LIMIT + BEYOND + 1];
    const int origin = w->size - 1;
    const MPI_Aint disp = at(w, 0, 0);
    MPI_Request last = MPI_REQUEST_NULL;
    int done = 0;

    in_case = "the limit";
    fill(data, LENGTH(data), origin, 2);
    for (int i = 0; w->rank == origin && i < LIMIT + BEYOND; i++) {
        if (i == LIMIT)
            MPI_Win_flush(0, w->win);
        if (i == LIMIT + BEYOND - 1)
            MPIX_Raccumulate_notify(&data[i], 1, WORD, 0, disp, 1, WORD, MPI_REPLACE, 0, w->win, &last);
        else
            MPIX_Accumulate_notify(&data[i], 1, WORD, 0, disp, 1, WORD, MPI_REPLACE, 0, w->win);
    }
    if (w->rank == origin)
        MPI_Accumulate(&data[LIMIT + BEYOND], 1, WORD, 0, disp, 1, WORD, MPI_REPLACE, w->win);
    for (int taken = 0; taken < 3; taken++) {
        MPI_Barrier(w->comm);
        if (w->rank == 0)
            MPIX_Win_wait_notify(w->win, 0, LIMIT + taken);
        linger();
        MPI_Test(&last, &done, MPI_STATUS_IGNORE);
        CHECK_EQ(done, w->rank != origin);
        if (w->rank == 0) {
            CHECK_EQ(notified(w->win, 0), LIMIT + taken);
            CHECK_EQ(w->words[0], data[LIMIT + taken - 1]);
            CHECK_ARRIVAL(present_arrival(w->win), origin, 0, disp, WORDS(1));
        }
    }
    MPI_Barrier(w->comm);
    for (int taken = 3; w->rank == 0 && taken < LIMIT + BEYOND; taken++)
        CHECK_ARRIVAL(next_arrival(w->win), origin, 0, disp, WORDS(1));
    MPI_Wait(&last, MPI_STATUS_IGNORE);
    quiesce(w);
    CHECK(has_no_arrival(w->win));
    CHECK(w->rank != 0 || w->words[0] == data[LIMIT + BEYOND]);
}

/* The others come when the last rank's arrivals already lie there, and rank 0 has begun to take them. */
static void take_turns(const struct window *w)
{
    enum { MANY = 1024, PROMPTLY = 32 };
    const int busy = w->size - 1;
    int others = 0;

    in_case = "turns";
    for (int i = 0; w->rank == busy && i < MANY; i++)
        send_number(w->win, 0, i, 1);
    quiesce(w);
    if (w->rank == 0)
        CHECK_ARRIVAL(present_arrival(w->win), busy, 1, 0, 0);
    MPI_Barrier(w->comm);
    if (w->rank != busy)
        send_number(w->win, 0, 0, 1);
    quiesce(w);
    for (int i = 1; w->rank == 0 && i < MANY + busy; i++) {
        others += present_arrival(w->win).source != busy;
        CHECK(i < PROMPTLY + w->size || others == busy);
    }
    CHECK(has_no_arrival(w->win));
    MPI_Barrier(w->comm);
}

/* More than the operations that a process otherwise lets wait, while no rank takes any. */
static void flood(const struct window *w)
{
    in_case = "flood";
    for (int i = 0; i < FLOOD; i++)
        send_number(w->win, w->right, i, 2);
    for (int i = 0; i < FLOOD; i++)
        CHECK_ARRIVAL(next_arrival(w->win), w->left, 2, i, 0);
}

/* Only the target has the key, and the origin's operations need no answer that would tell it so. */
static void fetch_from_a_server(void)
{
    struct window w = make_window(ALLOCATED, WORDS(1), rank == 0 ? WITH_ARRIVALS : "osc_ext_num_notify=7");
    int64_t got[128];

    in_case = "the key on one rank";
    MPI_Win_lock_all(MPI_MODE_NOCHECK, w.win);
    for (int i = 0; w.rank == w.size - 1 && i <= LIMIT; i++) {
        if (i % 128 == 0)
            MPI_Win_flush(0, w.win);
        MPIX_Get_notify(&got[i % 128], 1, WORD, 0, 0, 1, WORD, 0, w.win);
    }
    for (int i = 0; w.rank == 0 && w.size > 1 && i <= LIMIT; i++)
        send_number(w.win, w.size - 1, i, 0);
    if (w.rank == w.size - 1 && w.size > 1)
        MPIX_Win_wait_notify(w.win, 0, LIMIT + 1);
    MPI_Barrier(w.comm);
    linger();
    if (w.rank == 0)
        CHECK_EQ(notified(w.win, 0), LIMIT);
    for (int i = 0; w.rank == 0 && i <= LIMIT; i++)
        CHECK_ARRIVAL(next_arrival(w.win), w.size - 1, 0, 0, WORDS(1));
    MPI_Win_unlock_all(w.win);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(nranks * (STREAM + BULK)), WITH_ARRIVALS);
        begin_epoch(&w, LOCK_ALL);
        all_to_all(&w);
        MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, COUNTERS);
        reach_the_limit(&w);
        MPI_Barrier(w.comm);
        take_turns(&w);
        if (flavor == ALLOCATED)
            flood(&w);
        end_epoch(&w, LOCK_ALL);
        drop_window(&w);
    }
    fetch_from_a_server();
    return finish();
}
