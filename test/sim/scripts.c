/* Programs for what the model's can't show: threads, fairness, waits that must be short, and mistakes that must end in
 * an error. The seed still chooses the schedule, the hosts and the settings. */
#include "calls.h"

#include "arena.h"
#include "base/settings.h"
#include "model/report.h"
#include "scenarios.h"
#include "window/lanes.h"

enum { WORDS = 4 };

#define ABSENCE (2 * SECOND) /* far longer than any delay of a script's schedule */

static const long one = 1;

/* What the ranks of one schedule share. */
static struct shared {
    bool allocated; /* the flavour of the windows, unless they are created */
    bool granted;   /* a lock is known to be, before the script goes on */
    int errors;
} shared;

/* ---- Parts ---- */

/* Scripts time their steps themselves, so the schedule's own absences are short. */
static void prepare_for(struct setup *setup, int ranks)
{
    setup->ranks = ranks;
    setup->hosts = between(&chance, 1, ranks);
    setup->absence = some_time(MICROSECOND, MILLISECOND);
    shared = (struct shared){.allocated = one_in(&chance, 2)};
}

static void two_ranks(struct setup *setup, uint64_t seed)
{
    (void)seed;
    prepare_for(setup, 2);
}

static void four_ranks(struct setup *setup, uint64_t seed)
{
    (void)seed;
    prepare_for(setup, 4);
}

static void two_with_threads(struct setup *setup, uint64_t seed)
{
    two_ranks(setup, seed);
    setup->thread_multiple = true;
}

static void two_with_errors(struct setup *setup, uint64_t seed)
{
    two_ranks(setup, seed);
    setup->thread_multiple = false; /* or another thread might yet make the missing call */
    setup->errors_expected = true;
}

static MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    if (key)
        MPI_Info_set(info, key, value);
    return info;
}

/* Returns its words, which are 0. */
static long *open_window(MPI_Comm world, const char *key, const char *value, MPI_Win *win)
{
    MPI_Info info = info_with(key, value);
    long *words = scratch(WORDS * sizeof *words);

    if (shared.allocated)
        MPI_Win_allocate(WORDS * sizeof *words, sizeof *words, info, world, &words, win);
    else
        MPI_Win_create(words, WORDS * sizeof *words, sizeof *words, info, world, win);
    MPI_Info_free(&info);
    report_errors_of(*win);
    return words;
}

static MPI_Group group_of(MPI_Comm world, int rank)
{
    MPI_Group all = MPI_GROUP_NULL, group = MPI_GROUP_NULL;
    MPI_Comm_group(world, &all);
    MPI_Group_incl(all, 1, &rank, &group);
    MPI_Group_free(&all);
    return group;
}

static void tell(int rank, MPI_Comm world)
{
    MPI_Send(NULL, 0, MPI_BYTE, rank, 0, world);
}

static void hear_from(int rank, MPI_Comm world)
{
    MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, world, MPI_STATUS_IGNORE);
}

static void stay_inside_mpi(uint64_t length, MPI_Comm world)
{
    for (const uint64_t end = now + length; now < end;)
        MPI_Iprobe(MPI_ANY_SOURCE, 1, world, &(int){0}, MPI_STATUS_IGNORE);
}

static void expect_within(const char *what, uint64_t began, uint64_t limit)
{
    if (now - began > limit)
        fail("late: %s took %.3f s", what, (double)(now - began) / SECOND);
}

/* The lock is held when this returns. */
static long lock_and_read(int type, int rank, MPI_Win win)
{
    long value = 0;
    MPI_Win_lock(type, rank, 0, win);
    MPI_Get(&value, 1, MPI_LONG, rank, 0, 1, MPI_LONG, win);
    MPI_Win_flush(rank, win);
    return value;
}

static void write_one(int rank, MPI_Win win)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    MPI_Put(&one, 1, MPI_LONG, rank, 0, 1, MPI_LONG, win);
    MPI_Win_unlock(rank, win);
}

static void count_error(int error)
{
    shared.errors += error != MPI_SUCCESS;
}

static void expect_some_error(MPI_Comm world)
{
    MPI_Barrier(world);
    if (!shared.errors)
        fail("no call returned an error");
}

