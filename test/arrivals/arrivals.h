/* What the tests of arrivals share. */
#ifndef ARRIVALS_H
#define ARRIVALS_H

#include "fixture.h"

enum { COUNTERS = 7, LIMIT = 2048 /* of one origin's untaken arrivals */ };

#define WITH_ARRIVALS "osc_ext_arrivals=true;osc_ext_num_notify=7"

static inline MPIX_Arrival next_arrival(MPI_Win win)
{
    MPIX_Arrival arrival;
    int flag = 0;

    MPIX_Win_next_arrival(win, -1, &flag, &arrival);
    CHECK_EQ(flag, 1);
    return arrival;
}

/* One that must be there already. */
static inline MPIX_Arrival present_arrival(MPI_Win win)
{
    MPIX_Arrival arrival;
    int flag = 0;

    MPIX_Win_next_arrival(win, 0, &flag, &arrival);
    CHECK_EQ(flag, 1);
    return arrival;
}

static inline bool has_no_arrival(MPI_Win win)
{
    MPIX_Arrival arrival;
    int flag = 1;

    MPIX_Win_next_arrival(win, 0, &flag, &arrival);
    return !flag;
}

#define CHECK_ARRIVAL(arrival, want_source, want_idx, want_disp, want_bytes)                                           \
    do {                                                                                                               \
        const MPIX_Arrival taken = (arrival);                                                                          \
        CHECK_EQ(taken.source, want_source);                                                                           \
        CHECK_EQ(taken.idx, want_idx);                                                                                 \
        CHECK_EQ(taken.disp, want_disp);                                                                               \
        CHECK_EQ(taken.bytes, want_bytes);                                                                             \
    } while (0)

/* A notification without data, whose displacement carries a number. */
static inline void send_number(MPI_Win win, int target, MPI_Aint number, int idx)
{
    MPIX_Put_notify(NULL, 0, WORD, target, number, 0, WORD, idx, win);
}

#endif
