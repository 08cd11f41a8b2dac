/* Each nonblocking call returns while the rank that it needs is held back, stays pending until that rank has acted, and
 * then means what its blocking twin means. On every flavour, in both memory models, and through combined handles. */
#include "combine/members.h"
#include "nonblocking/requests.h"

enum { BULK = 20000, ROUNDS = 6 };

static int64_t data[BULK], got[BULK];

static int words_in(int round)
{
    return round % 3 == 2 ? BULK : round + 1;
}

/* In each round some ranks use the blocking call. */
static void fences_match(const struct window *w)
{
    MPI_Request request;

    in_case = "ifence beside fence";
    MPIX_Win_ifence(MPI_MODE_NOPRECEDE, w->win, &request);
    await(&request);
    for (int round = 0; round < ROUNDS; round++) {
        const int count = words_in(round);
        fill(data, count, w->rank, round);
        put_words(w, data, count, w->right, 0);
        for (int step = 0; step < 2; step++) {
            if ((w->rank + round + step) % 3) {
                MPIX_Win_ifence(0, w->win, &request);
                await(&request);
            } else {
                MPI_Win_fence(0, w->win);
            }
            CHECK_FILLED(step ? got : w->words, count, step ? w->rank : w->left, round);
            if (!step)
                get_words(w, got, count, w->right, 0);
        }
    }
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
}

/* Rank 0's fence can't end before rank 1 has heard from it. It then goes on inside a receive, for which the others must
 * have left theirs. */
static void fence_in_other_calls(const struct window *w)
{
    const int64_t value = stamp(w->rank, 7, 0);
    MPI_Request request;
    MPI_Status status;
    int cancelled;

    in_case = "ifence during a receive";
    MPI_Win_fence(0, w->win);
    put_words(w, &value, 1, w->right, 0);
    if (w->rank == 0) {
        MPIX_Win_ifence(MPI_MODE_NOSUCCEED, w->win, &request);
        MPI_Cancel(&request);
        CHECK_PENDING(request);
        tell(1, w->comm);
        for (int other = 1; other < w->size; other++)
            hear(other, w->comm);
        MPI_Wait(&request, &status); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
        MPI_Test_cancelled(&status, &cancelled);
        CHECK(!cancelled);
    } else {
        if (w->rank == 1)
            hear(0, w->comm);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
        tell(0, w->comm);
    }
    CHECK_FILLED(w->words, 1, w->left, 7);
}

/* Rank 0's complete waits for rank 1's post, and rank 1's wait for rank 0's complete. */
static void post_start_complete_wait(const struct window *w)
{
    MPI_Group other = group_of_one(w->comm, !w->rank);
    MPI_Request request;

    in_case = "icomplete and iwait";
    for (int round = 0; round < ROUNDS && w->rank < 2; round++) {
        const int count = words_in(round);
        const bool target_is_late = round % 2;
        if (w->rank == 0) {
            fill(data, count, 0, round);
            if (!target_is_late)
                hear(1, w->comm);
            MPI_Win_start(other, 0, w->win);
            put_words(w, data, count, 1, 0);
            MPIX_Win_icomplete(w->win, &request);
            if (target_is_late && w->flavor != SHARED) { /* there the start waits for the post */
                CHECK_PENDING(request);
                tell(1, w->comm);
            }
            await(&request);
            memset(data, 0, sizeof data);
        } else {
            if (target_is_late && w->flavor != SHARED)
                hear(0, w->comm);
            MPI_Win_post(other, 0, w->win);
            MPIX_Win_iwait(w->win, &request);
            if (!target_is_late) {
                CHECK_PENDING(request);
                tell(0, w->comm);
            }
            await(&request);
            CHECK_FILLED(w->words, count, 0, round);
        }
    }
    MPI_Group_free(&other);
}

