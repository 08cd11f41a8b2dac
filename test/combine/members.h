/* A mixed set of windows to combine: every flavour, on all ranks, on all ranks in reverse, and on subsets. With three
 * ranks or more and `leave_out_last`, the last rank belongs to none. */
#ifndef MEMBERS_H
#define MEMBERS_H

#include "fixture.h"

enum { MEMBERS = 6 };

struct set {
    struct window all; /* the combined handle, in MPI_COMM_WORLD's terms; it has no memory */
    struct window member[MEMBERS];
    int count; /* of the members that this rank belongs to, in the order of their creation */
};

/* Collective over MPI_COMM_WORLD. */
static inline struct window combine(int count, const MPI_Win *wins)
{
    struct window all = plan_window(ALLOCATED, MPI_COMM_WORLD);
    in_flavor = "combined";
    MPIX_Win_combine(count, wins, all.comm, &all.win);
    return all;
}

static inline struct set make_set(MPI_Aint length, bool leave_out_last)
{
    static const enum flavor flavors[MEMBERS] = {CREATED, ALLOCATED, DYNAMIC, SHARED, ALLOCATED, CREATED};
    MPI_Win wins[MEMBERS];
    struct set s = {0};

    for (int m = 0; m < MEMBERS; m++) {
        int colour = m == 4 ? rank % 2 : 0, place = (m + rank) % MEMBERS; /* each rank passes another order */
        MPI_Comm comm;
        if ((m == 5 && rank == 1) || (leave_out_last && nranks > 2 && rank == nranks - 1))
            colour = MPI_UNDEFINED;
        MPI_Comm_split(MPI_COMM_WORLD, colour, m % 2 ? -rank : rank, &comm);
        wins[place] = MPI_WIN_NULL;
        if (comm == MPI_COMM_NULL)
            continue;
        s.member[s.count] = make_window_on(comm, flavors[m], length, "");
        wins[place] = s.member[s.count++].win;
        MPI_Comm_free(&comm);
    }
    s.all = combine(s.count ? MEMBERS : 0, wins);
    return s;
}

static inline void drop_set(struct set *s)
{
    drop_window(&s->all);
    for (int m = 0; m < s->count; m++)
        drop_window(&s->member[m]);
}

/* The member's rank of a rank of MPI_COMM_WORLD, or MPI_UNDEFINED. */
static inline int rank_in(const struct set *s, int m, int world_rank)
{
    int translated;
    MPI_Group_translate_ranks(s->all.group, 1, &world_rank, s->member[m].group, &translated);
    return translated;
}

/* A put round each member's own ring, and the check that it arrived. */
static inline void put_on_each(const struct set *s, int round)
{
    static int64_t values[MEMBERS];
    for (int m = 0; m < s->count; m++) {
        values[m] = stamp(s->member[m].rank, round, s->member[m].flavor);
        put_words(&s->member[m], &values[m], 1, s->member[m].right, 0);
    }
}

static inline void check_each(const struct set *s, int round)
{
    for (int m = 0; m < s->count; m++)
        CHECK_EQ(s->member[m].words[0], stamp(s->member[m].left, round, s->member[m].flavor));
}

#endif
