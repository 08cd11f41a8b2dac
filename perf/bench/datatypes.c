/* Cases in which rank 0 makes datatypes, uses them for one operation on rank 1 and frees them, as array libraries do.
 */
#include "bench.h"

#include <stdlib.h>

/* A tile of `count` rows of `size` bytes lies in an array that is twice as high and wide. */
enum { TILES_PER_ARRAY = 4, WORDS_PER_PLACE = 8 };

static int columns(const struct trial *t)
{
    return t->size / WORD;
}

/* Where the tile starts, in both directions. It differs between origin and target. */
static int corner(int rank)
{
    return rank;
}

static MPI_Datatype make_tile(const struct trial *t, int rank)
{
    const int whole[] = {2 * t->count, 2 * columns(t)}, part[] = {t->count, columns(t)};
    const int starts[] = {corner(rank), corner(rank)};
    MPI_Datatype type;

    MPI_Type_create_subarray(2, whole, part, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
}

/* What one iteration adds to a word of a rank's array: 0 outside the tile. */
static double addend(const struct trial *t, int rank, int word)
{
    const int row = word / (2 * columns(t)) - corner(rank), column = word % (2 * columns(t)) - corner(rank);

    if (row < 0 || row >= t->count || column < 0 || column >= columns(t))
        return 0;
    return (row * columns(t) + column) % 7 + 1;
}

static void fill_tile(struct trial *t)
{
    double *array = (double *)t->scratch;

    for (int word = 0; word < TILES_PER_ARRAY * (int)payload_words(t); word++)
        array[word] = addend(t, 0, word);
}

static void accumulate_tile(struct trial *t)
{
    for (uint64_t i = 0; t->rank == 0 && i < t->iterations; i++) {
        MPI_Datatype here = make_tile(t, 0), there = make_tile(t, 1);

        MPI_Accumulate(t->scratch, 1, here, 1, t->window.start, 1, there, MPI_SUM, t->window.win);
        MPI_Type_free(&here);
        MPI_Type_free(&there);
        MPI_Win_flush(1, t->window.win);
    }
}

static void check_tile(struct trial *t)
{
    const double *sums = (const double *)t->window.memory;

    for (int word = 0; t->rank == 1 && word < TILES_PER_ARRAY * (int)payload_words(t); word++)
        expect(t, sums[word] == addend(t, 1, word) * (double)t->total);
}

/* In no order, and now and then next to the one before. */
static int place(const struct trial *t, int block)
{
    uint32_t mixed = (uint32_t)(block + 1) * 2654435761U;

    mixed = (mixed ^ mixed >> 15) * 2246822519U;
    return (int)((mixed >> 8) % ((uint32_t)t->count * WORDS_PER_PLACE)) * columns(t);
}

static void expose_words(struct trial *t)
{
    for (size_t word = 0; word < WORDS_PER_PLACE * payload_words(t); word++)
        t->window.memory[word] = pattern(t, t->rank, word);
    MPI_Win_sync(t->window.win);
}

static void gather(struct trial *t)
{
    int *places = zeroed((size_t)t->count * sizeof *places);

    for (int k = 0; k < t->count; k++)
        places[k] = place(t, k);
    for (uint64_t i = 0; t->rank == 0 && i < t->iterations; i++) {
        MPI_Datatype type;

        MPI_Type_create_indexed_block(t->count, columns(t), places, MPI_UINT64_T, &type);
        MPI_Type_commit(&type);
        MPI_Get(t->scratch, (int)payload_words(t), MPI_UINT64_T, 1, t->window.start, 1, type, t->window.win);
        MPI_Type_free(&type);
        MPI_Win_flush(1, t->window.win);
    }
    free(places);
}

static void check_gather(struct trial *t)
{
    for (int word = 0; t->rank == 0 && word < (int)payload_words(t); word++)
        expect(t, t->scratch[word] == pattern(t, 1, (size_t)place(t, word / columns(t)) + word % columns(t)));
}

const struct bench_case datatype_cases[] = {
    {"tile", LOCK_ALL, .stride = TILES_PER_ARRAY, .set_up = fill_tile, .run = accumulate_tile, .check = check_tile},
    {"gather", LOCK_ALL, .stride = WORDS_PER_PLACE, .prepare = expose_words, .run = gather, .check = check_gather},
    {0},
};