/* A whole epoch is issued behind a lock that another rank holds, and sees what that rank then writes. */
static void epoch_behind_lock(const struct window *w, int target)
{
    const int64_t one = 1, before = stamp(1, target, 0), swapped = before + 1;
    int64_t fetched = 0, found = 0;
    MPI_Request requests[6];

    in_case = "an epoch behind a lock";
    if (w->rank == 1)
        hold_lock(w, target);
    MPI_Barrier(w->comm);
    if (w->rank == 0) {
        fill(data, BULK - 1, 0, target);
        MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, target, 0, w->win, &requests[0]);
        MPIX_Rfetch_and_op(&one, &fetched, WORD, target, at(w, target, 0), MPI_SUM, w->win, &requests[1]);
        MPIX_Win_iflush(target, w->win, &requests[2]);
        MPIX_Rcompare_and_swap(&one, &swapped, &found, WORD, target, at(w, target, 0), w->win, &requests[3]);
        put_words(w, data, BULK - 1, target, 1);
        MPIX_Win_iflush_all(w->win, &requests[4]);
        MPIX_Win_iunlock(target, w->win, &requests[5]);
        linger();
        for (int i = 0; i < LENGTH(requests); i++)
            CHECK(!is_complete(requests[i]));
        tell(1, w->comm);
        await(&requests[2]);
        CHECK_EQ(fetched, before);
        await(&requests[3]);
        CHECK_EQ(found, swapped);
        for (int done = 0; !done;)
            MPI_Testall(LENGTH(requests), requests, &done, MPI_STATUSES_IGNORE);
    } else if (w->rank == 1) {
        hear(0, w->comm);
        put_words(w, &before, 1, target, 0);
        MPI_Win_unlock(target, w->win);
    }
    MPI_Barrier(w->comm);
    if (w->rank == target) {
        hold_lock(w, target);
        CHECK_EQ(w->words[0], one);
        CHECK_FILLED(w->words + 1, BULK - 1, 0, target);
        MPI_Win_unlock(target, w->win);
    }
    MPI_Barrier(w->comm);
}

/* One ilock does not wait for another, and neither do the flushes and the unlock of its rank. */
static void locks_are_independent(const struct window *w)
{
    MPI_Request blocked[2], request;

    in_case = "independent locks";
    if (w->rank == 1)
        hold_lock(w, 1);
    MPI_Barrier(w->comm);
    if (w->rank == 0) {
        MPIX_Win_ilock(MPI_LOCK_SHARED, 1, 0, w->win, &blocked[0]);
        hold_lock(w, 0);
        get_words(w, got, 1, 1, 0);
        MPIX_Win_iunlock(1, w->win, &blocked[1]);
        CHECK_EQ(fetch_op(w, MPI_NO_OP, 0, 0, 0), w->words[0]);
        MPI_Win_flush_all(w->win);
        MPIX_Win_iunlock(0, w->win, &request);
        await(&request);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
        MPI_Win_unlock(0, w->win);
        CHECK_PENDING(blocked[0]);
        tell(1, w->comm);
        await_all(2, blocked);
    } else if (w->rank == 1) {
        hear(0, w->comm);
        MPI_Win_unlock(1, w->win);
    }
    MPI_Barrier(w->comm);
}

/* MPI_Win_lock may return before its grant, and a lock that follows must still come second. */
static void ilock_keeps_order(const struct window *w)
{
    MPI_Request request;

    in_case = "ilock after lock";
    if (w->rank == 1)
        hold_lock(w, 1);
    MPI_Barrier(w->comm);
    if (w->rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win);
        MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win, &request);
        CHECK_PENDING(request);
        tell(1, w->comm);
        await(&request);
        MPI_Win_unlock(0, w->win);
        MPI_Win_unlock(1, w->win);
    } else if (w->rank == 1) {
        hear(0, w->comm);
        hold_lock(w, 0);
        MPI_Win_unlock(0, w->win);
        MPI_Win_unlock(1, w->win);
    }
    MPI_Barrier(w->comm);
}

/* All ranks draw tickets with many requests under way, and an iflush makes a put visible. */
static void tickets_and_flushes(const struct window *w)
{
    enum { DRAWS = 100 };
    const int64_t one = 1, zero = 0, value = stamp(w->rank, 9, 0);
    MPI_Request requests[DRAWS];
    int64_t sum = 0;

    in_case = "tickets";
    MPI_Win_lock_all(0, w->win);
    put_words(w, &zero, 1, w->rank, 0);
    put_words(w, &value, 1, w->right, 1);
    MPIX_Win_iflush(w->right, w->win, &requests[0]);
    MPIX_Win_iflush(w->rank, w->win, &requests[1]);
    MPIX_Win_iflush(MPI_PROC_NULL, w->win, &requests[2]);
    await_all(3, requests);
    MPI_Barrier(w->comm);
    MPI_Win_sync(w->win);
    CHECK_FILLED(w->words + 1, 1, w->left, 9);
    for (int i = 0; i < DRAWS; i++)
        MPIX_Rfetch_and_op(&one, &got[i], WORD, 0, at(w, 0, 0), MPI_SUM, w->win, &requests[i]);
    await_all(DRAWS, requests);
    for (int i = 0; i < DRAWS; i++) {
        CHECK(!i || got[i] > got[i - 1]);
        sum += got[i];
    }
    MPI_Win_unlock_all(w->win);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, WORD, MPI_SUM, w->comm);
    CHECK_EQ(2 * sum, (int64_t)DRAWS * w->size * (DRAWS * w->size - 1));
}