/* ---- Threads ---- */

static void release_rank_1(void *win)
{
    MPI_Win_unlock(1, win);
}

static void update_rank_1(void *win)
{
    write_one(1, win);
}

/* A lock that another thread has released leaves nothing behind that a later lock waits for. */
static void foreign_unlock(int rank, MPI_Comm world)
{
    MPI_Win first, second;

    open_window(world, NULL, NULL, &first);
    open_window(world, NULL, NULL, &second);
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, first);
        thread_join(thread_start(self, release_rank_1, first, 0));
        tell(1, world);
        hear_from(1, world);
        const struct thread *waiter = thread_start(self, update_rank_1, first, 0);
        pause_for(some_time(MICROSECOND, 300 * MILLISECOND));
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, second);
        MPI_Win_unlock(0, second);
        tell(1, world);
        thread_join(waiter);
    } else {
        hear_from(0, world);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, first);
        tell(0, world);
        hear_from(0, world);
        MPI_Win_unlock(1, first);
    }
    MPI_Win_free(&first);
    MPI_Win_free(&second);
}

enum { DRAWERS = 3, DRAWS = 4 };

static void draw_tickets(void *win)
{
    long last[2] = {-1, -1};

    for (int draw = 0; draw < 2 * DRAWS; draw++) {
        const int target = draw % 2;
        long ticket = -1;
        MPI_Fetch_and_op(&one, &ticket, MPI_LONG, target, 0, MPI_SUM, win);
        if (one_in(&chance, 2))
            MPI_Win_flush(target, win);
        else if (one_in(&chance, 2))
            MPI_Win_flush_local(target, win);
        else
            MPI_Win_flush_all(win);
        if (ticket <= last[target])
            fail("wrong ticket: %ld after %ld", ticket, last[target]);
        last[target] = ticket;
    }
}

/* Threads share an epoch, and the flush of each completes its own operations. */
static void shared_epoch(int rank, MPI_Comm world)
{
    const struct thread *threads[DRAWERS];
    MPI_Win win;

    open_window(world, "acc_single_intrinsic", shared.allocated ? "true" : "false", &win);
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < DRAWERS; i++)
        threads[i] = thread_start(self, draw_tickets, win, 0);
    for (int i = 0; i < DRAWERS; i++)
        thread_join(threads[i]);
    MPI_Win_unlock_all(win);
    MPI_Barrier(world);
    expect_number("count of tickets", lock_and_read(MPI_LOCK_SHARED, rank, win), 2 * DRAWERS * DRAWS);
    MPI_Win_unlock(rank, win);
    MPI_Win_free(&win);
}

/* ---- Readers and writers ---- */

/* Readers whose shared locks overlap let a writer in, whatever other windows they lock meanwhile. */
static void starved_writer(int rank, MPI_Comm world)
{
    const uint64_t hold = 100 * MILLISECOND;
    MPI_Win data, other;

    open_window(world, NULL, NULL, &data);
    open_window(world, NULL, NULL, &other);
    MPI_Barrier(world);
    const uint64_t began = now;
    if (rank == 1) {
        pause_for(3 * hold);
        write_one(0, data);
    } else if (rank >= 2) {
        pause_for((rank - 2) * hold / 2);
        for (bool written = false; !written;) {
            written = lock_and_read(MPI_LOCK_SHARED, 0, data);
            pause_for(hold);
            MPI_Win_unlock(0, data);
            lock_and_read(MPI_LOCK_SHARED, 0, other);
            MPI_Win_unlock(0, other);
            expect_within("the writer", began, 8 * SECOND);
        }
    }
    MPI_Win_free(&data);
    MPI_Win_free(&other);
}

