/* A rebind ends what MPI_Win_shared_query gave out. A lock of that rank is then no longer taken at once, which would
 * keep the target from the lock that it needs before its own rebind.
 * test: paths ranks=2 rows=two */
#include "fixture.h"

static int64_t *query(MPI_Win win)
{
    MPI_Aint size;
    int unit;
    int64_t *base;

    MPI_Win_shared_query(win, 0, &size, &unit, &base);
    CHECK_EQ(size, WORDS(1));
    return base;
}

int main(int argc, char **argv)
{
    const int64_t value = 7;
    int64_t *words;
    MPI_Win win;

    start(&argc, &argv);
    MPI_Alloc_mem(WORDS(128 * 1024), MPI_INFO_NULL, &words);
    words[0] = 1;
    words[1] = 2;
    MPI_Win_create(&words[0], WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (rank == 1) {
        CHECK_EQ(*query(win), 1);
        MPIX_Win_rebind(win, &words[1], WORDS(1), 1);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        tell(0, MPI_COMM_WORLD);
        MPI_Put(&value, 1, WORD, 0, 0, 1, WORD, win);
        MPI_Win_flush(0, win);
        CHECK_EQ(*query(win), value);
        MPI_Win_unlock(0, win);
    } else {
        hear(1, MPI_COMM_WORLD);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Win_unlock(0, win);
        MPIX_Win_rebind(win, &words[1], WORDS(1), 1);
    }
    MPI_Win_free(&win);
    CHECK_EQ(words[0], 1);
    CHECK_EQ(words[1], rank == 0 ? value : 2);
    MPI_Free_mem(words);
    return finish();
}
