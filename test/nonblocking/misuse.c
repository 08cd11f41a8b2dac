/* A call in the wrong epoch, or beside a pending request that forbids it, gives MPI_ERR_RMA_SYNC and leaves the window
 * usable. A later fault is the request's error. Rank 1 holds back what would complete rank 0's request.
 * test: mistakes ranks=2 */
#include "combine/members.h"
#include "nonblocking/requests.h"

#define REFUSED(call) CHECK_FAILS(call, MPI_ERR_RMA_SYNC)

static int64_t word = 1, result;
static MPI_Request unused;

static void no_operations(const struct window *w, int target)
{
    const MPI_Aint place = at(w, target, 0);

    REFUSED(MPI_Put(&word, 1, WORD, target, place, 1, WORD, w->win));
    REFUSED(MPI_Get(&result, 1, WORD, target, place, 1, WORD, w->win));
    REFUSED(MPI_Accumulate(&word, 1, WORD, target, place, 1, WORD, MPI_SUM, w->win));
    REFUSED(MPI_Fetch_and_op(&word, &result, WORD, target, place, MPI_SUM, w->win));
    REFUSED(MPIX_Rfetch_and_op(&word, &result, WORD, target, place, MPI_SUM, w->win, &unused));
    REFUSED(MPIX_Rcompare_and_swap(&word, &word, &result, WORD, target, place, w->win, &unused));
}

static void no_closing_of_access(MPI_Win win, int target)
{
    REFUSED(MPI_Win_complete(win));
    REFUSED(MPIX_Win_icomplete(win, &unused));
    REFUSED(MPI_Win_unlock(target, win));
    REFUSED(MPIX_Win_iunlock(target, win, &unused));
    REFUSED(MPI_Win_flush(target, win));
    REFUSED(MPI_Win_flush_local(target, win));
    REFUSED(MPIX_Win_iflush(target, win, &unused));
    REFUSED(MPI_Win_flush_all(win));
    REFUSED(MPIX_Win_iflush_all(win, &unused));
}

static void no_closing_of_exposure(MPI_Win win)
{
    REFUSED(MPI_Win_wait(win));
    REFUSED(MPI_Win_test(win, &(int){0}));
    REFUSED(MPIX_Win_iwait(win, &unused));
}

static void no_free(MPI_Win win)
{
    REFUSED(MPI_Win_free(&win));
}

static void no_fence_or_free(MPI_Win win)
{
    REFUSED(MPI_Win_fence(0, win));
    REFUSED(MPIX_Win_ifence(0, win, &unused));
    no_free(win);
}

static void no_access_calls(const struct window *w, int target)
{
    no_closing_of_access(w->win, target);
    no_fence_or_free(w->win);
    REFUSED(MPI_Win_start(w->group, 0, w->win));
    REFUSED(MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w->win));
    REFUSED(MPIX_Win_ilock(MPI_LOCK_SHARED, target, 0, w->win, &unused));
    REFUSED(MPI_Win_lock_all(0, w->win));
}

static void no_calls(const struct window *w)
{
    no_access_calls(w, 1);
    no_closing_of_exposure(w->win);
    REFUSED(MPI_Win_post(w->group, 0, w->win));
    REFUSED(MPI_Win_sync(w->win));
}

static void wrong_epochs(const struct window *w)
{
    in_case = "no epoch";
    no_operations(w, w->right);
    no_closing_of_access(w->win, w->right);
    no_closing_of_exposure(w->win);

    in_case = "another epoch";
    MPI_Win_lock_all(0, w->win);
    REFUSED(MPIX_Win_ifence(0, w->win, &unused));
    REFUSED(MPIX_Win_ilock(MPI_LOCK_SHARED, w->right, 0, w->win, &unused));
    REFUSED(MPIX_Win_iunlock(w->right, w->win, &unused));
    MPI_Win_unlock_all(w->win);
    MPI_Win_fence(0, w->win);
    put_words(w, &word, 1, w->right, 0);
    REFUSED(MPIX_Rfetch_and_op(&word, &result, WORD, w->right, at(w, w->right, 0), MPI_SUM, w->win, &unused));
    REFUSED(MPIX_Win_ilock(MPI_LOCK_SHARED, w->right, 0, w->win, &unused));
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
}

/* The puts open the fast paths. The second round has none in its epoch. */
static void during_ifence(const struct window *w)
{
    MPI_Request request;

    in_case = "ifence";
    MPI_Win_fence(0, w->win);
    for (int round = 0; round < 2; round++) {
        for (int target = 0; !round && w->rank == 0 && target < 2; target++)
            put_words(w, &word, 1, target, 1);
        if (w->rank == 1)
            hear(0, w->comm);
        MPIX_Win_ifence(round ? MPI_MODE_NOSUCCEED : 0, w->win, &request);
        if (w->rank == 0) {
            linger();
            no_operations(w, 0);
            no_operations(w, 1);
            no_calls(w);
            tell(1, w->comm);
        }
        await(&request);
    }
}

