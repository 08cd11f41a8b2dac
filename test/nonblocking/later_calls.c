/* A request answers for its own call. It waits for no lock that was asked for later, and a fault that shows late goes
 * to the request or flush that covers its operation. Rank 1 holds the locks that keep rank 0's calls pending.
 * test: ranks=2 */
#include "combine/members.h"
#include "nonblocking/requests.h"
#include "window/outside_mpi.h"

enum { OUTSIDE = 1000 }; /* words */

static const int64_t one = 1;
static int file, steps;

/* Ranks 0 and 1 meet outside MPI, so that no request takes a step meanwhile. */
static void meet(void)
{
    CHECK_EQ(write(file, "+", 1), 1);
    steps += 2;
    await_length(file, steps);
}

static void hold_until_told(const struct window *w)
{
    hold_lock(w, 1);
    tell(0, MPI_COMM_WORLD);
    hear(0, MPI_COMM_WORLD);
    MPI_Win_unlock(1, w->win);
}

/* The first epoch, through `outer`, ends without a step of its requests. The second is on `inner`. */
static void next_lock(const struct window *outer, const struct window *inner)
{
    MPI_Request first[2], second;

    in_case = "the next lock";
    if (rank == 0) {
        meet();
        MPIX_Win_ilock(MPI_LOCK_SHARED, 1, 0, outer->win, &first[0]);
        put_words(inner, &one, 1, 1, 0);
        MPIX_Win_iflush(1, outer->win, &first[1]);
        meet();
        meet();
        MPI_Win_unlock(1, outer->win);
        meet();
        meet();
        MPIX_Win_ilock(MPI_LOCK_SHARED, 1, 0, inner->win, &second);
        put_words(inner, &one, 1, 1, 0);
        await_all(2, first);
        CHECK_PENDING(second);
        tell(1, MPI_COMM_WORLD);
        await(&second);
        MPI_Win_unlock(1, inner->win);
    } else if (rank == 1) {
        hold_lock(outer, 1);
        meet();
        meet();
        MPI_Win_unlock(1, outer->win);
        CHECK_EQ(write(file, "+", 1), 1);
        for (steps += 4; lseek(file, 0, SEEK_END) < steps - 1;) /* rank 0's unlock may need this rank */
            linger();
        CHECK_EQ(write(file, "+", 1), 1);
        hold_lock(inner, 1);
        meet();
        hear(0, MPI_COMM_WORLD);
        MPI_Win_unlock(1, inner->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void fault_after_iflush(const struct window *w, bool on_one_host)
{
    MPI_Request locked, flushed;

    in_case = "a fault after an iflush";
    if (rank == 0) {
        hear(1, MPI_COMM_WORLD);
        MPIX_Win_ilock(MPI_LOCK_SHARED, 1, 0, w->win, &locked);
        put_words(w, &one, 1, 1, 0);
        MPIX_Win_iflush(1, w->win, &flushed);
        const int early = MPI_Put(&one, 1, WORD, 1, at(w, 1, OUTSIDE), 1, WORD, w->win);
        tell(1, MPI_COMM_WORLD);
        await(&locked);
        const int of_request = await(&flushed);
        CHECK(of_request == MPI_SUCCESS || !on_one_host);
        CHECK_EQ(class_of(early ? early : MPI_Win_flush(1, w->win)), MPI_ERR_RMA_RANGE);
        CHECK_EQ(MPI_Win_unlock(1, w->win), MPI_SUCCESS);
    } else if (rank == 1) {
        hold_until_told(w);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void faults_of_atomics(const struct window *w)
{
    MPI_Request locked, requests[3];
    int64_t results[3];
    int errors[3];

    in_case = "late faults of atomics";
    if (rank == 0) {
        hear(1, MPI_COMM_WORLD);
        MPIX_Win_ilock(MPI_LOCK_SHARED, 1, 0, w->win, &locked);
        errors[0] = MPIX_Rfetch_and_op(&one, &results[0], WORD, 1, at(w, 1, OUTSIDE), MPI_SUM, w->win, &requests[0]);
        errors[1] = MPIX_Rfetch_and_op(&one, &results[1], WORD, 1, at(w, 1, 1), MPI_SUM, w->win, &requests[1]);
        errors[2] = MPIX_Rcompare_and_swap(&one, &one, &results[2], WORD, 1, at(w, 1, OUTSIDE), w->win, &requests[2]);
        tell(1, MPI_COMM_WORLD);
        await(&locked);
        for (int i = 0; i < 3; i++)
            CHECK_EQ(class_of(errors[i] ? errors[i] : await(&requests[i])), i == 1 ? MPI_SUCCESS : MPI_ERR_RMA_RANGE);
        CHECK_EQ(results[1], 0);
        CHECK_EQ(MPI_Win_unlock(1, w->win), MPI_SUCCESS);
    } else if (rank == 1) {
        hold_until_told(w);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static bool first_two_share_memory(void)
{
    struct window w = make_window(ALLOCATED, WORDS(1), "");
    MPI_Aint size = 0;
    void *base = NULL;
    int unit;

    MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
    const bool shared = MPI_Win_shared_query(w.win, 1, &size, &unit, &base) == MPI_SUCCESS && size;
    drop_window(&w);
    return shared;
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    const bool on_one_host = first_two_share_memory();
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++) {
        struct window pair[2] = {make_window(flavor, WORDS(2), ""), make_window(flavor, WORDS(2), "")};
        struct window both = combine(2, (MPI_Win[]){pair[0].win, pair[1].win});

        file = open_common_file(&pair[0]);
        steps = 0;
        next_lock(&pair[0], &pair[0]);
        next_lock(&both, &pair[0]);
        next_lock(&both, &pair[1]);
        close(file);
        drop_window(&both);
        for (int i = 0; i < 2; i++)
            MPI_Win_set_errhandler(pair[i].win, MPI_ERRORS_RETURN);
        fault_after_iflush(&pair[0], on_one_host && flavor == ALLOCATED);
        faults_of_atomics(&pair[1]);
        for (int i = 0; i < 2; i++)
            drop_window(&pair[i]);
    }
    return finish();
}
