/* Cases in which `count` threads of rank 0 share the iterations, each with a part of rank 1's memory to itself. The
 * time is that of the batch over all its iterations, so threads that don't hinder each other divide it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "bench.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The parts lie this many operations apart, so that even words are in different pairs of cache lines. */
enum { SPREAD = 16 };

struct member {
    pthread_t id;
    int number;
    struct trial *trial;
    uint64_t total; /* of its iterations in all batches */
};

/* The threads last for the whole trial, since some implementations set up a lot for each new one. */
static struct member *team;
static pthread_barrier_t turn;
static void (*work)(const struct trial *t, int member); /* NULL ends the threads */

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "bench: %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, 2);
}

static uint64_t share(const struct trial *t, int member)
{
    return (t->iterations + (uint64_t)member) / (uint64_t)t->count;
}

static size_t first_word(const struct trial *t, int member)
{
    return (size_t)member * SPREAD * (size_t)t->size / WORD;
}

/* perf/pin gives rank 0 the first core of its list, and a further thread takes the next. */
static void take_core(int member)
{
    const char *cores = getenv("BENCH_CORES");
    cpu_set_t set;

    if (cores == NULL)
        return;
    for (int i = 0; i < member; i++) {
        cores = strchr(cores, ',');
        if (cores++ == NULL)
            return;
    }
    CPU_ZERO(&set);
    CPU_SET(strtoul(cores, NULL, 10), &set);
    require(sched_setaffinity(0, sizeof set, &set) == 0, "cannot bind a thread to its core");
}

static void *serve(void *argument)
{
    const struct member *me = argument;

    take_core(me->number);
    for (pthread_barrier_wait(&turn); work != NULL; pthread_barrier_wait(&turn)) {
        work(me->trial, me->number);
        pthread_barrier_wait(&turn);
    }
    return NULL;
}

static void form_team(struct trial *t)
{
    int level;

    MPI_Query_thread(&level);
    require(level == MPI_THREAD_MULTIPLE, "a team needs multiple/ before its name");
    team = zeroed((size_t)t->count * sizeof *team);
    pthread_barrier_init(&turn, NULL, (unsigned)t->count);
    for (int k = 1; t->rank == 0 && k < t->count; k++) {
        team[k] = (struct member){.number = k, .trial = t};
        require(pthread_create(&team[k].id, NULL, serve, &team[k]) == 0, "cannot start a thread");
    }
}

static void end_team(struct trial *t)
{
    work = NULL;
    if (t->rank == 0)
        pthread_barrier_wait(&turn);
    for (int k = 1; t->rank == 0 && k < t->count; k++)
        pthread_join(team[k].id, NULL);
    pthread_barrier_destroy(&turn);
    free(team);
}

static void deal_out(struct trial *t)
{
    for (int k = 0; k < t->count; k++) {
        const size_t first = first_word(t, k);

        team[k].total += share(t, k);
        for (size_t i = first; i < first + (size_t)t->size / WORD; i++)
            t->source[i] = pattern(t, t->rank, i);
    }
}

static void in_team(const struct trial *t, void (*job)(const struct trial *t, int member))
{
    if (t->rank != 0)
        return;
    work = job;
    pthread_barrier_wait(&turn);
    job(t, 0);
    pthread_barrier_wait(&turn);
}

static void put_share(const struct trial *t, int member)
{
    uint64_t *source = t->source + first_word(t, member);
    const MPI_Aint disp = t->window.start + (MPI_Aint)first_word(t, member) * WORD;
    const int size = t->size;
    MPI_Win win = t->window.win;

    for (uint64_t left = share(t, member); left > 0; left--) {
        source[0]++;
        MPI_Put(source, size, MPI_BYTE, 1, disp, size, MPI_BYTE, win);
        MPI_Win_flush(1, win);
    }
}

static void team_put(struct trial *t)
{
    in_team(t, put_share);
}

static void check_puts(struct trial *t)
{
    for (int k = 0; t->rank == 1 && k < t->count; k++) {
        const size_t first = first_word(t, k);

        for (size_t i = first; share(t, k) > 0 && i < first + (size_t)t->size / WORD; i++)
            expect(t, t->window.memory[i] == pattern(t, 0, i) + (i == first ? share(t, k) : 0));
    }
}

static void add_share(const struct trial *t, int member)
{
    const uint64_t one = 1;
    uint64_t *fetched = t->scratch + first_word(t, member);
    const MPI_Aint disp = t->window.start + (MPI_Aint)first_word(t, member) * WORD;
    MPI_Win win = t->window.win;

    for (uint64_t left = share(t, member); left > 0; left--) {
        MPI_Fetch_and_op(&one, fetched, MPI_UINT64_T, 1, disp, MPI_SUM, win);
        MPI_Win_flush(1, win);
    }
}

static void team_fetch_add(struct trial *t)
{
    in_team(t, add_share);
}

static void check_sums(struct trial *t)
{
    for (int k = 0; k < t->count; k++) {
        if (t->rank == 1)
            expect(t, t->window.memory[first_word(t, k)] == team[k].total);
        else if (team[k].total > 0)
            expect(t, t->scratch[first_word(t, k)] == team[k].total - 1);
    }
}

const struct bench_case team_cases[] = {
    {"team_put", LOCK_ALL, .stride = SPREAD, .set_up = form_team, .prepare = deal_out, .run = team_put,
     .check = check_puts, .tear_down = end_team},
    {"team_fetch_add", LOCK_ALL, .stride = SPREAD, .set_up = form_team, .prepare = deal_out, .run = team_fetch_add,
     .check = check_sums, .tear_down = end_team},
    {0},
};