static void during_icomplete_and_iwait(const struct window *w)
{
    MPI_Group other = group_of_one(w->comm, !w->rank), self = group_of_one(w->comm, w->rank);
    MPI_Request request;

    in_case = "iwait";
    if (w->rank == 0) {
        MPI_Win_post(other, 0, w->win);
        MPIX_Win_iwait(w->win, &request);
        no_closing_of_exposure(w->win);
        no_fence_or_free(w->win);
        REFUSED(MPI_Win_post(self, 0, w->win));
        tell(1, w->comm);
        await(&request);
    } else if (w->rank == 1) {
        hear(0, w->comm);
        MPI_Win_start(other, 0, w->win);
        MPI_Win_complete(w->win);
    }

    in_case = "icomplete";
    if (w->rank == 0) { /* a start does not wait for its own rank's post, on any flavour */
        MPI_Win_start(self, 0, w->win);
        put_words(w, &word, 1, 0, 1);
        MPIX_Win_icomplete(w->win, &request);
        no_operations(w, 0);
        no_access_calls(w, 0);
        MPI_Win_post(self, 0, w->win);
        MPI_Win_wait(w->win);
        await(&request);
        no_operations(w, 0);
    }
    MPI_Group_free(&other);
    MPI_Group_free(&self);
    MPI_Barrier(w->comm);
}

static void during_iunlock(const struct window *w)
{
    MPI_Request requests[2];

    in_case = "iunlock";
    if (w->rank == 1)
        hold_lock(w, 1);
    MPI_Barrier(w->comm);
    if (w->rank == 0) {
        MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win, &requests[0]);
        REFUSED(MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win, &unused));
        no_free(w->win);
        put_words(w, &word, 1, 1, 1);
        MPIX_Win_iunlock(1, w->win, &requests[1]);
        linger();
        no_operations(w, 1);
        no_access_calls(w, 1);
        REFUSED(MPIX_Win_flush_notify(1, 0, w->win));
        tell(1, w->comm);
        await_all(2, requests);
    } else if (w->rank == 1) {
        hear(0, w->comm);
        MPI_Win_unlock(1, w->win);
    }
    MPI_Barrier(w->comm);
}

/* The put is queued behind the lock, so that its fault is found after its call. Until the error is collected, it keeps
 * the window from being freed. */
static void later_fault(const struct window *w, bool by_flush)
{
    MPI_Request locked, request;

    in_case = "a later fault";
    if (w->rank == 1)
        hold_lock(w, 1);
    MPI_Barrier(w->comm);
    if (w->rank == 0) {
        MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win, &locked);
        const int error = MPI_Put(&word, 1, WORD, 1, at(w, 1, 1000), 1, WORD, w->win);
        if (error) /* between hosts a descriptor may be at hand */
            CHECK_RAISED(MPI_ERR_RMA_RANGE);
        CHECK_EQ((by_flush ? MPIX_Win_iflush : MPIX_Win_iunlock)(1, w->win, &request), MPI_SUCCESS);
        tell(1, w->comm);
        CHECK_EQ(await(&locked), MPI_SUCCESS);
        while (!is_complete(request))
            ;
        if (by_flush)
            CHECK_EQ(MPI_Win_unlock(1, w->win), MPI_SUCCESS);
        if (error) {
            CHECK_EQ(await(&request), MPI_SUCCESS);
        } else {
            no_free(w->win);
            CHECK_FAILS(await(&request), MPI_ERR_RMA_RANGE);
        }
    } else if (w->rank == 1) {
        hear(0, w->comm);
        MPI_Win_unlock(1, w->win);
    }
    MPI_Barrier(w->comm);
}

/* The fence takes place, since the other ranks' do. */
static void false_assertion(const struct window *w)
{
    MPI_Request request;

    in_case = "MPI_MODE_NOPRECEDE after a put";
    MPI_Win_fence(0, w->win);
    put_words(w, &word, 1, w->right, 1);
    CHECK_EQ(MPIX_Win_ifence(MPI_MODE_NOPRECEDE, w->win, &request), MPI_SUCCESS);
    REFUSED(await(&request));
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
}

