/* Buffers, windows of each flavour, and the data patterns that cases move and check. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096 };

void *zeroed(size_t bytes)
{
    const size_t rounded = (bytes / PAGE + 1) * PAGE;
    void *memory = aligned_alloc(PAGE, rounded);

    if (memory == NULL) {
        perror("bench");
        abort();
    }
    return memset(memory, 0, rounded);
}

MPI_Aint peer_address(const struct trial *t, const void *mine)
{
    MPI_Aint address, theirs;

    MPI_Get_address(mine, &address);
    MPI_Sendrecv(&address, 1, MPI_AINT, t->peer, 0, &theirs, 1, MPI_AINT, t->peer, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return theirs;
}

static bool owns_memory(const struct trial *t)
{
    return t->flavour == CREATE || t->flavour == DYNAMIC;
}

static int make(const struct trial *t, struct window *w)
{
    const MPI_Aint bytes = (MPI_Aint)t->exposed;

    switch (t->flavour) {
    case ALLOCATE:
        return MPI_Win_allocate(bytes, 1, t->info, MPI_COMM_WORLD, &w->memory, &w->win);
    case SHARED:
        return MPI_Win_allocate_shared(bytes, 1, t->info, MPI_COMM_WORLD, &w->memory, &w->win);
    case CREATE:
        return MPI_Win_create(w->memory, bytes, 1, t->info, MPI_COMM_WORLD, &w->win);
    default:
        return MPI_Win_create_dynamic(t->info, MPI_COMM_WORLD, &w->win);
    }
}

/* Returns once both ranks have zeroed their memory. */
int window_open(const struct trial *t, struct window *w)
{
    uint64_t *own = owns_memory(t) ? zeroed(t->bytes) : NULL;

    *w = (struct window){.memory = own};
    const int error = make(t, w);
    if (error != MPI_SUCCESS) {
        free(own);
        return error;
    }
    if (t->flavour == DYNAMIC) {
        MPI_Win_attach(w->win, w->memory, (MPI_Aint)t->bytes);
        w->start = peer_address(t, w->memory);
    }
    for (size_t i = 0; i < t->exposed / WORD; i++)
        w->memory[i] = 0;
    return MPI_Barrier(MPI_COMM_WORLD);
}

void window_close(const struct trial *t, struct window *w)
{
    if (t->flavour == DYNAMIC)
        MPI_Win_detach(w->win, w->memory);
    MPI_Win_free(&w->win);
    if (owns_memory(t))
        free(w->memory);
}

/* Differs by batch, rank and place, so that stale, reflected or shifted data shows. */
uint64_t pattern(const struct trial *t, int rank, size_t word)
{
    return t->batch << 48 | (uint64_t)(rank + 1) << 40 | word;
}

void expect(struct trial *t, bool condition)
{
    t->wrong |= !condition;
}

void expect_source(struct trial *t, const uint64_t *got, size_t stride)
{
    const size_t words = payload_words(t);
    bool same = got[0] == pattern(t, t->peer, 0) + t->iterations;

    for (size_t i = 1; i < words; i++)
        same &= got[i * stride] == pattern(t, t->peer, i);
    expect(t, same);
}
