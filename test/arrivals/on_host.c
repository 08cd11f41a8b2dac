/* On a host, arrivals need nothing of the target, not even the first, and no message. The target finds them among more
 * origins than it watches, and its memory for them follows the origins that notify.
 * test: paths rows=four launch=12 mca=osc_ext_progress_thread=0 timeout=120 */
#include "arrivals.h"
#include "pvars.h"
#include "window/outside_mpi.h"

enum { ROUNDS = 40 };

/* The shared memory that this process has touched. */
static long resident_kib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long kib = -1;

    CHECK(status != NULL);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "RssShmem:", strlen("RssShmem:")) == 0)
            kib = strtol(line + strlen("RssShmem:"), NULL, 10);
    fclose(status);
    CHECK(kib >= 0);
    return kib;
}

static void notify_absent_target(enum flavor flavor)
{
    struct window w = make_window(flavor, WORDS(nranks), WITH_ARRIVALS);
    int *taken_from = zeroed(w.size, sizeof *taken_from);
    const int file = open_common_file(&w);
    const int64_t value = stamp(w.rank, 0, 0);

    if (w.rank != 0) {
        await_length(file, 1);
        const long long messages = count_of(MESSAGES);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w.win);
        for (int i = 0; i < LIMIT; i++)
            MPIX_Put_notify(&value, 1, WORD, 0, at(&w, 0, w.rank), 1, WORD, i % COUNTERS, w.win);
        MPI_Win_unlock(0, w.win);
        CHECK_EQ(count_of(MESSAGES), messages);
    }
    CHECK_EQ(write(file, "+", 1), 1);
    if (w.rank == 0)
        await_length(file, w.size);
    for (int i = 0; w.rank == 0 && i < (w.size - 1) * LIMIT; i++) {
        const MPIX_Arrival arrival = present_arrival(w.win);
        const int origin = arrival.source;
        CHECK_ARRIVAL(arrival, origin, taken_from[origin]++ % COUNTERS, at(&w, 0, origin), WORDS(1));
        CHECK(taken_from[origin] == i / (w.size - 1) + 1); /* they take turns */
        CHECK_FILLED(&w.words[origin], 1, origin, 0);
    }
    free(taken_from);
    close(file);
    drop_window(&w);
}

/* Each origin waits for an answer, so a notification that the target overlooked would stop it. */
static void serve_many(void)
{
    struct window w = make_window(ALLOCATED, 0, WITH_ARRIVALS);

    begin_epoch(&w, LOCK_ALL);
    for (int i = 0; w.rank == 0 && i < (w.size - 1) * ROUNDS; i++) {
        const MPIX_Arrival question = next_arrival(w.win);
        send_number(w.win, question.source, question.disp, 1);
    }
    for (int round = 0; w.rank != 0 && round < ROUNDS; round++) {
        send_number(w.win, 0, round, 0);
        CHECK_ARRIVAL(next_arrival(w.win), 0, 1, round, 0);
    }
    end_epoch(&w, LOCK_ALL);
    drop_window(&w);
}

/* Twelve full lanes would take 768 KiB a window. Here each has one origin, which writes to one page. */
static void touch_little(void)
{
    enum { WINDOWS = 32, MOST_KIB = 128 };
    struct window w[WINDOWS];
    const long before = resident_kib();

    for (int i = 0; i < WINDOWS; i++) {
        w[i] = make_window(ALLOCATED, 0, WITH_ARRIVALS);
        MPI_Win_lock_all(0, w[i].win);
        send_number(w[i].win, w[i].right, i, 0);
        CHECK_ARRIVAL(next_arrival(w[i].win), w[i].left, 0, i, 0);
        MPI_Win_unlock_all(w[i].win);
    }
    const long grown = resident_kib() - before;
    CHECK_AT_MOST(grown, (long)WINDOWS * MOST_KIB);
    for (int i = 0; i < WINDOWS; i++)
        drop_window(&w[i]);
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    touch_little();
    notify_absent_target(ALLOCATED);
    notify_absent_target(SHARED);
    serve_many();
    return finish_counting();
}
