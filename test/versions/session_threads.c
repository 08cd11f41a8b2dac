/* A session gets MPI_THREAD_MULTIPLE without MPI_Init_thread: threads add to one word, and no addition is lost. */
#include "versions/sessions.h"

#if OMPI_MAJOR_VERSION >= 5

#include <pthread.h>

enum { THREADS = 4, ADDITIONS = 500 };

static void *add(void *window)
{
    for (int i = 0; i < ADDITIONS; i++)
        fetch_op(window, MPI_SUM, 1, 0, 0);
    return NULL;
}

int main(void)
{
    struct session session = open_session("MPI_THREAD_MULTIPLE");
    struct window w = make_window_on(session.all, CREATED, WORDS(1), "");
    pthread_t threads[THREADS];

    begin_epoch(&w, LOCK_ALL);
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, add, &w), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    end_epoch(&w, LOCK_ALL);
    CHECK_EQ(w.words[0], w.rank == 0 ? w.size * THREADS * ADDITIONS : 0);
    drop_window(&w);
    close_session(&session);
    return 0;
}

#endif
