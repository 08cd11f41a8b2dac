/* Runs one function in several threads. */
#ifndef TEAM_H
#define TEAM_H

#include "fixture.h"
#include <pthread.h>

enum { THREADS = 3 };

struct worker {
    pthread_t id;
    int thread;
    const struct window *w;
    void (*work)(const struct window *w, int thread);
};

static inline void *run_worker(void *argument)
{
    const struct worker *worker = argument;
    worker->work(worker->w, worker->thread);
    return NULL;
}

static inline void in_threads(void (*work)(const struct window *w, int thread), const struct window *w)
{
    struct worker team[THREADS];

    for (int i = 0; i < THREADS; i++) {
        team[i] = (struct worker){.thread = i, .w = w, .work = work};
        CHECK_EQ(pthread_create(&team[i].id, NULL, run_worker, &team[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_join(team[i].id, NULL), 0);
}

#endif
