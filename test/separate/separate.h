/* Windows in the separate model. */
#ifndef SEPARATE_H
#define SEPARATE_H

#include "fixture.h"

/* Collective: a window whose public and private copies are all zero. */
static inline struct window make_separate(enum flavor flavor, MPI_Aint length, bool noncontig)
{
    struct window w = make_window(flavor, length,
                                  noncontig ? "osc_ext_memory_model=separate;alloc_shared_noncontig=true"
                                            : "osc_ext_memory_model=separate");
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_MODEL), MPI_WIN_SEPARATE);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
    MPI_Barrier(w.comm);
    return w;
}

/* The caller's private copy of a rank's part. */
static inline void *part_of(const struct window *w, int member)
{
    MPI_Aint size;
    void *part;
    int unit;

    MPI_Win_shared_query(w->win, member, &size, &unit, &part);
    CHECK_EQ(size, w->length);
    return part;
}

#endif
