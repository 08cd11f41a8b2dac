/* Ten million operations in one epoch, to a target that mostly sleeps, take bounded memory at both ends. So do a
 * million that have to wait because the target has not posted or holds its own lock.
 * test: rows=two,no-cma,hosts launch=2 timeout=300 */
#include "usage.h"

enum { MANY = 10000000, FEWER = 1000000, SLOTS = 1 << 12, SUM = 2 * SLOTS, MOST_KIB = 32 * 1024, NAPS = 200 };

static void issue(const struct window *w, int count)
{
    static const int64_t one = 1;
    static int64_t data[SLOTS], got[SLOTS];

    fill(data, SLOTS, 1, 0);
    /* Puts and gets are few enough for each to have a word of its own. */
    for (int i = 0; i < count; i++) {
        MPI_Accumulate(&one, 1, WORD, 0, at(w, 0, SUM), 1, WORD, MPI_SUM, w->win);
        if (i % 128 == 0 && i / 128 < SLOTS) {
            put_words(w, &data[i / 128], 1, 0, i / 128);
            get_words(w, &got[i / 128], 1, 0, SLOTS + i / 128);
        }
    }
}

/* Makes MPI progress now and then. Returns whether the origin is done. */
static bool nap(const struct window *w)
{
    int done;
    usleep(500);
    MPI_Iprobe(1, 1, w->comm, &done, MPI_STATUS_IGNORE);
    return done;
}

static void run(struct window *w, enum epoch kind, int count)
{
    MPI_Group peer = group_of_one(w->comm, 1 - rank);

    if (rank == 0 && kind == EXCLUSIVE)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
    MPI_Barrier(w->comm);
    if (rank == 1) {
        kind == PSCW ? MPI_Win_start(peer, 0, w->win) : MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
        issue(w, count);
        kind == PSCW ? MPI_Win_complete(w->win) : MPI_Win_unlock(0, w->win);
        tell(0, w->comm);
    } else {
        for (int i = 0; i < NAPS; i++)
            nap(w);
        if (kind != LOCK_EACH)
            kind == PSCW ? MPI_Win_post(peer, 0, w->win) : MPI_Win_unlock(0, w->win);
        while (!nap(w))
            continue;
        hear(1, w->comm);
        kind == PSCW ? (void)MPI_Win_wait(w->win) : sync_own_memory(w);
        CHECK_EQ(w->words[SUM], count);
        CHECK_FILLED(w->words, SLOTS, 1, 0);
        memset(w->words, 0, w->length);
    }
    MPI_Group_free(&peer);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(CREATED, WORDS(SUM + 1), "");
    check_usable(&w);
    const long before = usage_now().peak_kib;
    run(&w, LOCK_EACH, MANY);
    run(&w, EXCLUSIVE, FEWER);
    run(&w, PSCW, FEWER);
    const long growth = usage_now().peak_kib - before;
    printf("rank %d's peak grew by %ld KiB\n", rank, growth);
    CHECK_BELOW(growth, MOST_KIB);
    drop_window(&w);
    return finish();
}