/* A writer waits for one reader, which waits for another. That one's locks don't take ever longer. */
static void delayed_reader(int rank, MPI_Comm world)
{
    enum { HOLDER = 1, WRITER, READER, LOCKS = 16 };
    MPI_Win win;

    open_window(world, NULL, NULL, &win);
    if (rank == HOLDER)
        lock_and_read(MPI_LOCK_SHARED, 0, win);
    MPI_Barrier(world);
    if (rank == HOLDER) {
        hear_from(READER, world);
        MPI_Win_unlock(0, win);
    } else if (rank == WRITER) {
        write_one(0, win);
    } else if (rank == READER) {
        pause_for(50 * MILLISECOND);
        for (int i = 0; i < LOCKS; i++) {
            const uint64_t began = now;
            expect_number("word under a shared lock", lock_and_read(MPI_LOCK_SHARED, 0, win), 0);
            expect_within("a shared lock", began, 3 * SECOND);
            MPI_Win_unlock(0, win);
        }
        tell(HOLDER, world);
    }
    MPI_Win_free(&win);
}

/* An eager MPI_Win_lock_all does not deadlock with exclusive locks that are taken in rank order. */
static void eager_lock_all(int rank, MPI_Comm world)
{
    MPI_Win win;
    long seen[2] = {0, 0};

    open_window(world, "osc_ext_lock_all", "eager", &win);
    stay_inside_mpi(some_time(MICROSECOND, MILLISECOND), world);
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        MPI_Put(&one, 1, MPI_LONG, 0, 0, 1, MPI_LONG, win);
        MPI_Put(&one, 1, MPI_LONG, 1, 0, 1, MPI_LONG, win);
        MPI_Win_unlock(1, win);
        MPI_Win_unlock(0, win);
    } else {
        MPI_Win_lock_all(0, win);
        pause_for(some_time(MICROSECOND, 10 * MILLISECOND));
        MPI_Get(&seen[0], 1, MPI_LONG, 0, 0, 1, MPI_LONG, win);
        MPI_Get(&seen[1], 1, MPI_LONG, 1, 0, 1, MPI_LONG, win);
        MPI_Win_unlock_all(win);
        expect_number("word of rank 1 beside that of rank 0", seen[1], seen[0]);
    }
    MPI_Win_free(&win);
}

/* ---- First contact ---- */

/* A rank's first post leaves although the rank then stays outside MPI. */
static void first_post(int rank, MPI_Comm world)
{
    MPI_Group other = group_of(world, !rank);
    MPI_Win win;
    const long *words = open_window(world, NULL, NULL, &win);

    MPI_Barrier(world);
    if (rank == 1) {
        MPI_Win_post(other, 0, win);
        pause_for(ABSENCE);
        MPI_Win_wait(win);
        expect_number("word", words[0], 1);
    } else {
        const uint64_t began = now;
        MPI_Win_start(other, 0, win);
        MPI_Put(&one, 1, MPI_LONG, 1, 0, 1, MPI_LONG, win);
        MPI_Win_complete(win);
        expect_within("the access epoch", began, ABSENCE / 2);
    }
    MPI_Group_free(&other);
    MPI_Win_free(&win);
}

