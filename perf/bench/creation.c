/* Cases that make and free windows, or attach and detach memory. Both ranks do the same. */
#include "bench.h"

#include <stdlib.h>

/* Like window_open, with nothing but the creating call. A created window lies over the scratch buffer. */
static uint64_t *make(const struct trial *t, MPI_Win *win)
{
    uint64_t *memory = t->scratch;

    if (t->flavour == ALLOCATE)
        MPI_Win_allocate((MPI_Aint)t->exposed, 1, t->info, MPI_COMM_WORLD, &memory, win);
    else if (t->flavour == SHARED)
        MPI_Win_allocate_shared((MPI_Aint)t->exposed, 1, t->info, MPI_COMM_WORLD, &memory, win);
    else
        MPI_Win_create(memory, (MPI_Aint)t->exposed, 1, t->info, MPI_COMM_WORLD, win);
    return memory;
}

static void make_free(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        MPI_Win win;
        volatile uint64_t *memory = make(t, &win);

        if (t->exposed > 0)
            memory[0] = i;
        MPI_Win_free(&win);
    }
}

/* The batch moved no data, so see that the next window made in the same way does. */
static void check_next_window(struct trial *t)
{
    MPI_Win win;
    const uint64_t *memory = make(t, &win);

    t->source[0] += t->iterations - 1;
    MPI_Win_fence(0, win);
    if (t->rank == 1)
        put_next(t, 0, win);
    MPI_Win_fence(0, win);
    if (t->rank == 0)
        expect_source(t, memory, 1);
    MPI_Win_free(&win);
}

static void create_fence(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        MPI_Win win;

        MPI_Win_create(t->scratch, t->size, 1, t->info, MPI_COMM_WORLD, &win);
        MPI_Win_fence(0, win);
        put_next(t, 0, win);
        MPI_Win_fence(0, win);
        MPI_Win_free(&win);
    }
}

static void create_pscw(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        MPI_Win win;

        MPI_Win_create(t->scratch, t->size, 1, t->info, MPI_COMM_WORLD, &win);
        MPI_Win_post(t->peer_group, 0, win);
        MPI_Win_start(t->peer_group, 0, win);
        put_next(t, 0, win);
        MPI_Win_complete(win);
        MPI_Win_wait(win);
        MPI_Win_free(&win);
    }
}

static void check_scratch(struct trial *t)
{
    expect_source(t, t->scratch, 1);
}

/* Creates `count` windows, puts a word into each, and frees them in the order of creation. */
static void live_windows(struct trial *t)
{
    MPI_Win *wins = zeroed((size_t)t->count * sizeof(MPI_Win));

    for (uint64_t i = 0; i < t->iterations; i++) {
        t->source[0]++;
        for (int k = 0; k < t->count; k++)
            MPI_Win_create(&t->scratch[k], WORD, 1, t->info, MPI_COMM_WORLD, &wins[k]);
        for (int k = 0; k < t->count; k++) {
            MPI_Win_lock(MPI_LOCK_SHARED, t->peer, 0, wins[k]);
            MPI_Put(&t->source[k], WORD, MPI_BYTE, t->peer, 0, WORD, MPI_BYTE, wins[k]);
            MPI_Win_unlock(t->peer, wins[k]);
        }
        for (int k = 0; k < t->count; k++)
            MPI_Win_free(&wins[k]);
    }
    free(wins);
}

static void attach_detach(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        MPI_Win_attach(t->window.win, t->scratch, t->size);
        MPI_Win_detach(t->window.win, t->scratch);
    }
}

/* Attaches `count` words with gaps between them, has the peer put into each, and detaches them. */
static void use_regions(struct trial *t)
{
    const MPI_Aint start = peer_address(t, t->scratch);
    MPI_Win win = t->window.win;

    for (ptrdiff_t k = 0; k < t->count; k++)
        MPI_Win_attach(win, &t->scratch[2 * k], WORD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, t->peer, 0, win);
    for (ptrdiff_t k = 0; k < t->count; k++)
        MPI_Put(&t->source[k], WORD, MPI_BYTE, t->peer, start + 2 * k * WORD, WORD, MPI_BYTE, win);
    MPI_Win_unlock(t->peer, win);
    MPI_Barrier(MPI_COMM_WORLD);
    for (ptrdiff_t k = 0; k < t->count; k++)
        MPI_Win_detach(win, &t->scratch[2 * k]);
}

static void regions(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        t->source[0]++;
        use_regions(t);
    }
}

static void check_regions(struct trial *t)
{
    expect_source(t, t->scratch, 2);
}

static void check_next_attach(struct trial *t)
{
    t->source[0] += t->iterations;
    use_regions(t);
    check_regions(t);
}

const struct bench_case creation_cases[] = {
    {"make_free", NO_EPOCH, .run = make_free, .check = check_next_window},
    {"create_fence", NO_EPOCH, .run = create_fence, .check = check_scratch},
    {"create_pscw", NO_EPOCH, .run = create_pscw, .check = check_scratch},
    {"live_windows", NO_EPOCH, .run = live_windows, .check = check_scratch},
    {"attach_detach", NO_EPOCH, .stride = 2, .run = attach_detach, .check = check_next_attach},
    {"regions", NO_EPOCH, .stride = 2, .run = regions, .check = check_regions},
    {0},
};
