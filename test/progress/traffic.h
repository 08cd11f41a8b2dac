/* A stream of operations to rank 0, which stays outside MPI and sees from its memory that they are being served. */
#ifndef TRAFFIC_H
#define TRAFFIC_H

#include "absence.h"

enum { TRAFFIC_WORDS = 4096 };

/* Adds one to every word until the file is marked, and returns how often. */
static inline int64_t send_traffic(const struct window *w, int file)
{
    static int64_t ones[TRAFFIC_WORDS];
    int64_t rounds = 0;

    for (int i = 0; i < TRAFFIC_WORDS; i++)
        ones[i] = 1;
    for (; lseek(file, 0, SEEK_END) == 0; rounds++) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
        MPI_Accumulate(ones, TRAFFIC_WORDS, WORD, 0, at(w, 0, 0), TRAFFIC_WORDS, WORD, MPI_SUM, w->win);
        MPI_Win_unlock(0, w->win);
    }
    return rounds;
}

__attribute__((no_sanitize("thread"))) static inline void await_traffic(const struct window *w)
{
    const volatile int64_t *sum = w->words;

    for (const int64_t before = *sum; *sum == before;)
        usleep(200);
}

/* Collective: none of the traffic was lost or applied twice. */
static inline void check_traffic(const struct window *w, int64_t rounds)
{
    MPI_Allreduce(MPI_IN_PLACE, &rounds, 1, WORD, MPI_SUM, w->comm);
    sync_own_memory(w);
    for (int i = 0; w->rank == 0 && i < TRAFFIC_WORDS; i++)
        CHECK_EQ(w->words[i], rounds);
}

#endif