/* So does a result for a rank that the target's first fence does not signal. */
static void first_fence(int rank, MPI_Comm world)
{
    MPI_Win win;
    long *words = open_window(world, NULL, NULL, &win), seen = 0;

    words[0] = 10 + rank;
    MPI_Barrier(world);
    const uint64_t began = now;
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    if (rank == 0)
        MPI_Get(&seen, 1, MPI_LONG, 1, 0, 1, MPI_LONG, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    expect_within("the fence", began, ABSENCE / 2);
    expect_number("result", seen, rank == 0 ? 11 : 0);
    pause_for(ABSENCE);
    MPI_Win_free(&win);
}

/* So does a notification that has waited for a post, if the call in which it starts is one of the component's. */
static void first_notification(int rank, MPI_Comm world)
{
    MPI_Group other = group_of(world, !rank);
    MPI_Win win;

    open_window(world, "osc_ext_num_notify", "1", &win);
    MPI_Barrier(world);
    if (rank == 1) {
        pause_for(some_time(MICROSECOND, 10 * MILLISECOND));
        MPI_Win_post(other, 0, win);
        MPIX_Win_wait_notify(win, 0, 1);
        MPI_Win_wait(win);
    } else {
        MPI_Win_start(other, 0, win);
        MPIX_Put_notify(&one, 1, MPI_LONG, 1, 0, 1, MPI_LONG, 0, win);
        for (const uint64_t end = now + 20 * MILLISECOND; now < end;)
            MPIX_Win_get_notify_value(win, 0, &(MPI_Count){0});
        MPI_Win_complete(win);
    }
    MPI_Group_free(&other);
    MPI_Win_free(&win);
}

/* ---- Nonblocking synchronisation ---- */

static void await(MPI_Request *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

/* A request is complete only when that result has left. */
static void first_ifence(int rank, MPI_Comm world)
{
    MPI_Request request;
    MPI_Win win;
    long *words = open_window(world, NULL, NULL, &win), seen = 0;

    words[0] = 10 + rank;
    MPI_Barrier(world);
    const uint64_t began = now;
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    if (rank == 0)
        MPI_Get(&seen, 1, MPI_LONG, 1, 0, 1, MPI_LONG, win);
    MPIX_Win_ifence(MPI_MODE_NOSUCCEED, win, &request);
    await(&request);
    expect_within("the fence", began, ABSENCE / 2);
    expect_number("result", seen, rank == 0 ? 11 : 0);
    pause_for(ABSENCE);
    MPI_Win_free(&win);
}

/* Each call returns at once, though rank 1 is away and has never been talked to. */
static void absent_partner(int rank, MPI_Comm world)
{
    enum { FENCED, STARTED, LOCKED, KINDS };
    MPI_Group other = group_of(world, !rank);
    MPI_Request requests[7];
    MPI_Win wins[KINDS];
    const long *words[KINDS];
    long fetched = -1;
    int count = 0;

    for (int kind = 0; kind < KINDS; kind++)
        words[kind] = open_window(world, NULL, NULL, &wins[kind]);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, wins[FENCED]);
    MPI_Barrier(world);
    if (rank == 1)
        pause_for(ABSENCE);
    const uint64_t began = now;
    MPI_Put(&one, 1, MPI_LONG, !rank, 0, 1, MPI_LONG, wins[FENCED]);
    MPIX_Win_ifence(0, wins[FENCED], &requests[count++]);
    MPI_Win_start(other, 0, wins[STARTED]);
    MPI_Put(&one, 1, MPI_LONG, !rank, 0, 1, MPI_LONG, wins[STARTED]);
    MPIX_Win_icomplete(wins[STARTED], &requests[count++]);
    MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, !rank, 0, wins[LOCKED], &requests[count++]);
    MPIX_Rfetch_and_op(&one, &fetched, MPI_LONG, !rank, 0, MPI_SUM, wins[LOCKED], &requests[count++]);
    MPIX_Win_iflush(!rank, wins[LOCKED], &requests[count++]);
    MPIX_Win_iunlock(!rank, wins[LOCKED], &requests[count++]);
    expect_within("starting the requests", began, 100 * MILLISECOND);
    MPI_Win_post(other, 0, wins[STARTED]);
    MPIX_Win_iwait(wins[STARTED], &requests[count++]);
    while (count)
        await(&requests[--count]);
    expect_number("result", fetched, 0);
    for (int kind = 0; kind < KINDS; kind++) {
        if (kind != LOCKED)
            expect_number("word", words[kind][0], 1);
        MPI_Win_free(&wins[kind]);
    }
    MPI_Group_free(&other);
}

/* Both ranks lock rank 1 and then rank 0, in one window or in two. The first call may return before its grant, and its
 * lock may even be given up again before that. */
static void lock_order(int rank, MPI_Comm world)
{
    MPI_Request locked, unlocked = MPI_REQUEST_NULL;
    MPI_Win wins[2];

    open_window(world, NULL, NULL, &wins[0]);
    open_window(world, NULL, NULL, &wins[1]);
    MPI_Win second = wins[shared.allocated];
    for (int round = 0; round < 4; round++) {
        const bool early = one_in(&chance, 2);
        MPI_Barrier(world);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, wins[0]);
        stay_inside_mpi(rank * some_time(MICROSECOND, MILLISECOND), world);
        if (early)
            MPIX_Win_iunlock(1, wins[0], &unlocked);
        MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, 0, 0, second, &locked);
        await(&locked);
        if (early)
            await(&unlocked);
        else
            MPI_Win_unlock(1, wins[0]);
        MPI_Win_unlock(0, second);
    }
    MPI_Win_free(&wins[0]);
    MPI_Win_free(&wins[1]);
}

