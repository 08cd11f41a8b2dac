/* What a job must be able to do, however it was started. */
#ifndef EVERYTHING_H
#define EVERYTHING_H

#include "progress/absence.h"

enum { COPIED_WORDS = 1 << 17, BEYOND_FIRST_TILE = 32 << 20 };

/* So large that a neighbour would use cross-memory attach. */
static inline void put_in_bulk(MPI_Comm comm, enum flavor flavor)
{
    static int64_t data[COPIED_WORDS];
    struct window w = make_window_on(comm, flavor, WORDS(COPIED_WORDS), "");

    for (enum epoch kind = FENCE; kind < EPOCHS; kind++) {
        fill(data, COPIED_WORDS, w.rank, kind);
        begin_epoch(&w, kind);
        put_words(&w, data, COPIED_WORDS, w.right, 0);
        end_epoch(&w, kind);
        CHECK_FILLED(w.words, COPIED_WORDS, w.left, kind);
    }
    drop_window(&w);
}

static inline void store_to_neighbour(MPI_Comm comm, const char *hints)
{
    const size_t last = BEYOND_FIRST_TILE / sizeof(int64_t) - 1;
    struct window w = make_window_on(comm, SHARED, BEYOND_FIRST_TILE, hints);
    int64_t *theirs;
    MPI_Aint size;
    int unit;

    MPI_Win_shared_query(w.win, w.right, &size, &unit, &theirs);
    CHECK_EQ(size, BEYOND_FIRST_TILE);
    MPI_Win_fence(0, w.win);
    theirs[last] = stamp(w.rank, 0, 0);
    MPI_Win_fence(0, w.win);
    CHECK_EQ(w.words[last], stamp(w.left, 0, 0));
    drop_window(&w);
}

static inline void use_every_flavor(MPI_Comm comm)
{
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        put_in_bulk(comm, flavor);
    store_to_neighbour(comm, "");
    store_to_neighbour(comm, "alloc_shared_noncontig=true");
}

/* The job's first contacts are with a target that is outside MPI. */
static inline void do_everything(void)
{
    serve_in_absence(CREATED, SLEEPING);
    use_every_flavor(MPI_COMM_WORLD);
}

#endif
