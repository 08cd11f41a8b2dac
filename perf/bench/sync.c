/* Cases of synchronisation in plain MPI, among them the counterparts of the MPIX_ cases. */
#include "bench.h"

#include <stdlib.h>

enum { SPINS_PER_PROBE = 16 };

static void lock(struct trial *t)
{
    for (uint64_t i = 0; t->rank == 0 && i < t->iterations; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, t->window.win);
        put_next(t, t->window.start, t->window.win);
        MPI_Win_unlock(1, t->window.win);
    }
}

static void check_lock(struct trial *t)
{
    if (t->rank != 1)
        return;
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, t->window.win);
    expect_source(t, t->window.memory, 1);
    MPI_Win_unlock(1, t->window.win);
}

static void fence(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        put_next(t, t->window.start, t->window.win);
        MPI_Win_fence(0, t->window.win);
    }
}

static void pscw(struct trial *t)
{
    MPI_Win win = t->window.win;

    for (uint64_t i = 0; i < t->iterations; i++) {
        MPI_Win_post(t->peer_group, 0, win);
        MPI_Win_start(t->peer_group, 0, win);
        put_next(t, t->window.start, win);
        MPI_Win_complete(win);
        MPI_Win_wait(win);
    }
}

static void check_window(struct trial *t)
{
    expect_source(t, t->window.memory, 1);
}

static struct window *member_windows;

void members_open(struct trial *t)
{
    member_windows = zeroed((size_t)t->count * sizeof *member_windows);
    for (int k = 0; k < t->count; k++)
        window_open(t, &member_windows[k]);
}

const struct window *members(void)
{
    return member_windows;
}

void members_put(struct trial *t)
{
    t->source[0]++;
    for (int k = 0; k < t->count; k++) {
        const struct window *w = &member_windows[k];

        MPI_Put(&t->source[k], WORD, MPI_BYTE, t->peer, w->start, WORD, MPI_BYTE, w->win);
    }
}

void members_check(struct trial *t)
{
    for (int k = 0; k < t->count; k++)
        t->scratch[k] = member_windows[k].memory[0];
    expect_source(t, t->scratch, 1);
}

void members_close(struct trial *t)
{
    for (int k = 0; k < t->count; k++)
        window_close(t, &member_windows[k]);
    free(member_windows);
}

static void fence_each(const struct trial *t)
{
    for (int k = 0; k < t->count; k++)
        MPI_Win_fence(0, member_windows[k].win);
}

static void open_and_fence_each(struct trial *t)
{
    members_open(t);
    fence_each(t);
}

static void fences(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        members_put(t);
        fence_each(t);
    }
}

void expect_ball(struct trial *t, const uint64_t *got, uint64_t iteration)
{
    expect(t, got[0] == pattern(t, t->peer, 0) + iteration + 1);
}

/* The flag is the word after the data. */
static void put_and_flag(struct trial *t, uint64_t flag)
{
    const struct window *w = &t->window;

    put_next(t, w->start, w->win);
    MPI_Win_flush(t->peer, w->win);
    MPI_Put(&flag, WORD, MPI_BYTE, t->peer, w->start + t->size, WORD, MPI_BYTE, w->win);
    MPI_Win_flush(t->peer, w->win);
}

/* Some libraries make no progress in MPI_Win_sync, so probe too, but seldom enough not to slow the others. */
static void await_flag(const struct trial *t, uint64_t value)
{
    const volatile uint64_t *flag = &t->window.memory[t->size / WORD];
    int found;

    for (unsigned spins = 1; *flag != value; spins++) {
        if (spins % SPINS_PER_PROBE == 0)
            MPI_Iprobe(t->peer, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Win_sync(t->window.win);
    }
    MPI_Win_sync(t->window.win);
}

static void flag_pingpong(struct trial *t)
{
    const uint64_t first = t->total - t->iterations + 1;

    for (uint64_t i = 0; i < t->iterations; i++) {
        if (t->rank == 0)
            put_and_flag(t, first + i);
        await_flag(t, first + i);
        expect_ball(t, t->window.memory, i);
        if (t->rank == 1)
            put_and_flag(t, first + i);
    }
}

static void send_next(struct trial *t)
{
    t->source[0]++;
    MPI_Send(t->source, t->size, MPI_BYTE, t->peer, 0, MPI_COMM_WORLD);
}

static void play_by_messages(struct trial *t, int source, int tag)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        if (t->rank == 0)
            send_next(t);
        MPI_Recv(t->scratch, t->size, MPI_BYTE, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        expect_ball(t, t->scratch, i);
        if (t->rank == 1)
            send_next(t);
    }
}

static void send_pingpong(struct trial *t)
{
    play_by_messages(t, t->peer, 0);
}

static void wildcard_pingpong(struct trial *t)
{
    play_by_messages(t, MPI_ANY_SOURCE, MPI_ANY_TAG);
}

static void check_received(struct trial *t)
{
    expect_source(t, t->scratch, 1);
}

const struct bench_case sync_cases[] = {
    {"lock", NO_EPOCH, .run = lock, .check = check_lock},
    {"fence", FENCE, .run = fence, .check = check_window},
    {"pscw", NO_EPOCH, .run = pscw, .check = check_window},
    {"fences", NO_EPOCH, .set_up = open_and_fence_each, .run = fences, .check = members_check,
     .tear_down = members_close},
    {"flag_pingpong", LOCK_ALL, .run = flag_pingpong, .check = check_window},
    {"send_pingpong", NO_WINDOW, .run = send_pingpong, .check = check_received},
    {"wildcard_pingpong", NO_WINDOW, .run = wildcard_pingpong, .check = check_received},
    {0},
};
