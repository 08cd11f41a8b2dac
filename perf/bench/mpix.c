/* Cases that use the MPIX_ calls. Only the benchmark built with WITH_MPIX has them. */
#include "bench.h"

#include <mpix_osc_ext.h>
#include <stdlib.h>

static MPI_Win combined;

static void combine_members(struct trial *t)
{
    MPI_Win *wins = zeroed((size_t)t->count * sizeof(MPI_Win));

    members_open(t);
    for (int k = 0; k < t->count; k++)
        wins[k] = members()[k].win;
    MPIX_Win_combine(t->count, wins, MPI_COMM_WORLD, &combined);
    free(wins);
    MPI_Win_fence(0, combined);
}

static void combined_fence(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        members_put(t);
        MPI_Win_fence(0, combined);
    }
}

static void free_combined(struct trial *t)
{
    MPI_Win_free(&combined);
    members_close(t);
}

/* The first word changes with each put, and may only change once the previous put has read it. */
static void notify_next(struct trial *t, int idx)
{
    const struct window *w = &t->window;

    t->source[0]++;
    MPIX_Put_notify(t->source, t->size, MPI_BYTE, t->peer, w->start, t->size, MPI_BYTE, idx, w->win);
    MPI_Win_flush_local(t->peer, w->win);
}

/* Needs +osc_ext_num_notify=1. */
static void notify_pingpong(struct trial *t)
{
    const MPI_Count first = (MPI_Count)t->total - (MPI_Count)t->iterations + 1;

    for (uint64_t i = 0; i < t->iterations; i++) {
        if (t->rank == 0)
            notify_next(t, 0);
        MPIX_Win_wait_notify(t->window.win, 0, first + (MPI_Count)i);
        expect_ball(t, t->window.memory, i);
        if (t->rank == 1)
            notify_next(t, 0);
    }
}

/* Needs +osc_ext_arrivals=true, and +osc_ext_num_notify with a power of two. It goes through all the counters. */
static void arrival_pingpong(struct trial *t)
{
    MPIX_Arrival arrival;
    int counters, found;

    MPIX_Win_get_num_notify(t->window.win, t->rank, &counters);
    for (uint64_t i = 0; i < t->iterations; i++) {
        const int idx = (int)(i * 67 & (uint64_t)(counters - 1));

        if (t->rank == 0)
            notify_next(t, idx);
        MPIX_Win_next_arrival(t->window.win, -1, &found, &arrival);
        expect(t, found && arrival.source == t->peer && arrival.idx == idx && arrival.bytes == t->size);
        expect_ball(t, t->window.memory, i);
        if (t->rank == 1)
            notify_next(t, idx);
    }
}

static void ifence(struct trial *t)
{
    MPI_Request request;

    for (uint64_t i = 0; i < t->iterations; i++) {
        put_next(t, t->window.start, t->window.win);
        MPIX_Win_ifence(0, t->window.win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void check_window(struct trial *t)
{
    expect_source(t, t->window.memory, 1);
}

/* Creates a window, gives it a counter unless its keys did, and hands the peer a word. */
static void create_notify(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        MPI_Win win;
        int counters;

        MPI_Win_create(t->scratch, t->size, 1, t->info, MPI_COMM_WORLD, &win);
        MPIX_Win_get_num_notify(win, t->rank, &counters);
        if (counters == 0)
            MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);
        MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
        t->source[0]++;
        MPIX_Put_notify(t->source, t->size, MPI_BYTE, t->peer, 0, t->size, MPI_BYTE, 0, win);
        MPIX_Win_wait_notify(win, 0, 1);
        MPI_Win_unlock_all(win);
        MPI_Win_free(&win);
    }
}

static void check_scratch(struct trial *t)
{
    expect_source(t, t->scratch, 1);
}

/* Alternates between two buffers, so that a batch ends on the scratch buffer. The rebind cases need @create. */
static void rebind_next(const struct trial *t, uint64_t iteration)
{
    MPIX_Win_rebind(t->window.win, (t->iterations - iteration) % 2 ? t->scratch : t->window.memory, t->size, 1);
}

static void rebind(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++)
        rebind_next(t, i);
}

static void check_last_binding(struct trial *t)
{
    t->source[0] += t->iterations - 1;
    put_next(t, 0, t->window.win);
    MPI_Win_fence(0, t->window.win);
    check_scratch(t);
}

/* A put waits for the target's rebind, so no fence is needed in front of it. */
static void rebind_fence(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        rebind_next(t, i);
        put_next(t, 0, t->window.win);
        MPI_Win_fence(0, t->window.win);
    }
}

static void rebind_pscw(struct trial *t)
{
    MPI_Win win = t->window.win;

    for (uint64_t i = 0; i < t->iterations; i++) {
        rebind_next(t, i);
        MPI_Win_post(t->peer_group, 0, win);
        MPI_Win_start(t->peer_group, 0, win);
        put_next(t, 0, win);
        MPI_Win_complete(win);
        MPI_Win_wait(win);
    }
}

const struct bench_case mpix_cases[] = {
    {"combined_fence", NO_EPOCH, .set_up = combine_members, .run = combined_fence, .check = members_check,
     .tear_down = free_combined},
    {"notify_pingpong", LOCK_ALL, .run = notify_pingpong, .check = check_window},
    {"arrival_pingpong", LOCK_ALL, .run = arrival_pingpong, .check = check_window},
    {"ifence", FENCE, .run = ifence, .check = check_window},
    {"create_notify", NO_EPOCH, .run = create_notify, .check = check_scratch},
    {"rebind", FENCE, .run = rebind, .check = check_last_binding},
    {"rebind_fence", FENCE, .run = rebind_fence, .check = check_scratch},
    {"rebind_pscw", NO_EPOCH, .run = rebind_pscw, .check = check_scratch},
    {0},
};
