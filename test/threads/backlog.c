/* A thread that has queued operations behind a lock holds up no other, even when it has queued as many as a process
 * may, and even if the other was the last to take that lock. Rank 1 keeps its lock until rank 0's main thread has been
 * through an epoch on another window.
 * test: ranks=2 */
#include "fixture.h"
#include <pthread.h>
#include <stdatomic.h>

enum { MORE_THAN_FIT = 70000 };

static struct window held;
static int wanted;
static atomic_int issued;

static void *queue_up(void *unused)
{
    static const int64_t one = 1;

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, held.win);
    for (; issued < wanted; issued++)
        MPI_Accumulate(&one, 1, WORD, 1, 0, 1, WORD, MPI_SUM, held.win);
    MPI_Win_unlock(1, held.win);
    return unused;
}

static void overtake(const struct window *other)
{
    pthread_t thread;

    issued = 0;
    CHECK_EQ(pthread_create(&thread, NULL, queue_up, NULL), 0);
    for (int before = -1; before != issued; usleep(20000)) /* until the thread is stuck */
        before = issued;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, other->win);
    CHECK_EQ(fetch_op(other, MPI_SUM, 1, 1, 0), 0);
    MPI_Win_unlock(1, other->win);
    tell(1, other->comm);
    CHECK_EQ(pthread_join(thread, NULL), 0);
}

static void run(int operations)
{
    struct window other = make_window(ALLOCATED, WORDS(1), "");

    held = make_window(ALLOCATED, WORDS(1), "");
    wanted = operations;
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, held.win);
        MPI_Win_unlock(1, held.win);
    }
    MPI_Barrier(held.comm);
    if (rank == 1)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, held.win);
    MPI_Barrier(held.comm);
    if (rank == 0)
        overtake(&other);
    if (rank == 1) {
        hear(0, other.comm);
        CHECK_EQ(held.words[0], 0);
        MPI_Win_unlock(1, held.win);
    }
    MPI_Barrier(held.comm);
    sync_own_memory(&held);
    CHECK_EQ(held.words[0], rank == 1 ? operations : 0);
    drop_window(&held);
    drop_window(&other);
}

int main(int argc, char **argv)
{
    start_threaded(&argc, &argv);
    run(1);
    run(MORE_THAN_FIT);
    return finish();
}