static void three_without_threads(struct setup *setup, uint64_t seed)
{
    (void)seed;
    prepare_for(setup, 3);
    setup->thread_multiple = false;
}

/* Rank 0 waits in a change of keys for rank 2, which waits for a lock that rank 0 holds. That looks like a deadlock.
 * But the unlock is pending, and needs only that rank 1 lets go of the other member of the handle. */
static void no_deadlock(int rank, MPI_Comm world)
{
    MPI_Info info = info_with("acc_single_intrinsic", "true");
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Win changed, members[2], both;

    open_window(world, NULL, NULL, &changed);
    open_window(world, NULL, NULL, &members[0]);
    open_window(world, NULL, NULL, &members[1]);
    MPIX_Win_combine(2, members, world, &both);
    if (rank == 1)
        lock_and_read(MPI_LOCK_EXCLUSIVE, 0, members[0]);
    MPI_Barrier(world);
    if (rank == 0) {
        lock_and_read(MPI_LOCK_EXCLUSIVE, 0, members[1]);
        MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, 0, 0, members[0], &requests[0]);
        MPIX_Win_iunlock(0, both, &requests[1]);
        tell(2, world);
    } else if (rank == 2) {
        hear_from(0, world);
        write_one(0, members[1]);
    } else {
        pause_for(ABSENCE);
        MPI_Win_unlock(0, members[0]);
    }
    MPI_Win_set_info(changed, info);
    await(&requests[0]);
    await(&requests[1]);
    MPI_Win_fence(0, changed);
    MPI_Win_free(&both);
    MPI_Win_free(&members[0]);
    MPI_Win_free(&members[1]);
    MPI_Win_free(&changed);
    MPI_Info_free(&info);
}

/* ---- Arrivals ---- */

static void three_at_hand(struct setup *setup, uint64_t seed)
{
    (void)seed;
    prepare_for(setup, 3);
    setup->absence_rarity *= 64;
    setup->preemption_rarity *= 16;
}

/* Rank 0 notifies rank 1 more often than can lie untaken. Nothing is lost or out of order. And a flush from before
 * that, which still waits for rank 2's lock, does not come to wait for these too. */
static void full_inbox(int rank, MPI_Comm world)
{
    enum { NOTIFICATIONS = EXT_MOST_UNTAKEN + 40 };
    MPI_Request locked[2], flushed;
    MPIX_Arrival arrival;
    MPI_Win win;

    open_window(world, rank == 1 ? "osc_ext_arrivals" : NULL, "true", &win);
    MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);
    if (rank == 2)
        lock_and_read(MPI_LOCK_EXCLUSIVE, 2, win);
    MPI_Barrier(world);
    if (rank == 0) {
        for (int target = 2; target > 0; target--) {
            MPIX_Win_ilock(MPI_LOCK_SHARED, target, 0, win, &locked[target - 1]);
            MPI_Put(&one, 1, MPI_LONG, target, 0, 1, MPI_LONG, win);
        }
        MPIX_Win_iflush_all(win, &flushed);
        for (int i = 0; i < NOTIFICATIONS; i++)
            MPIX_Put_notify(&one, 1, MPI_LONG, 1, 1 + i % (WORDS - 1), 1, MPI_LONG, 0, win);
        tell(2, world);
        await(&flushed);
        tell(1, world);
        for (int target = 1; target <= 2; target++) {
            await(&locked[target - 1]);
            MPI_Win_unlock(target, win);
        }
    } else {
        hear_from(0, world);
    }
    for (int i = 0, found = 0; rank == 1 && i < NOTIFICATIONS; i++) {
        MPIX_Win_next_arrival(win, -1, &found, &arrival);
        expect_number("displacement of an arrival", found ? arrival.disp : -1, 1 + i % (WORDS - 1));
    }
    if (rank == 2)
        MPI_Win_unlock(2, win);
    MPI_Win_free(&win);
}

/* ---- Transfers by key ---- */

static void two_over_rdma(struct setup *setup, uint64_t seed)
{
    two_ranks(setup, seed);
    setup->hosts = 2;
    setup->rdma = true;
    setup->ucx_rma = EXT_UCX_RMA_AUTO;
}

