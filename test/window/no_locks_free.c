/* With no_locks, free is local: each rank frees only after it has heard that the one before it has. Memory that a
 * peer can load from keeps its contents meanwhile, although its owner goes on to allocate and fill other windows.
 * test: ranks=2 */
#include "fixture.h"

enum { COUNT = 512, OTHERS = 8 };

static void run(enum flavor flavor, enum epoch kind, const char *hints)
{
    struct window w = make_window(flavor, WORDS(COUNT), hints), others[OTHERS];
    int64_t *theirs = NULL;
    MPI_Aint size = 0;
    int unit;

    check_ring(&w, kind);
    fill(w.words, COUNT, w.rank, 1);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
    if (flavor == ALLOCATED || flavor == SHARED)
        MPI_Win_shared_query(w.win, 0, &size, &unit, &theirs);
    if (flavor == SHARED)
        CHECK_EQ(size, WORDS(COUNT));
    MPI_Barrier(w.comm);

    if (w.rank > 0)
        hear(w.rank - 1, w.comm);
    if (size)
        CHECK_FILLED(theirs, COUNT, 0, 1);
    MPI_Win_free(&w.win);
    for (int i = 0; i < OTHERS; i++) {
        others[i] = make_window_on(MPI_COMM_SELF, i % 2 ? SHARED : ALLOCATED, WORDS(COUNT), hints);
        fill(others[i].words, COUNT, w.rank, 2);
    }
    if (w.rank + 1 < w.size)
        tell(w.rank + 1, w.comm);

    for (int i = 0; i < OTHERS; i++)
        drop_window(&others[i]);
    drop_window(&w);
}

/* Rank 1 can load from rank 0's created window, so its last fence looks at rank 0's. By then rank 0 may have freed the
 * window and made another. */
static void owner_moves_on(void)
{
    MPI_Info info = info_from("no_locks=true");
    int64_t *memory, *theirs;
    MPI_Aint size = 0;
    MPI_Win win;
    int unit;

    MPI_Alloc_mem(WORDS(1), MPI_INFO_NULL, &memory);
    *memory = stamp(rank, 0, 0);
    MPI_Win_create(memory, WORDS(1), 1, info, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 1)
        MPI_Win_shared_query(win, 0, &size, &unit, &theirs);
    if (size)
        CHECK_FILLED(theirs, 1, 0, 0);
    MPI_Win_fence(0, win);
    if (rank == 1)
        linger();
    MPI_Win_fence(MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED, win);
    MPI_Win_free(&win);

    struct window next = make_window(CREATED, WORDS(1), "");
    check_ring(&next, FENCE);
    drop_window(&next);
    MPI_Free_mem(memory);
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum epoch kind = FENCE; kind <= PSCW; kind++) {
        for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
            run(flavor, kind, "no_locks=true");
        run(SHARED, kind, "no_locks=true;alloc_shared_noncontig=true");
    }
    owner_moves_on();
    return finish();
}