/* A call whose request is freed still does its work. */
static void freed_requests(const struct window *w)
{
    const int64_t value = stamp(0, 11, 0);
    MPI_Request request;

    in_case = "freed requests";
    if (w->rank == 1)
        hold_lock(w, 1);
    MPI_Barrier(w->comm);
    if (w->rank == 0) {
        MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win, &request);
        MPI_Request_free(&request);
        put_words(w, &value, 1, 1, 0);
        MPIX_Win_iflush(1, w->win, &request);
        MPI_Request_free(&request);
        tell(1, w->comm);
        MPI_Win_unlock(1, w->win);
    } else if (w->rank == 1) {
        hear(0, w->comm);
        MPI_Win_unlock(1, w->win);
    }
    MPI_Barrier(w->comm);
    sync_own_memory(w);
    CHECK(w->rank != 1 || w->words[0] == value);
}

static void on_flavor(enum flavor flavor, const char *hints)
{
    struct window w = make_window(flavor, WORDS(BULK), hints);

    fences_match(&w);
    tickets_and_flushes(&w);
    if (w.size > 1) {
        fence_in_other_calls(&w);
        post_start_complete_wait(&w);
        MPI_Barrier(w.comm);
        epoch_behind_lock(&w, 0);
        epoch_behind_lock(&w, 1);
        epoch_behind_lock(&w, w.size - 1);
        locks_are_independent(&w);
        if (flavor != SHARED) /* there the lock waits for its grant */
            ilock_keeps_order(&w);
        freed_requests(&w);
    }
    drop_window(&w);
}

/* Each rank starts the members' fences in another order. */
static void fences_in_any_order(const struct set *s)
{
    MPI_Request requests[MEMBERS];

    in_case = "fences in any order";
    MPI_Win_fence(0, s->all.win);
    for (int round = 0; round < ROUNDS; round++) {
        put_on_each(s, round);
        for (int m = 0; m < s->count; m++)
            MPIX_Win_ifence(0, s->member[((rank % 2 ? s->count - m : m) + rank + round) % s->count].win, &requests[m]);
        await_all(s->count, requests);
        check_each(s, round);
        MPIX_Win_ifence(0, s->all.win, &requests[0]);
        await(&requests[0]);
    }
}

static void through_handle(const struct set *s)
{
    MPI_Win win = s->all.win;
    MPI_Request *requests = zeroed(2 * (size_t)nranks + 2, sizeof(MPI_Request));

    in_case = "ifence";
    put_on_each(s, 20);
    MPIX_Win_ifence(MPI_MODE_NOSUCCEED, win, &requests[0]);
    await(&requests[0]);
    check_each(s, 20);

    in_case = "icomplete and iwait";
    MPI_Win_post(s->all.group, 0, win);
    MPIX_Win_iwait(win, &requests[0]);
    MPI_Win_start(s->all.group, 0, win);
    put_on_each(s, 21);
    MPIX_Win_icomplete(win, &requests[1]);
    await_all(2, requests);
    check_each(s, 21);

    in_case = "ilock, iflush and iunlock";
    for (int round = 22; round < 25; round++) {
        MPI_Barrier(MPI_COMM_WORLD);
        for (int target = 0; target < nranks; target++)
            MPIX_Win_ilock(MPI_LOCK_SHARED, target, 0, win, &requests[target]);
        put_on_each(s, round);
        for (int target = 0; target < nranks; target++) {
            if (round == 22)
                MPIX_Win_iflush(target, win, &requests[nranks + target]);
            else if (round == 23)
                MPIX_Win_iflush_all(win, &requests[nranks + target]);
            else
                MPIX_Win_iunlock(target, win, &requests[nranks + target]);
        }
        await_all(2 * nranks, requests);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_sync(win);
        check_each(s, round);
        for (int target = 0; round < 24 && target < nranks; target++)
            MPI_Win_unlock(target, win);
    }
    free(requests);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        on_flavor(flavor, "");
    on_flavor(ALLOCATED, "osc_ext_memory_model=separate");

    struct set s = make_set(WORDS(1), false);
    fences_in_any_order(&s);
    through_handle(&s);
    drop_set(&s);
    return finish();
}
