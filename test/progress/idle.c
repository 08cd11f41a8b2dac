/* A progress thread with nothing to serve sleeps without waking, in an epoch and outside one, and still answers after.
 * test: rows=no-cma,hosts,ucx */
#include "absence.h"
#include "tasks.h"

enum { TRIES = 20, QUIET_US = 400000 };

/* The context switches of all progress threads, or -1 if one of them is not asleep. */
static long switches(void)
{
    const struct tasks threads = await_progress_threads();
    char line[FIELD_BYTES];
    long sum = 0;

    for (int i = 0; i < threads.count; i++) {
        if (*task_field(threads.id[i], "State:", line) != 'S')
            return -1;
        sum += strtol(task_field(threads.id[i], "voluntary_ctxt_switches:", line), NULL, 10);
        sum += strtol(task_field(threads.id[i], "nonvoluntary_ctxt_switches:", line), NULL, 10);
    }
    return sum;
}

/* A thread may take a while to settle, but one that has a timer never does. */
static bool comes_to_rest(void)
{
    for (int try = 0; try < TRIES; try++) {
        usleep(QUIET_US / 8);
        const long before = switches();
        usleep(QUIET_US);
        if (before > 0 && switches() == before)
            return true;
    }
    return false;
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(CREATED, WORDS(1), "");
    const int file = open_common_file(&w);

    check_usable(&w);
    CHECK(comes_to_rest());
    mark(file);
    await_length(file, nranks);

    MPI_Win_lock_all(0, w.win);
    CHECK_EQ(fetch_op(&w, MPI_SUM, 1, right, 0), 0);
    CHECK(comes_to_rest());
    mark(file);
    await_length(file, 2 * nranks);
    if (rank != 0)
        CHECK_EQ(fetch_op(&w, MPI_NO_OP, 0, 0, 0), 1);
    mark(file);
    await_length(file, 3 * nranks);
    MPI_Win_unlock_all(w.win);

    close(file);
    drop_window(&w);
    return finish();
}
