/* Windows and local peers hold no file descriptors, so three spare ones are enough. With none, the cause is named.
 * test: paths rows=four */
#include "faults.h"
#include <fcntl.h>

enum { LIMIT = 256, WINDOWS = 400, LARGE = 1 << 21 };

static rlim_t leave_spare(int spare)
{
    int taken[LIMIT], count = 0;
    rlim_t before = set_limit(RLIMIT_NOFILE, LIMIT);

    while ((taken[count] = open("/dev/null", O_RDONLY)) >= 0)
        count++;
    CHECK(count > spare);
    for (; spare > 0 && count > 0; spare--)
        close(taken[--count]);
    return before;
}

static void many_windows(void)
{
    static MPI_Win wins[WINDOWS];
    int64_t *memory, value = stamp(rank, 0, 0);

    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_allocate(i % 10 ? WORDS(1) : LARGE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &wins[i]);
        MPI_Win_fence(0, wins[i]);
        MPI_Put(&value, 1, WORD, right, 0, 1, WORD, wins[i]);
        MPI_Win_fence(0, wins[i]);
        CHECK_FILLED(memory, 1, left, 0);
    }
    for (int i = 0; i < WINDOWS; i++)
        MPI_Win_free(&wins[i]);
}

/* Rank 1 is left with no segment, so nothing can be sent to it. The others must not wait for it. */
static void none_at_first(void)
{
    MPI_Win win;
    rlim_t before = rank == 1 ? leave_spare(0) : 0;

    record_comm_errors(MPI_COMM_WORLD);
    CHECK_EQ(try_allocate(WORDS(1), MPI_COMM_WORLD, &win), rank != 1);
    if (rank == 1) {
        set_limit(RLIMIT_NOFILE, before);
        return;
    }
    record_errors(win);
    CHECK_FAILS(MPI_Win_fence(0, win), MPI_ERR_WIN);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_case(argv, "none-at-first")) {
        none_at_first();
        return finish();
    }
    if (is_case(argv, "none-later"))
        check_every_flavor();
    rlim_t before = leave_spare(is_case(argv, "few") ? 3 : 0);
    many_windows();
    check_every_flavor();
    set_limit(RLIMIT_NOFILE, before);
    return finish();
}
