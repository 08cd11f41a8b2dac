/* Each synchronisation call publishes and refreshes the parts that it should, and no others. Rank 0 stores to every
 * part; rank 1 looks at every part.
 * test: ranks=2 rows=two,four,no-cma,ucx,eager,seven */
#include "separate.h"

enum call { NOTHING, LOCK_LAST, UNLOCK_LAST, LOCK_EVERY, UNLOCK_EVERY, SYNC, POST, START, COMPLETE, WAIT, TEST, CALLS };
enum reach { NONE, LAST_AND_OWN, ALL };

static const struct {
    const char *name;
    enum reach publishes, refreshes;
} rule[CALLS] = {
    {"nothing", NONE, NONE}, {"lock", NONE, LAST_AND_OWN}, {"unlock", LAST_AND_OWN, NONE},
    {"lock_all", NONE, ALL}, {"unlock_all", ALL, NONE},    {"sync", ALL, ALL},
    {"post", ALL, NONE},     {"start", NONE, ALL},         {"complete", ALL, NONE},
    {"wait", NONE, ALL},     {"test", NONE, ALL},
};

static void make(const struct window *w, enum call call)
{
    int done = 0;

    if (call == LOCK_LAST)
        MPI_Win_lock(MPI_LOCK_SHARED, w->size - 1, 0, w->win);
    else if (call == UNLOCK_LAST)
        MPI_Win_unlock(w->size - 1, w->win);
    else if (call == LOCK_EVERY)
        MPI_Win_lock_all(0, w->win);
    else if (call == UNLOCK_EVERY)
        MPI_Win_unlock_all(w->win);
    else if (call == SYNC)
        MPI_Win_sync(w->win);
    else if (call == POST)
        MPI_Win_post(MPI_GROUP_EMPTY, 0, w->win);
    else if (call == START)
        MPI_Win_start(MPI_GROUP_EMPTY, 0, w->win);
    else if (call == COMPLETE)
        MPI_Win_complete(w->win);
    else if (call == WAIT)
        MPI_Win_wait(w->win);
    while (call == TEST && !done)
        MPI_Win_test(w->win, &done);
}

/* What must come before and after each call. */
static const enum call before[CALLS] = {[UNLOCK_LAST] = LOCK_LAST,
                                        [UNLOCK_EVERY] = LOCK_EVERY,
                                        [SYNC] = LOCK_EVERY,
                                        [COMPLETE] = START,
                                        [WAIT] = POST,
                                        [TEST] = POST};
static const enum call after[CALLS] = {
    [LOCK_LAST] = UNLOCK_LAST, [LOCK_EVERY] = UNLOCK_EVERY, [SYNC] = UNLOCK_EVERY, [POST] = WAIT, [START] = COMPLETE};

/* Refreshes and publishes everything, without a lock that would conflict with a peer's post. */
static void synchronise_fully(const struct window *w)
{
    make(w, START);
    make(w, COMPLETE);
}

/* The rank under test, the writer if `publishing` and else the reader, makes `call`; the other does all it can. */
static void run(const struct window *w, enum call call, bool publishing)
{
    static int64_t value;
    enum reach reach = publishing ? rule[call].publishes : rule[call].refreshes;
    int tested = publishing ? 0 : 1;

    in_epoch = publishing ? "publishing" : "refreshing";
    in_case = rule[call].name;
    value++;
    if (w->rank == tested)
        make(w, before[call]);
    MPI_Barrier(w->comm);
    if (w->rank == 0) {
        for (int member = 0; member < w->size; member++)
            *(int64_t *)part_of(w, member) = value;
        publishing ? make(w, call) : synchronise_fully(w);
        for (int member = 0; member < w->size; member++) /* a refresh keeps what is not published */
            CHECK_EQ(*(int64_t *)part_of(w, member), value);
    }
    MPI_Barrier(w->comm);
    if (w->rank == 1) {
        publishing ? synchronise_fully(w) : make(w, call);
        for (int member = 0; member < w->size; member++) {
            bool seen = reach == ALL || (reach == LAST_AND_OWN && (member == tested || member == w->size - 1));
            CHECK_EQ(*(int64_t *)part_of(w, member), seen ? value : value - 1);
        }
    }
    MPI_Barrier(w->comm);
    if (w->rank == tested)
        make(w, after[call]);
    MPI_Barrier(w->comm);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    for (int member = 0; member < w->size; member++)
        CHECK_EQ(*(int64_t *)part_of(w, member), value);
    MPI_Barrier(w->comm);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_separate(SHARED, WORDS(1), false);
    for (enum call call = NOTHING; call < CALLS; call++) {
        run(&w, call, true);
        run(&w, call, false);
    }
    drop_window(&w);
    return finish();
}
