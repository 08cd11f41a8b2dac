/* 100,000 regions, attached out of address order, are reachable; so is what remains after half are detached. */
#include "fixture.h"

enum { REGIONS = 100000, SHUFFLE = 7919, SAMPLE = 37 };

static int64_t memory[REGIONS][2]; /* the second word keeps regions apart */

static void run(struct window *w, int first, int step, int round)
{
    static int64_t values[REGIONS];

    fill(values, REGIONS, rank, round);
    begin_epoch(w, LOCK_ALL);
    for (int i = first; i < REGIONS; i += step)
        put_words(w, &values[i], 1, right, 2L * i);
    end_epoch(w, LOCK_ALL);
    for (int i = first; i < REGIONS; i += step) {
        CHECK_EQ(memory[i][0], stamp(left, round, i));
        CHECK_EQ(memory[i][1], 0);
    }
}

int main(int argc, char **argv)
{
    MPI_Aint mine;

    start(&argc, &argv);
    struct window w = make_window(DYNAMIC, 0, "");
    for (long i = 0; i < REGIONS; i++)
        MPI_Win_attach(w.win, memory[i * SHUFFLE % REGIONS], WORDS(1));
    MPI_Get_address(memory, &mine);
    exchange_addresses(&mine, &w.first[right], 1);

    run(&w, (REGIONS - 1) % SAMPLE, SAMPLE, 0);
    for (int i = 0; i < REGIONS; i += 2)
        MPI_Win_detach(w.win, memory[i]);
    run(&w, 1, 2 * SAMPLE, 1);
    for (int i = REGIONS - 1; i > 0; i -= 2)
        MPI_Win_detach(w.win, memory[i]);
    drop_window(&w);
    return finish();
}
