/* Streams of small operations keep their order, window, size and op, and between hosts they take few messages.
 * test: paths rows=two,hosts */
#include "pvars.h"

enum { PLACES = 16, OPERATIONS = 20000, STREAM = 3000, FETCHED = 64 };

static void mix_operations(const struct window windows[2])
{
    static int64_t operands[OPERATIONS][2];
    int64_t model[2][PLACES + 1] = {{0}}, got[PLACES + 1];
    uint64_t state = 19;

    for (int i = 0, which = 0, count = 1, adds = 1; i < OPERATIONS; i++) {
        const int place = draw(&state, PLACES);
        which ^= !draw(&state, 20);
        adds ^= !draw(&state, 20);
        count = draw(&state, 20) ? count : 3 - count;
        const struct window *w = &windows[which];
        for (int k = 0; k < count; k++) {
            operands[i][k] = i + k;
            model[which][place + k] = adds * model[which][place + k] + operands[i][k];
        }
        MPI_Accumulate(operands[i], count, WORD, w->right, at(w, w->right, place), count, WORD,
                       adds ? MPI_SUM : MPI_REPLACE, w->win);
        if (i % 997)
            continue;
        MPI_Get_accumulate(NULL, 0, WORD, got, PLACES + 1, WORD, w->right, at(w, w->right, 0), PLACES + 1, WORD,
                           MPI_NO_OP, w->win);
        MPI_Win_flush(w->right, w->win);
        for (int k = 0; k <= PLACES; k++)
            CHECK_EQ(got[k], model[which][k]);
    }
}

static void accumulate_many(const struct window *w)
{
    static const int64_t one = 1;

    for (int i = 0; w->rank == 0 && i < STREAM; i++)
        MPI_Accumulate(&one, 1, WORD, 1, at(w, 1, i % PLACES), 1, WORD, MPI_SUM, w->win);
    MPI_Win_flush_all(w->win);
}

static void fetch_many(const struct window *w)
{
    MPI_Request requests[FETCHED];
    int64_t got[FETCHED];

    if (w->rank != 0)
        return;
    for (int i = 0; i < FETCHED; i++)
        MPI_Rget(&got[i], 1, WORD, 1, at(w, 1, i % PLACES), 1, WORD, w->win, &requests[i]);
    MPI_Waitall(FETCHED, requests, MPI_STATUSES_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): of MPI_Rget
}

int main(int argc, char **argv)
{
    struct window windows[2];

    start_counting(&argc, &argv);
    for (int i = 0; i < 2; i++) {
        windows[i] = make_window(i ? ALLOCATED : CREATED, WORDS(PLACES + 1), "");
        MPI_Win_lock_all(0, windows[i].win);
    }
    mix_operations(windows);
    quiesce(&windows[0]);
    quiesce(&windows[1]);
    const long long for_accumulates = fewest_messages_in(accumulate_many, &windows[1]);
    const long long for_fetches = fewest_messages_in(fetch_many, &windows[1]);
    CHECK_AT_MOST(for_accumulates, 2);
    CHECK_AT_MOST(for_fetches, FETCHED / 4);
    for (int i = 0; i < 2; i++) {
        MPI_Win_unlock_all(windows[i].win);
        drop_window(&windows[i]);
    }
    return finish_counting();
}