/* Rank 1 uses its own memory until a fence that has no barrier. After a few epochs rank 0 has the key to that memory,
 * and the network would let it in early. */
static void late_epoch(int rank, MPI_Comm world)
{
    enum { EPOCHS = 8 };
    MPI_Win win;
    long *words = open_window(world, NULL, NULL, &win);

    for (long epoch = 1; epoch <= EPOCHS; epoch++) {
        long got = 0;
        if (rank == 1) {
            pause_for(some_time(MICROSECOND, 10 * MILLISECOND));
            expect_number("word before the fence", words[1], epoch - 1);
            words[0] = epoch;
        }
        MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
        if (rank == 0) {
            MPI_Get(&got, 1, MPI_LONG, 1, 0, 1, MPI_LONG, win);
            MPI_Put(&epoch, 1, MPI_LONG, 1, 1, 1, MPI_LONG, win);
        }
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
        expect_number("word after the fence", rank == 0 ? got : words[1], epoch);
    }
    MPI_Win_free(&win);
}

/* ---- Windows that end early ---- */

/* Windows that are freed without a barrier, on communicators that are freed too, whose context ids then come again. */
static void short_lives(int rank, MPI_Comm world)
{
    enum { COMMUNICATORS = 24 };
    MPI_Group left = group_of(world, (rank + 3) % 4), right = group_of(world, (rank + 1) % 4);

    for (long round = 1; round <= COMMUNICATORS; round++) {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Win win;
        MPI_Comm_split(world, 0, rank, &comm);
        const long *words = open_window(comm, "no_locks", "true", &win);
        if (round % 2)
            MPI_Comm_free(&comm);
        if (round % 3) {
            MPI_Win_post(left, 0, win);
            MPI_Win_start(right, 0, win);
            MPI_Put(&round, 1, MPI_LONG, (rank + 1) % 4, 0, 1, MPI_LONG, win);
            MPI_Win_complete(win);
            MPI_Win_wait(win);
            expect_number("word", words[0], round);
        }
        MPI_Win_free(&win);
        if (comm != MPI_COMM_NULL)
            MPI_Comm_free(&comm);
    }
    MPI_Group_free(&left);
    MPI_Group_free(&right);
}

/* ---- Errors ---- */

static void three_with_atomics(struct setup *setup, uint64_t seed)
{
    (void)seed;
    prepare_for(setup, 3);
    setup->errors_expected = true;
    setup->eager_exchange = false;
    if (one_in(&chance, 2)) {
        setup->hosts = 3;
        setup->ucx_rma = EXT_UCX_RMA_ALWAYS;
    }
}

/* Rank 2 can't create the window, while rank 0 has atomics queued for rank 1. They end, with an error or without. */
static void failed_creation(int rank, MPI_Comm world)
{
    MPI_Info info = info_with("acc_single_intrinsic", "true");
    MPI_Win win = MPI_WIN_NULL;
    long *words = NULL;

    pause_for(rank == 2 ? some_time(MICROSECOND, 10 * MILLISECOND) : 0);
    const int error = MPI_Win_allocate(rank == 2 ? (MPI_Aint)1 << 50 : 8, 8, info, world, &words, &win);
    MPI_Info_free(&info);
    expect_number("failure of the creation", error != MPI_SUCCESS, rank == 2);
    if (!error)
        report_errors_of(win);
    if (rank == 0 && MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win) == MPI_SUCCESS) {
        for (int n = between(&chance, 1, 100); n > 0; n--)
            MPI_Accumulate(&one, 1, MPI_LONG, 1, 0, 1, MPI_LONG, MPI_SUM, win);
        const int outcome = MPI_Win_unlock(1, win);
        if (outcome)
            expect_number("error class of the unlock", outcome, MPI_ERR_WIN);
    }
    pause_for(rank == 1 ? some_time(MICROSECOND, 10 * MILLISECOND) : 0);
    MPI_Barrier(world);
    if (!error)
        MPI_Win_free(&win);
}

