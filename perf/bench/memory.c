/* Cases that get memory from MPI, write to it and give it back. Both ranks do the same. */
#include "bench.h"

#include <string.h>

/* Writes `size` bytes, and sees that both ends have taken the value. */
static void touch(struct trial *t, void *memory, uint64_t iteration)
{
    const volatile unsigned char *bytes = memory;
    const unsigned char value = (unsigned char)(1 + iteration % 255);

    memset(memory, value, (size_t)t->size);
    expect(t, bytes[0] == value && bytes[t->size - 1] == value);
}

/* An allocated or shared window of `count` times `size` bytes. */
static uint64_t *allocate(const struct trial *t, MPI_Win *win)
{
    uint64_t *memory;

    if (t->flavour == SHARED)
        MPI_Win_allocate_shared((MPI_Aint)t->size * t->count, 1, t->info, MPI_COMM_WORLD, &memory, win);
    else
        MPI_Win_allocate((MPI_Aint)t->size * t->count, 1, t->info, MPI_COMM_WORLD, &memory, win);
    return memory;
}

static void sparse_window(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        MPI_Win win;

        touch(t, allocate(t, &win), i);
        MPI_Win_free(&win);
    }
}

/* A put reaches the last word of the next such window. */
static void check_sparse_window(struct trial *t)
{
    const uint64_t word = pattern(t, t->rank, 0);
    const MPI_Aint last = (MPI_Aint)payload_words(t) - 1;
    MPI_Win win;
    const uint64_t *memory = allocate(t, &win);

    MPI_Win_fence(0, win);
    MPI_Put(&word, WORD, MPI_BYTE, t->peer, last * WORD, WORD, MPI_BYTE, win);
    MPI_Win_fence(0, win);
    expect(t, memory[last] == pattern(t, t->peer, 0));
    MPI_Win_free(&win);
}

static void alloc_mem(struct trial *t)
{
    for (uint64_t i = 0; i < t->iterations; i++) {
        void *memory;

        MPI_Alloc_mem(t->size, t->info, &memory);
        touch(t, memory, i);
        MPI_Free_mem(memory);
    }
}

/* Not by a window, as some components cannot create one. */
static void check_alloc_mem(struct trial *t)
{
    const uint64_t word = pattern(t, t->rank, 0);
    uint64_t *memory;

    MPI_Alloc_mem(t->size, t->info, &memory);
    uint64_t *last = &memory[t->size / WORD - 1];
    MPI_Sendrecv(&word, WORD, MPI_BYTE, t->peer, 0, last, WORD, MPI_BYTE, t->peer, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    expect(t, *last == pattern(t, t->peer, 0));
    MPI_Free_mem(memory);
}

const struct bench_case memory_cases[] = {
    {"sparse_window", NO_WINDOW, .no_payload = true, .run = sparse_window, .check = check_sparse_window},
    {"alloc_mem", NO_WINDOW, .no_payload = true, .run = alloc_mem, .check = check_alloc_mem},
    {0},
};
