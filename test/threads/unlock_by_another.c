/* An epoch that one thread opens and another closes, as tasks do, leaves nothing behind for the first thread's later
 * locks to wait for. Here a third thread then waits for the same lock, which rank 1 keeps until the first thread has
 * been through an epoch on another window.
 * test: rows=two,hosts,ucx launch=2 */
#include "fixture.h"
#include <pthread.h>
#include <stdatomic.h>

enum closing { UNLOCK_ONLY, PUT_AND_UNLOCK, FLUSH_AND_UNLOCK, CLOSINGS };

struct job {
    const struct window *w;
    MPI_Win handle; /* w's own, or a combined one */
    enum closing closing;
    atomic_bool asking;
};

static void *close_epoch(void *argument)
{
    const struct job *job = argument;
    const int64_t word = 1;

    if (job->closing == PUT_AND_UNLOCK)
        put_words(job->w, &word, 1, 1, 0);
    if (job->closing == FLUSH_AND_UNLOCK)
        MPI_Win_flush(1, job->handle);
    MPI_Win_unlock(1, job->handle);
    return NULL;
}

static void *count_under_lock(void *argument)
{
    struct job *job = argument;

    job->asking = true;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, job->handle);
    fetch_op(job->w, MPI_SUM, 1, 1, 1);
    MPI_Win_unlock(1, job->handle);
    return NULL;
}

static void run(struct job *job, const struct window *other, bool lock_all)
{
    pthread_t thread;

    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, job->handle);
        CHECK_EQ(pthread_create(&thread, NULL, close_epoch, job), 0);
        CHECK_EQ(pthread_join(thread, NULL), 0);
        tell(1, MPI_COMM_WORLD);
        hear(1, MPI_COMM_WORLD);
        CHECK_EQ(pthread_create(&thread, NULL, count_under_lock, job), 0);
        do
            linger();
        while (!job->asking);
        linger();
        lock_all ? MPI_Win_lock_all(0, other->win) : MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, other->win);
        fetch_op(other, MPI_SUM, 1, 1, 0);
        lock_all ? MPI_Win_unlock_all(other->win) : MPI_Win_unlock(1, other->win);
        tell(1, MPI_COMM_WORLD);
        CHECK_EQ(pthread_join(thread, NULL), 0);
    } else {
        hear(0, MPI_COMM_WORLD);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, job->w->win);
        const int64_t before = job->w->words[1];
        tell(0, MPI_COMM_WORLD);
        hear(0, MPI_COMM_WORLD);
        CHECK_EQ(job->w->words[1], before);
        MPI_Win_unlock(1, job->w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    start_threaded(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++) {
        struct window w = make_window(flavor, WORDS(2), ""), other = make_window(flavor, WORDS(1), "");
        MPI_Win combined;
        int rounds = 0;

        MPIX_Win_combine(1, &w.win, w.comm, &combined);
        for (enum closing closing = UNLOCK_ONLY; closing < CLOSINGS; closing++)
            for (int way = 0; way < 4; way++, rounds++)
                run(&(struct job){.w = &w, .handle = way / 2 ? combined : w.win, .closing = closing}, &other, way % 2);
        sync_own_memory(&w);
        sync_own_memory(&other);
        CHECK_EQ(w.words[1], rank * rounds);
        CHECK_EQ(other.words[0], rank * rounds);
        MPI_Win_free(&combined);
        drop_window(&w);
        drop_window(&other);
    }
    return finish();
}