/* Rank 0 alone changes a key that all must change, while rank 1 waits for its epoch. */
static void lone_set_info(int rank, MPI_Comm world)
{
    MPI_Group other = group_of(world, !rank);
    MPI_Info info = info_with("acc_single_intrinsic", "true");
    MPI_Win win;

    open_window(world, NULL, NULL, &win);
    if (rank == 0) {
        count_error(MPI_Win_set_info(win, info));
        count_error(MPI_Win_start(other, 0, win));
        count_error(MPI_Win_complete(win));
    } else {
        count_error(MPI_Win_post(other, 0, win));
        count_error(MPI_Win_wait(win));
    }
    MPI_Info_free(&info);
    MPI_Group_free(&other);
    count_error(MPI_Win_free(&win));
    expect_some_error(world);
}

static void two_that_rebind(struct setup *setup, uint64_t seed)
{
    two_with_errors(setup, seed);
    shared.allocated = false;
    shared.granted = one_in(&chance, 2);
}

/* Rank 0's put waits for rank 1's rebind, before which rank 1 wants the lock that rank 0 holds. If rank 0 has not made
 * sure of that lock, rank 1 may get it first, and then all is well. */
static void rebind_under_lock(int rank, MPI_Comm world)
{
    long *next = scratch(sizeof *next);
    MPI_Win win;

    open_window(world, NULL, NULL, &win);
    if (rank == 0) {
        if (shared.granted)
            lock_and_read(MPI_LOCK_SHARED, 1, win);
        else
            MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        stay_inside_mpi(some_time(MICROSECOND, 500 * MILLISECOND), world);
        tell(1, world);
        count_error(MPIX_Win_rebind(win, next, sizeof *next, sizeof *next));
        count_error(MPI_Put(&one, 1, MPI_LONG, 1, 0, 1, MPI_LONG, win));
        if (one_in(&chance, 2))
            count_error(MPI_Win_flush(1, win));
        count_error(MPI_Win_unlock(1, win));
    } else {
        hear_from(0, world);
        count_error(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win));
        count_error(MPI_Win_unlock(1, win));
        count_error(MPIX_Win_rebind(win, next, sizeof *next, sizeof *next));
    }
    count_error(MPI_Win_free(&win));
    if (shared.granted)
        expect_some_error(world);
}

static void two_served_over_rdma(struct setup *setup, uint64_t seed)
{
    two_over_rdma(setup, seed);
    setup->progress_thread = EXT_AUTO;
}

/* The progress thread misses no message, however soon after the last it comes. */
static void absent_target(int rank, MPI_Comm world)
{
    MPI_Win win;

    open_window(world, NULL, NULL, &win);
    MPI_Barrier(world);
    if (rank == 0) {
        const uint64_t began = now;
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        for (int i = 0; i < 20; i++) {
            MPI_Accumulate(&one, 1, MPI_LONG, 1, 0, 1, MPI_LONG, MPI_SUM, win);
            MPI_Win_flush(1, win);
        }
        MPI_Win_unlock(1, win);
        expect_within("the epoch", began, ABSENCE / 2);
    } else {
        pause_for(ABSENCE);
    }
    MPI_Win_free(&win);
}

const struct scenario scripts[] = {{"foreign-unlock", two_with_threads, foreign_unlock},
                                   {"shared-epoch", two_with_threads, shared_epoch},
                                   {"starved-writer", four_ranks, starved_writer},
                                   {"delayed-reader", four_ranks, delayed_reader},
                                   {"eager-lock-all", two_ranks, eager_lock_all},
                                   {"first-post", two_ranks, first_post},
                                   {"first-fence", four_ranks, first_fence},
                                   {"first-notification", two_ranks, first_notification},
                                   {"first-ifence", four_ranks, first_ifence},
                                   {"absent-partner", two_ranks, absent_partner},
                                   {"lock-order", two_ranks, lock_order},
                                   {"no-deadlock", three_without_threads, no_deadlock},
                                   {"full-inbox", three_at_hand, full_inbox},
                                   {"late-epoch", two_over_rdma, late_epoch},
                                   {"absent-target", two_served_over_rdma, absent_target},
                                   {"short-lives", four_ranks, short_lives},
                                   {"failed-creation", three_with_atomics, failed_creation},
                                   {"lone-set-info", two_with_errors, lone_set_info},
                                   {"rebind-under-lock", two_that_rebind, rebind_under_lock},
                                   {0}};
