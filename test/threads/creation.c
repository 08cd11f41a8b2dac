/* Threads create, fence and free windows on communicators of their own at once, the job's first windows among them,
 * and attach to one dynamic window at once. */
#include "team.h"

enum { ROUNDS = 10, REGIONS = 200 };

static MPI_Comm comms[THREADS];
static int64_t regions[REGIONS][THREADS];

static void cycle(const struct window *unused, int thread)
{
    (void)unused;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t own, *memory = &own, value = stamp(rank, round, thread);
        MPI_Win win;
        if (round % 2)
            MPI_Win_create(&own, WORDS(1), 1, MPI_INFO_NULL, comms[thread], &win);
        else
            MPI_Win_allocate(WORDS(1), 1, MPI_INFO_NULL, comms[thread], &memory, &win);
        *memory = 0;
        MPI_Win_fence(0, win);
        MPI_Put(&value, 1, WORD, right, 0, 1, WORD, win);
        MPI_Win_fence(0, win);
        CHECK_EQ(*memory, stamp(left, round, thread));
        MPI_Win_free(&win);
    }
}

static void attach(const struct window *w, int thread)
{
    for (int i = 0; i < REGIONS; i++) {
        MPI_Win_attach(w->win, &regions[i][thread], WORDS(1));
        MPI_Win_detach(w->win, &regions[i][thread]);
        MPI_Win_attach(w->win, &regions[i][thread], WORDS(1));
    }
}

int main(int argc, char **argv)
{
    static int64_t data[REGIONS * THREADS];
    MPI_Aint mine;

    start_threaded(&argc, &argv);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    in_threads(cycle, NULL);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&comms[i]);

    struct window w = make_window(DYNAMIC, 0, "");
    in_threads(attach, &w);
    MPI_Get_address(regions, &mine);
    exchange_addresses(&mine, &w.first[right], 1);
    fill(data, LENGTH(data), rank, 0);
    begin_epoch(&w, LOCK_ALL);
    put_words(&w, data, LENGTH(data), right, 0);
    end_epoch(&w, LOCK_ALL);
    CHECK_FILLED((int64_t *)regions, LENGTH(data), left, 0);
    drop_window(&w);
    return finish();
}
