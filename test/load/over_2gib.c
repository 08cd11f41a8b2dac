/* A single put, accumulate and get of over 2 GiB each arrive whole, and nothing makes a copy of them.
 * test: slow rows=two,no-cma,hosts,hosts-rma launch=2 timeout=600 */
#include "usage.h"

enum { COUNT = (1 << 28) + 12345, GIB_NEEDED = 5 };

static void run(enum flavor flavor, int64_t *data)
{
    struct window w = make_window(flavor, rank == 0 ? WORDS(COUNT) : 0, "");

    begin_epoch(&w, LOCK_ALL);
    if (rank == 1) {
        fill(data, COUNT, 1, 0);
        put_words(&w, data, COUNT, 0, 0);
        MPI_Win_flush(0, w.win);
        MPI_Accumulate(data, COUNT, WORD, 0, at(&w, 0, 0), COUNT, WORD, MPI_SUM, w.win);
        MPI_Win_flush(0, w.win);
        get_words(&w, data, COUNT, 0, 0);
    }
    end_epoch(&w, LOCK_ALL);
    const int64_t *result = rank == 0 ? w.words : data;
    for (int i = 0; i < COUNT; i++)
        CHECK(result[i] == 2 * stamp(1, 0, i));
    if (flavor == CREATED)
        CHECK_BELOW(usage_now().peak_kib - (long)(WORDS(COUNT) / 1024), 256 * 1024);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 30 < 2L * GIB_NEEDED)
        return skip("two launches at a time need 10 GiB of memory");
    int64_t *data = zeroed(rank == 1 ? COUNT : 0, sizeof(int64_t));
    run(CREATED, data);
    run(ALLOCATED, data);
    free(data);
    return finish();
}
