/* A second session raises the thread level while a window of the first is in use. Its threads drive Open MPI's
 * progress, and so ext's, before it has made any window. No addition on the old window is lost, nor on a new one that
 * they share.
 * test: rows=two,hosts */
#include "versions/sessions.h"

#if OMPI_MAJOR_VERSION >= 5

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 3, ROUNDS = 100, BATCH = 50 };

static atomic_bool done;

static void *drive_progress(void *comm)
{
    for (int found; !done;)
        MPI_Iprobe(MPI_ANY_SOURCE, 2, *(MPI_Comm *)comm, &found, MPI_STATUS_IGNORE);
    return NULL;
}

static void *add(void *window)
{
    static const int64_t one = 1;
    const struct window *w = window;

    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 1; i < BATCH; i++)
            MPI_Accumulate(&one, 1, WORD, w->right, 0, 1, WORD, MPI_SUM, w->win);
        fetch_op(w, MPI_SUM, 1, w->right, 0);
    }
    return NULL;
}

static void start_threads(pthread_t threads[THREADS], void *(*work)(void *), void *argument)
{
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, work, argument), 0);
}

static void join_threads(const pthread_t threads[THREADS])
{
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
}

int main(void)
{
    struct session first = open_session("MPI_THREAD_SINGLE");
    struct window old = make_window_on(first.all, CREATED, WORDS(1), "");
    pthread_t threads[THREADS];

    begin_epoch(&old, LOCK_ALL);
    add(&old);
    MPI_Barrier(old.comm); /* making a session's communicator drives no progress, which a slower origin needs */
    struct session second = open_session("MPI_THREAD_MULTIPLE");
    start_threads(threads, drive_progress, &second.all);
    add(&old);
    end_epoch(&old, LOCK_ALL);
    done = true;
    join_threads(threads);
    CHECK_EQ(old.words[0], 2 * ROUNDS * BATCH);

    struct window new = make_window_on(second.all, CREATED, WORDS(1), "");
    begin_epoch(&new, LOCK_ALL);
    start_threads(threads, add, &new);
    join_threads(threads);
    end_epoch(&new, LOCK_ALL);
    CHECK_EQ(new.words[0], THREADS * ROUNDS * BATCH);
    drop_window(&new);
    drop_window(&old);
    close_session(&second);
    close_session(&first);
    return 0;
}

#endif
