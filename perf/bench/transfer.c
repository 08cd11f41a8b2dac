/* Cases in which rank 0 puts to or gets from rank 1 under lock_all, and flushes. */
#include "bench.h"

#include <stdlib.h>

enum { STRIDE = 8 };

static void put(struct trial *t)
{
    const struct window w = t->window;
    const int size = t->size;
    const MPI_Aint end = (MPI_Aint)size * t->count;
    uint64_t *source = t->source;

    if (t->rank != 0)
        return;
    for (uint64_t left = t->iterations; left > 0; left--) {
        source[0]++;
        for (MPI_Aint at = 0; at < end; at += size)
            MPI_Put((char *)source + at, size, MPI_BYTE, 1, w.start + at, size, MPI_BYTE, w.win);
        MPI_Win_flush(1, w.win);
    }
}

/* The same while rank 1 makes no MPI call: it watches the word after the payload. */
static void put_away(struct trial *t)
{
    const uint64_t done = t->total;
    const size_t flag = payload_words(t);

    put(t);
    if (t->rank == 0) {
        MPI_Put(&done, WORD, MPI_BYTE, 1, t->window.start + (MPI_Aint)flag * WORD, WORD, MPI_BYTE, t->window.win);
        MPI_Win_flush(1, t->window.win);
    }
    while (t->rank == 1 && ((volatile uint64_t *)t->window.memory)[flag] != done)
        continue;
}

static void check_put(struct trial *t)
{
    if (t->rank == 1)
        expect_source(t, t->window.memory, 1);
}

static void expose_source(struct trial *t)
{
    const size_t words = payload_words(t);

    t->source[0] += t->iterations;
    for (size_t i = 0; i < words; i++)
        t->window.memory[i] = t->source[i];
    MPI_Win_sync(t->window.win);
}

static void get(struct trial *t)
{
    const struct window w = t->window;
    const int size = t->size;
    const MPI_Aint end = (MPI_Aint)size * t->count;
    uint64_t *result = t->scratch;

    if (t->rank != 0)
        return;
    for (uint64_t left = t->iterations; left > 0; left--) {
        result[0] = 0;
        for (MPI_Aint at = 0; at < end; at += size)
            MPI_Get((char *)result + at, size, MPI_BYTE, 1, w.start + at, size, MPI_BYTE, w.win);
        MPI_Win_flush(1, w.win);
    }
}

static void check_get(struct trial *t)
{
    if (t->rank == 0)
        expect_source(t, t->scratch, 1);
}

static void put_scattered(struct trial *t, MPI_Datatype type)
{
    t->source[0]++;
    MPI_Put(t->source, t->count, MPI_UINT64_T, 1, t->window.start, 1, type, t->window.win);
    MPI_Win_flush(1, t->window.win);
}

static MPI_Datatype vector_type;

static void make_vector(struct trial *t)
{
    MPI_Type_vector(t->count, 1, STRIDE, MPI_UINT64_T, &vector_type);
    MPI_Type_commit(&vector_type);
}

static void free_vector(struct trial *t)
{
    (void)t;
    MPI_Type_free(&vector_type);
}

static void vector(struct trial *t)
{
    for (uint64_t i = 0; t->rank == 0 && i < t->iterations; i++)
        put_scattered(t, vector_type);
}

static void check_vector(struct trial *t)
{
    if (t->rank == 1)
        expect_source(t, t->window.memory, STRIDE);
}

/* Irregular, so that no datatype engine folds the blocks into a vector. */
static int block_place(int block)
{
    return block * STRIDE + (int)((uint32_t)block * 2654435761U >> 30);
}

/* A new type for each put, so that the time includes whatever a component does once per type. */
static void indexed(struct trial *t)
{
    int *places = zeroed((size_t)t->count * sizeof *places);

    for (int k = 0; k < t->count; k++)
        places[k] = block_place(k);
    for (uint64_t i = 0; t->rank == 0 && i < t->iterations; i++) {
        MPI_Datatype type;

        MPI_Type_create_indexed_block(t->count, 1, places, MPI_UINT64_T, &type);
        MPI_Type_commit(&type);
        put_scattered(t, type);
        MPI_Type_free(&type);
    }
    free(places);
}

static void check_indexed(struct trial *t)
{
    if (t->rank != 1)
        return;
    for (int k = 0; k < t->count; k++)
        t->scratch[k] = t->window.memory[block_place(k)];
    expect_source(t, t->scratch, 1);
}

const struct bench_case transfer_cases[] = {
    {"put", LOCK_ALL, .run = put, .check = check_put},
    {"put_away", LOCK_ALL, .run = put_away, .check = check_put},
    {"get", LOCK_ALL, .prepare = expose_source, .run = get, .check = check_get},
    {"vector", LOCK_ALL, .stride = STRIDE, .set_up = make_vector, .run = vector, .check = check_vector,
     .tear_down = free_vector},
    {"indexed", LOCK_ALL, .stride = STRIDE, .run = indexed, .check = check_indexed},
    {0},
};
