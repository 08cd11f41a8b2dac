/* A creation fails on one rank while another is working through a queue of UCX atomics for a third. The origin's epoch
 * ends with MPI_ERR_WIN, the window can be freed, and the next one works. The target is alone on its host, which is
 * what selects UCX's atomics. Over TCP they need its progress, so it stops the queue halfway by leaving MPI.
 * test: paths rows=hosts-rma launch=3 mca=osc_ext_progress_thread=0 */
#include "pvars.h"
#include "window/outside_mpi.h"

enum { ORIGIN, TARGET, FAILING, OPERATIONS = 5000 };
enum { TARGET_LEFT = 1, FAILED }; /* lengths of the file */
enum call { ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP, CALLS };

/* Each call leaves the word above zero. */
static void issue(MPI_Win win, enum call call, int word, int count)
{
    static const int64_t zero = 0, one = 1;
    static int64_t results[OPERATIONS];

    for (int i = 0; i < count; i++) {
        if (call == ACCUMULATE)
            MPI_Accumulate(&one, 1, WORD, TARGET, WORDS(word), 1, WORD, MPI_SUM, win);
        else if (call == FETCH_AND_OP)
            MPI_Fetch_and_op(&one, &results[i], WORD, TARGET, WORDS(word), MPI_SUM, win);
        else
            MPI_Compare_and_swap(&one, &zero, &results[i], WORD, TARGET, WORDS(word), win);
    }
}

static void be_origin(MPI_Win win, enum call call, bool lock_all)
{
    const long long before = count_of(OPS_UCX_ATOMIC);

    MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, win);
    while (count_of(OPS_UCX_ATOMIC) == before) { /* the first may go by message, before the key has come */
        issue(win, call, 0, 1);
        MPI_Win_flush(TARGET, win);
    }
    MPI_Win_unlock(TARGET, win);
    tell(TARGET, MPI_COMM_WORLD);
    hear(TARGET, MPI_COMM_WORLD);
    lock_all ? MPI_Win_lock_all(0, win) : MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, win);
    issue(win, call, 1, OPERATIONS);
    tell(TARGET, MPI_COMM_WORLD);
    CHECK_FAILS(lock_all ? MPI_Win_unlock_all(win) : MPI_Win_unlock(TARGET, win), MPI_ERR_WIN);
}

/* Its own lock makes the origin's operations queue. */
static void be_target(MPI_Win win, volatile int64_t *words, int file)
{
    hear(ORIGIN, MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, win);
    words[1] = 0;
    tell(ORIGIN, MPI_COMM_WORLD);
    hear(ORIGIN, MPI_COMM_WORLD);
    MPI_Win_unlock(TARGET, win);
    for (int found; !words[1];)
        MPI_Iprobe(MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    CHECK_EQ(write(file, "+", 1), 1);
    await_length(file, FAILED);
}

static void run(enum call call, bool lock_all)
{
    struct window good = make_window(ALLOCATED, WORDS(1), "");
    MPI_Info info = info_from("acc_single_intrinsic=true");
    const int file = open_common_file(&good);
    MPI_Win win;
    void *base;

    check_usable(&good);
    if (rank == FAILING) {
        while (lseek(file, 0, SEEK_END) < TARGET_LEFT)
            linger();
        CHECK_FAILS(MPI_Win_allocate((MPI_Aint)1 << 50, 1, info, MPI_COMM_WORLD, &base, &win), MPI_ERR_WIN);
        linger();
        CHECK_EQ(write(file, "+", 1), 1);
    } else {
        MPI_Win_allocate(WORDS(2), 1, info, MPI_COMM_WORLD, &base, &win);
        record_errors(win);
        if (rank == ORIGIN)
            be_origin(win, call, lock_all);
        else
            be_target(win, base, file);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != FAILING)
        CHECK_EQ(MPI_Win_free(&win), MPI_SUCCESS);
    close(file);
    MPI_Info_free(&info);
    drop_window(&good);
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    record_comm_errors(MPI_COMM_WORLD);
    for (enum call call = ACCUMULATE; call < CALLS; call++) {
        run(call, false);
        run(call, true);
    }
    return finish_counting();
}
