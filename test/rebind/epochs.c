/* After each rebind, operations in every kind of epoch reach the new memory, with its size and unit, and never the old,
 * also when the window is a member of a combined handle. */
#include "combine/members.h"

enum { ROUNDS = 10, MOST = 20000 };

static int count_in(int round)
{
    return round % 3 ? round : MOST;
}

static int unit_of(int member, int round)
{
    return (int)WORDS(1 + (member + round) % 3);
}

static void run(enum epoch kind, bool through_handle)
{
    static int64_t data[MOST];
    struct window w = make_window(CREATED, 0, ""), all = combine(1, &w.win);
    const struct window *sync = through_handle ? &all : &w;
    int64_t *buffer[ROUNDS];

    for (int round = 0; round < ROUNDS; round++) {
        int count = count_in(round), unit = unit_of(rank, round);
        if (round == rank)
            linger();
        buffer[round] = zeroed(unit + WORDS(count), 1);
        MPIX_Win_rebind(w.win, buffer[round], unit + WORDS(count), unit);
        fill(data, count, rank, round);
        begin_epoch(sync, kind);
        MPI_Put(data, count, WORD, right, 1, count, WORD, w.win);
        if (kind == FENCE)
            MPI_Win_fence(0, sync->win); /* a rebind may follow any fence */
        else
            end_epoch(sync, kind);
        CHECK_FILLED(&buffer[round][unit / WORDS(1)], count, left, round);
        memset(buffer[round], 0, unit + WORDS(count));
    }
    drop_window(&all);
    drop_window(&w);
    for (int round = 0; round < ROUNDS; round++) {
        for (MPI_Aint i = 0; i < unit_of(rank, round) / WORDS(1) + count_in(round); i++)
            CHECK_EQ(buffer[round][i], 0);
        free(buffer[round]);
    }
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum epoch kind = FENCE; kind < EPOCHS; kind++) {
        run(kind, false);
        run(kind, true);
    }
    return finish();
}
