/* What an origin has started or queued arrives while the origin stays outside MPI, with no flush. Whoever gets the data
 * watches its memory, and only then lets the origin return.
 * test: paths rows=hosts,hosts-rma,ucx launch=2 */
#include "absence.h"

enum { TARGET, ORIGIN, LARGE = 1 << 19 };
enum { ORIGIN_LEFT = 1, ARRIVED }; /* lengths of the file */
enum work { SMALL_PUT, ACCUMULATE, NOTIFIED_PUT, LARGE_RPUT, LARGE_RGET, BEHIND_LOCK, BEFORE_CREATION, WORKS };

static int64_t buffer[LARGE];

static int words_of(enum work work)
{
    return work == LARGE_RPUT || work == LARGE_RGET ? LARGE : 1;
}

__attribute__((no_sanitize("thread"))) static void watch(const volatile int64_t *words, int owner, enum work work)
{
    for (int i = 0; i < words_of(work); i++)
        while (words[i] != stamp(owner, work, i))
            usleep(200);
}

static void be_origin(const struct window *w, enum work work, int file)
{
    const int count = words_of(work);
    const MPI_Aint first = at(w, TARGET, 0);
    MPI_Request request = MPI_REQUEST_NULL;
    int complete;

    fill(buffer, count, ORIGIN, work);
    MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, w->win);
    if (work == ACCUMULATE)
        MPI_Accumulate(buffer, count, WORD, TARGET, first, count, WORD, MPI_SUM, w->win);
    else if (work == NOTIFIED_PUT)
        MPIX_Put_notify(buffer, count, WORD, TARGET, first, count, WORD, 0, w->win);
    else if (work == LARGE_RPUT)
        MPI_Rput(buffer, count, WORD, TARGET, first, count, WORD, w->win, &request);
    else if (work == LARGE_RGET)
        MPI_Rget(buffer, count, WORD, TARGET, first, count, WORD, w->win, &request);
    else
        put_words(w, buffer, count, TARGET, 0);
    mark(file);
    if (work == LARGE_RGET) {
        watch(buffer, TARGET, work);
        mark(file);
    }
    await_length(file, ARRIVED);
    MPI_Win_flush_local(TARGET, w->win);
    MPI_Testall(1, &request, &complete, MPI_STATUSES_IGNORE); /* unlike MPI_Test, it may look only once */
    CHECK(complete);
    MPI_Win_unlock(TARGET, w->win);
}

static void be_target(struct window *w, enum work work, int file)
{
    await_length(file, ORIGIN_LEFT);
    if (work == BEHIND_LOCK) {
        linger();
        CHECK_EQ(w->words[0], 0);
        MPI_Win_unlock(TARGET, w->win);
    }
    if (work == BEFORE_CREATION)
        create_planned(w, WORDS(1), "osc_ext_num_notify=1");
    if (work == NOTIFIED_PUT)
        MPIX_Win_wait_notify(w->win, 0, 1);
    if (work != LARGE_RGET) {
        watch(w->words, ORIGIN, work);
        mark(file);
    }
    await_length(file, ARRIVED);
}

static void run(enum flavor flavor, enum work work, bool rested)
{
    static const char *const names[] = {"small put",  "accumulate",    "notified put",   "large Rput",
                                        "large Rget", "behind a lock", "before creation"};
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    const int file = open_common_file(&w);

    in_case = names[work];
    if (work != BEFORE_CREATION || rank == ORIGIN)
        create_planned(&w, WORDS(words_of(work)), "osc_ext_num_notify=1");
    if (work == LARGE_RGET)
        fill(w.words, LARGE, rank, work);
    if (work == BEHIND_LOCK && rank == TARGET)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, w.win);
    share_addresses(&w);
    if (rested)
        usleep(50000);
    if (rank == ORIGIN)
        be_origin(&w, work, file);
    else
        be_target(&w, work, file);
    drop_window(&w);
    close(file);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum work work = SMALL_PUT; work < WORKS; work++) {
        /* After a rest, the call has to wake the progress thread. */
        run(CREATED, work, true);
        run(CREATED, work, false);
        /* An origin can't know the address in a late dynamic window, nor a late target clear allocated memory. */
        if (work != BEFORE_CREATION) {
            run(ALLOCATED, work, true);
            run(DYNAMIC, work, false);
        }
    }
    return finish();
}
