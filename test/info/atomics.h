/* The hints that select hardware atomics, and two contended uses of them on rank 0: a work counter and a mutex. */
#ifndef ATOMICS_H
#define ATOMICS_H

#include "fixture.h"

enum { TICKETS = 30, TURNS = 5 };
enum { COUNTER, MUTEX, INSIDE, SLOTS };

#define NO_RESTRICTION                                                                                                 \
    "osc_ext_ops=put,get,accumulate,get_accumulate,fetch_and_op,compare_and_swap;acc_single_intrinsic=false;"          \
    "which_accumulate_ops=max,min,sum,prod,maxloc,minloc,band,bor,bxor,land,lor,lxor,replace,no_op,cswap"

static const char *const restrictions[] = {
    "osc_ext_ops=fetch_and_op,compare_and_swap",
    "which_accumulate_ops=sum,no_op,cswap",
    "acc_single_intrinsic=true",
};

/* Collective, inside lock_all: the tickets from `first` on are each handed out once. Returns the next one. */
static inline int64_t draw_tickets(const struct window *w, int64_t first)
{
    int total = w->size * TICKETS, *drawn = zeroed(total, sizeof(int));

    for (int i = 0; i < TICKETS; i++) {
        int64_t ticket = fetch_op(w, MPI_SUM, 1, 0, COUNTER) - first;
        CHECK(ticket >= 0 && ticket < total);
        drawn[ticket]++;
    }
    MPI_Allreduce(MPI_IN_PLACE, drawn, total, MPI_INT, MPI_SUM, w->comm);
    for (int i = 0; i < total; i++)
        CHECK_EQ(drawn[i], 1);
    free(drawn);
    return first + total;
}

static inline void take_turns(const struct window *w)
{
    for (int turn = 0; turn < TURNS; turn++) {
        while (swap_if(w, 0, w->rank + 1, 0, MUTEX) != 0)
            sched_yield();
        CHECK_EQ(fetch_op(w, MPI_SUM, 1, 0, INSIDE), 0);
        CHECK_EQ(fetch_op(w, MPI_SUM, -1, 0, INSIDE), 1);
        CHECK_EQ(swap_if(w, w->rank + 1, 0, 0, MUTEX), w->rank + 1);
    }
}

#endif