/* A free is refused until the call whose request was freed has ended, and a change of keys comes after it. */
static void freed_ifence(struct window *w)
{
    MPI_Request request;

    in_case = "a freed ifence";
    for (int round = 0; round < 2; round++) {
        if (w->rank == 1)
            hear(0, w->comm);
        MPIX_Win_ifence(0, w->win, &request);
        MPI_Request_free(&request);
        if (w->rank == 0) {
            no_free(w->win);
            tell(1, w->comm);
        }
        if (!round)
            set_hints(w->win, "acc_single_intrinsic=true");
    }
    while (MPI_Win_free(&w->win) != MPI_SUCCESS)
        CHECK_RAISED(MPI_ERR_RMA_SYNC);
}

static void through_handle(void)
{
    struct set s = make_set(WORDS(1), false);
    const MPI_Fint index = MPI_Win_c2f(s.all.win);
    MPI_Request request;

    in_case = "ifence of a combined handle";
    record_errors(s.all.win);
    for (int m = 0; m < s.count; m++)
        record_errors(s.member[m].win);
    MPI_Win_fence(0, s.all.win);
    put_on_each(&s, 1);
    if (rank == 1)
        hear(0, MPI_COMM_WORLD);
    MPIX_Win_ifence(0, s.all.win, &request);
    if (rank == 0) {
        no_calls(&s.all);
        no_free(s.all.win);
        for (int m = 0; m < s.count; m++) {
            no_operations(&s.member[m], s.member[m].right);
            no_fence_or_free(s.member[m].win);
        }
        tell(1, MPI_COMM_WORLD);
    }
    await(&request);
    check_each(&s, 1);

    in_case = "ifence of a member";
    if (rank == 1)
        hear(0, MPI_COMM_WORLD);
    MPIX_Win_ifence(0, s.member[0].win, &request);
    if (rank == 0) {
        REFUSED(MPIX_Win_ifence(0, s.all.win, &unused));
        tell(1, MPI_COMM_WORLD);
    }
    await(&request);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, s.all.win);
    CHECK(MPI_Win_f2c(index) == s.all.win && MPI_Win_c2f(s.all.win) == index);
    CHECK_FAILS(MPIX_Rfetch_and_op(&word, &result, WORD, 0, 0, MPI_SUM, s.all.win, &unused), MPI_ERR_RMA_FLAVOR);
    drop_set(&s);
}

/* Rank 1 breaks the window, by a fence where the others change a key. That ends each kind of request. */
static void broken_window(void)
{
    struct window w = make_window(ALLOCATED, WORDS(1), "");
    MPI_Group other = group_of_one(w.comm, 1);
    MPI_Request requests[4];

    in_case = "a broken window";
    record_errors(w.win);
    if (rank == 0) {
        MPI_Win_post(other, 0, w.win);
        MPIX_Win_iwait(w.win, &requests[0]);
        MPI_Win_start(other, 0, w.win);
        MPIX_Win_icomplete(w.win, &requests[1]);
    }
    MPI_Barrier(w.comm);
    if (rank == 1) {
        MPIX_Win_ifence(0, w.win, &requests[0]);
        CHECK_FAILS(await(&requests[0]), MPI_ERR_WIN);
    } else {
        set_hints(w.win, "acc_single_intrinsic=true");
        errors_seen = 0;
    }
    for (int i = 0; rank == 0 && i < 2; i++)
        CHECK_FAILS(await(&requests[i]), MPI_ERR_WIN);
    CHECK_FAILS(MPIX_Win_ilock(MPI_LOCK_SHARED, 0, 0, w.win, &unused), MPI_ERR_WIN);
    MPI_Group_free(&other);
    drop_window(&w);
}

/* MPI_Finalize returns although these never complete. */
static void leave_requests(void)
{
    static struct window fenced, locked;
    static MPI_Win combined;
    MPI_Request request;

    fenced = make_window(CREATED, WORDS(1), "");
    locked = make_window(ALLOCATED, WORDS(1), "");
    MPIX_Win_combine(1, &fenced.win, MPI_COMM_WORLD, &combined);
    if (rank == 1)
        hold_lock(&locked, 1);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != 0)
        return;
    MPIX_Win_ifence(0, combined, &request);
    MPI_Request_free(&request);
    MPIX_Win_ilock(MPI_LOCK_SHARED, 1, 0, locked.win, &unused);
    put_words(&locked, &word, 1, 1, 0);
    MPIX_Win_iunlock(1, locked.win, &request);
    MPI_Request_free(&request);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(2), "osc_ext_num_notify=1");
        record_errors(w.win);
        if (w.size > 1) {
            later_fault(&w, flavor % 2);
            later_fault(&w, !(flavor % 2));
            wrong_epochs(&w);
            during_ifence(&w);
            during_icomplete_and_iwait(&w);
            during_iunlock(&w);
            false_assertion(&w);
            check_usable(&w);
            freed_ifence(&w);
        }
        drop_window(&w);
    }
    through_handle();
    broken_window();
    leave_requests();
    return finish();
}
