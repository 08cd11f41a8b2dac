/* A created window that has touched both neighbours takes under 2 KiB of heap and shared memory together, at every
 * count of windows: also just after a table has doubled. Nearly all of it comes back.
 * test: paths rows=four */
#include "memory.h"

enum { FEWEST = 1000, MOST = 14000, STEP = 50, LIMIT = 2048, MARGIN = 32 };

static double bytes_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd + segment_bytes());
}

int main(int argc, char **argv)
{
    static MPI_Win wins[MOST + 1];
    static int64_t word;
    double before = 0, worst = 0;

    start(&argc, &argv);
    if (mallinfo2().uordblks == 0)
        return skip("mallinfo2 does not see this allocator");
    for (int i = 0; i <= MOST; i++) {
        MPI_Win_create(&word, WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &wins[i]);
        get_word(wins[i], left, 0);
        get_word(wins[i], right, 0);
        if (i == 0)
            before = bytes_in_use();
        const double each = i >= FEWEST && i % STEP == 0 ? (bytes_in_use() - before) / i : 0;
        worst = each > worst ? each : worst;
    }
    printf("rank %d: at most %.0f bytes per window\n", rank, worst);
    CHECK(worst > 0);
    CHECK_BELOW(worst, LIMIT - MARGIN);
    for (int i = 0; i <= MOST; i++)
        MPI_Win_free(&wins[i]);
    CHECK_BELOW(bytes_in_use() - before, MOST * worst / 8);
    return finish();
}
