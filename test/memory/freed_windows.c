/* Freed windows of every size go back to the system, and their place in the segment is used again. Each new window is
 * all zeros, and overlaps no other.
 * test: paths rows=one */
#include "memory.h"

enum { MOST = 8192, LIVE = 40, ROUNDS = 3000 };

static void fill_and_free(MPI_Aint size)
{
    static MPI_Win wins[MOST];
    const int count = 48 * MIB / size < MOST ? (int)(48 * MIB / size) : MOST;

    for (int i = 0; i < count; i++)
        memset(allocate(ALLOCATED, size, "", MPI_COMM_SELF, &wins[i]), 1, size);
    CHECK(segment_bytes() >= count * size);
    for (int i = 0; i < count; i++)
        MPI_Win_free(&wins[i % 2 ? i / 2 : count - 1 - i / 2]);
    CHECK_BELOW(segment_bytes(), KEPT);
}

static void churn(void)
{
    struct {
        MPI_Win win;
        int64_t *words;
        MPI_Aint count;
    } live[LIVE] = {0};
    uint64_t state = 1;

    for (int round = 0; round < ROUNDS + LIVE; round++) {
        const int i = round < ROUNDS ? draw(&state, LIVE) : round - ROUNDS;
        const MPI_Aint stride = 1 + live[i].count / 16;
        for (MPI_Aint at = 0; at < live[i].count; at += stride)
            CHECK_EQ(live[i].words[at], stamp(i, 0, at));
        if (live[i].count)
            MPI_Win_free(&live[i].win);
        if (round >= ROUNDS)
            continue;
        live[i].count = 1 + draw(&state, 2 << draw(&state, 20));
        live[i].words = allocate(ALLOCATED, WORDS(live[i].count), "", MPI_COMM_SELF, &live[i].win);
        for (MPI_Aint at = 0; at < live[i].count; at += 1 + live[i].count / 16) {
            CHECK_EQ(live[i].words[at], 0);
            live[i].words[at] = stamp(i, 0, at);
        }
    }
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    churn();
    CHECK_BELOW(segment_file().st_size, 128 * MIB); /* over a GiB has been allocated */
    for (MPI_Aint size = 1000; size < 48 * MIB; size = size * 5 / 2)
        fill_and_free(size);
    return finish();
}
