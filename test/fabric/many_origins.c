/* 64 ranks on four hosts: an empty fence sends few messages between hosts, and an incast neither swells its target nor
 * starves an origin.
 * test: rows=four-hosts launch=64 timeout=600 */
#include "load/usage.h"
#include "pvars.h"
#include <limits.h>

enum { COUNT = 1 << 17, ROUNDS = 3, MOST_KIB = 32 * 1024 };
enum { FINISHED = COUNT }; /* a word: the origins that have done their rounds */

static int64_t ones[COUNT], got[COUNT];

static void check_fence(void)
{
    struct window w = make_window(ALLOCATED, WORDS(1), "");

    for (int round = 0; round < 2; round++) {
        long long sent = -count_of(NETWORK_MESSAGES);
        MPI_Win_fence(0, w.win);
        sent += count_of(NETWORK_MESSAGES);
        MPI_Allreduce(MPI_IN_PLACE, &sent, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
        CHECK_EQ(sent, 8);
    }
    check_usable(&w);
    drop_window(&w);
}

/* The target holds a copy of each result until its origin takes it, and the origins are slow to. Every origin keeps up
 * its stream until all have done their rounds, so one that starved would keep the job from ending. */
static long stream(const struct window *w)
{
    long rounds = 0;

    MPI_Win_lock_all(0, w->win);
    for (int64_t finished = 0; finished < nranks - 1;
         finished = fetch_op(w, MPI_SUM, ++rounds == ROUNDS, 0, FINISHED)) {
        MPI_Get_accumulate(ones, COUNT, WORD, got, COUNT, WORD, 0, 0, COUNT, WORD, MPI_SUM, w->win);
        usleep(100 * 1000);
        MPI_Win_flush(0, w->win);
    }
    MPI_Win_unlock_all(w->win);
    return rounds;
}

static void check_incast(void)
{
    struct window w = make_window(CREATED, WORDS(COUNT + 1), "");
    long rounds = 0, fewest, most;

    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w.win);
    fetch_op(&w, MPI_NO_OP, 0, 0, FINISHED); /* the connections are not the incast's */
    MPI_Win_unlock(0, w.win);
    MPI_Barrier(w.comm);
    const long before = status_field("VmRSS:");
    if (rank == 0) { /* all are kept waiting at first */
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
        MPI_Barrier(w.comm);
        for (int i = 0; i < 100; i++)
            linger();
        MPI_Win_unlock(0, w.win);
    } else {
        MPI_Barrier(w.comm);
        rounds = stream(&w);
    }
    MPI_Allreduce(rank ? &rounds : &(long){LONG_MAX}, &fewest, 1, MPI_LONG, MPI_MIN, w.comm);
    MPI_Allreduce(&rounds, &most, 1, MPI_LONG, MPI_MAX, w.comm);
    MPI_Allreduce(MPI_IN_PLACE, &rounds, 1, MPI_LONG, MPI_SUM, w.comm);
    sync_own_memory(&w);
    if (rank == 0) {
        const long grown = status_field("VmHWM:") - before;
        printf("the target grew by %ld KiB; each origin did %ld to %ld rounds\n", grown, fewest, most);
        CHECK_BELOW(grown, MOST_KIB);
        for (int i = 0; i < COUNT; i++)
            CHECK_EQ(w.words[i], rounds);
    }
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    check_fence();
    check_incast();
    return finish_counting();
}
