/* One transfer of over 4 GiB, and a datatype whose blocks lie over 4 GiB apart, arrive whole.
 * test: slow rows=two,hosts,no-cma launch=2 timeout=600 */
#include "fixture.h"

enum { BLOCK = 1 << 17, BLOCKS = 4097, GIB_NEEDED = 10 };

static const MPI_Aint total = (MPI_Aint)BLOCK * BLOCKS;

static void run(enum flavor flavor)
{
    struct window w = make_window(flavor, rank == 0 ? WORDS(total) : 0, "");
    int64_t *data = zeroed(rank == 1 ? total : 0, sizeof(int64_t)), ends[2] = {0};
    MPI_Datatype block, far;

    MPI_Type_contiguous(BLOCK, WORD, &block);
    MPI_Type_create_hvector(2, 1, WORDS(total - 1), WORD, &far);
    MPI_Type_commit(&block);
    MPI_Type_commit(&far);
    begin_epoch(&w, LOCK_ALL);
    if (rank == 1) {
        for (MPI_Aint i = 0; i < total; i++)
            data[i] = i + 1;
        MPI_Put(data, BLOCKS, block, 0, at(&w, 0, 0), BLOCKS, block, w.win);
        MPI_Win_flush(0, w.win);
        MPI_Get(ends, 2, WORD, 0, at(&w, 0, 0), 1, far, w.win);
    }
    end_epoch(&w, LOCK_ALL);
    if (rank == 1) {
        CHECK_EQ(ends[0], 1);
        CHECK_EQ(ends[1], total);
    }
    for (MPI_Aint i = 0; rank == 0 && i < total; i++)
        CHECK(w.words[i] == i + 1);
    MPI_Type_free(&block);
    MPI_Type_free(&far);
    free(data);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 30 < 2L * GIB_NEEDED)
        return skip("two launches at a time need 20 GiB of memory");
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++)
        run(flavor);
    return finish();
}
