/* The nonblocking calls return while all other ranks are outside MPI, even at first contact. And a progress thread
 * takes their remaining steps while the caller is outside MPI, so that the others need not wait for it.
 * test: ranks=2 not-rows=unthreaded */
#include "nonblocking/requests.h"
#include "window/outside_mpi.h"

/* The file's length counts the ranks that have passed a point. */
static int file, passed;

static void pass(void)
{
    CHECK_EQ(write(file, "+", 1), 1);
}

static void await_passes(int count)
{
    passed += count;
    await_length(file, passed);
}

/* Rank 0 makes its calls while the others are away, and is then away until they are done. */
static void take_turns(const struct window *w, int (*first)(const struct window *, MPI_Request *),
                       void (*second)(const struct window *))
{
    MPI_Request requests[8];

    if (w->rank == 0) {
        await_passes(w->size - 1);
        const int count = first(w, requests);
        pass();
        await_passes(w->size);
        await_all(count, requests);
    } else {
        pass();
        await_passes(w->size);
        second(w);
        pass();
        passed += w->size - 1;
    }
    MPI_Barrier(w->comm);
}

static const int64_t one = 1;

static int start_fence(const struct window *w, MPI_Request *requests)
{
    put_words(w, &one, 1, w->size - 1, 0);
    MPIX_Win_ifence(MPI_MODE_NOSUCCEED, w->win, requests);
    return 1;
}

static void join_fence(const struct window *w)
{
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    CHECK_EQ(w->words[0], w->rank == w->size - 1);
}

static int start_bare_fence(const struct window *w, MPI_Request *requests)
{
    MPIX_Win_ifence(0, w->win, requests);
    return 1;
}

static void get_and_join_fence(const struct window *w)
{
    int64_t got = -1;
    get_words(w, &got, 1, 0, 0);
    MPI_Win_fence(0, w->win);
    CHECK_EQ(got, 0);
}

static int start_access(const struct window *w, MPI_Request *requests)
{
    MPI_Group target = group_of_one(w->comm, w->size - 1);

    MPI_Win_start(target, 0, w->win);
    put_words(w, &one, 1, w->size - 1, 1);
    MPIX_Win_icomplete(w->win, requests);
    MPI_Group_free(&target);
    return 1;
}

static void expose(const struct window *w)
{
    MPI_Group origin = group_of_one(w->comm, 0);

    if (w->rank == w->size - 1) {
        MPI_Win_post(origin, 0, w->win);
        MPI_Win_wait(w->win);
        CHECK_EQ(w->words[1], 1);
    }
    MPI_Group_free(&origin);
}

static int start_locked_epoch(const struct window *w, MPI_Request *requests)
{
    static int64_t fetched;
    const int target = w->size - 1;

    MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, target, 0, w->win, &requests[0]);
    MPIX_Rfetch_and_op(&one, &fetched, WORD, target, at(w, target, 2), MPI_SUM, w->win, &requests[1]);
    MPIX_Win_iflush(target, w->win, &requests[2]);
    MPIX_Win_iunlock(target, w->win, &requests[3]);
    return 4;
}

/* The word changes under rank 0's lock, so seeing it takes the unlock too. */
static void let_in(const struct window *w)
{
    for (int64_t seen = 0; w->rank == w->size - 1;) {
        MPI_Win_unlock(w->rank, w->win);
        if (seen)
            break;
        linger();
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->rank, 0, w->win);
        seen = w->words[2];
    }
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = ALLOCATED, made = 0; made < SHARED; flavor = (flavor + 1) % SHARED, made++) {
        struct window w = make_window(flavor, WORDS(3), "");
        file = open_common_file(&w);
        passed = 0;
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w.win);
        in_case = "a get from a rank that is in its ifence";
        take_turns(&w, start_bare_fence, get_and_join_fence);
        in_case = "ifence";
        take_turns(&w, start_fence, join_fence);
        in_case = "icomplete";
        take_turns(&w, start_access, expose);
        in_case = "iunlock";
        if (w.rank == w.size - 1)
            hold_lock(&w, w.rank);
        take_turns(&w, start_locked_epoch, let_in);
        close(file);
        drop_window(&w);
    }
    return finish();
}
