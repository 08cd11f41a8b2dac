/* A thread that waits for a lock holds up no other: rank 1 keeps its own lock until rank 0's other threads have locked
 * another target of that window, and made and freed a window.
 * test: ranks=3 */
#include "team.h"

static pthread_barrier_t begun;

static void work(const struct window *w, int thread)
{
    pthread_barrier_wait(&begun);
    if (thread == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win);
        CHECK_EQ(fetch_op(w, MPI_NO_OP, 0, 1, 0), 7);
        MPI_Win_unlock(1, w->win);
        return;
    }
    linger();
    if (thread == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, w->win);
        CHECK_EQ(fetch_op(w, MPI_SUM, 1, 2, 0), 0);
        MPI_Win_unlock(2, w->win);
    } else {
        MPI_Win win;
        void *base;
        MPI_Win_allocate(WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_SELF, &base, &win);
        MPI_Win_free(&win);
    }
    tell(1, w->comm);
}

int main(int argc, char **argv)
{
    start_threaded(&argc, &argv);
    CHECK_EQ(pthread_barrier_init(&begun, NULL, THREADS), 0);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        if (rank == 1)
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w.win);
        MPI_Barrier(w.comm);
        if (rank == 0)
            in_threads(work, &w);
        if (rank == 1) {
            for (int thread = 1; thread < THREADS; thread++)
                hear(0, w.comm);
            w.words[0] = 7;
            MPI_Win_unlock(1, w.win);
        }
        drop_window(&w);
    }
    return finish();
}
