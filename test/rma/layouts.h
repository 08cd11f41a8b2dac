/* Derived datatypes that all hold ITEMS ints, each with a list of where its ints lie, worked out without MPI. */
#ifndef LAYOUTS_H
#define LAYOUTS_H

#include "fixture.h"

/* A layout starts in the middle of a buffer of SPAN ints, since some of them run backwards. */
enum { ITEMS = 24, SPAN = 400, MIDDLE = SPAN / 2, INT = sizeof(int) };

struct layout {
    const char *name;
    MPI_Datatype type;
    int count;
    int place[ITEMS];
};

/* `type` is consumed. Its ints lie in runs of `run`, `stride` apart, from `first` on. */
static inline struct layout strided(const char *name, MPI_Datatype type, int count, int first, int run, int stride)
{
    struct layout l = {name, type, count, {0}};
    MPI_Type_commit(&l.type);
    for (int i = 0; i < ITEMS; i++)
        l.place[i] = first + i / run * stride + i % run;
    return l;
}

static inline MPI_Datatype resized(MPI_Datatype inner, int lower, int extent)
{
    MPI_Datatype type;
    MPI_Type_create_resized(inner, (MPI_Aint)lower * INT, (MPI_Aint)extent * INT, &type);
    if (inner != MPI_INT)
        MPI_Type_free(&inner);
    return type;
}

static inline int regular_layouts(struct layout *l)
{
    MPI_Datatype t;
    int n = 0;

    l[n++] = strided("ints", MPI_INT, ITEMS, 0, ITEMS, 0);
    MPI_Type_dup(MPI_INT, &t);
    l[n++] = strided("dup", t, ITEMS, 0, ITEMS, 0);
    MPI_Type_contiguous(6, MPI_INT, &t);
    l[n++] = strided("contiguous", t, 4, 0, ITEMS, 0);
    MPI_Type_vector(ITEMS, 1, 3, MPI_INT, &t);
    l[n++] = strided("vector", t, 1, 0, 1, 3);
    MPI_Type_vector(8, 3, -5, MPI_INT, &t);
    l[n++] = strided("vector, negative stride", t, 1, 0, 3, -5);
    MPI_Type_create_hvector(ITEMS, 1, -INT, MPI_INT, &t);
    l[n++] = strided("hvector, dense but reversed", t, 1, 0, 1, -1);
    l[n++] = strided("resized int", resized(MPI_INT, -1, 4), ITEMS, 0, 1, 4);
    MPI_Type_contiguous(2, MPI_INT, &t);
    l[n++] = strided("resized, negative extent", resized(t, 0, -3), ITEMS / 2, 0, 2, -3);
    MPI_Type_create_hindexed_block(1, ITEMS, (MPI_Aint[]){-7L * INT}, MPI_INT, &t);
    l[n++] = strided("one block, negative lower bound", t, 1, -7, ITEMS, 0);
    MPI_Type_create_indexed_block(1, 4, (int[]){9}, MPI_INT, &t);
    l[n++] = strided("blocks with a positive lower bound", t, ITEMS / 4, 9, ITEMS, 0);
    MPI_Type_create_subarray(2, (int[]){7, 10}, (int[]){4, 6}, (int[]){2, 3}, MPI_ORDER_C, MPI_INT, &t);
    l[n++] = strided("subarray", t, 1, 23, 6, 10);
    MPI_Type_create_subarray(2, (int[]){7, 10}, (int[]){4, 6}, (int[]){2, 3}, MPI_ORDER_FORTRAN, MPI_INT, &t);
    l[n++] = strided("subarray, Fortran order", t, 1, 23, 4, 7);
    MPI_Type_create_darray(3, 1, 1, (int[]){3 * ITEMS}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){2}, (int[]){3},
                           MPI_ORDER_C, MPI_INT, &t);
    l[n++] = strided("darray", t, 1, 2, 2, 6);
    return n;
}

static inline int irregular_layouts(struct layout *l)
{
    static const int lengths[] = {5, 0, 1, 7, 2, 9}, starts[] = {40, 3, -20, 11, 18, -60};
    MPI_Datatype t, inner;
    int n = 0;

    MPI_Type_indexed(LENGTH(lengths), lengths, starts, MPI_INT, &t);
    l[n] = strided("indexed, unordered, with an empty block", t, 1, 0, 1, 0);
    for (int block = 0, i = 0; block < LENGTH(lengths); block++)
        for (int j = 0; j < lengths[block]; j++)
            l[n].place[i++] = starts[block] + j;
    n++;

    MPI_Type_vector(4, 1, 6, MPI_INT, &t);
    l[n] = strided("interleaved columns", resized(t, 0, 1), 6, 0, 1, 0);
    for (int i = 0; i < ITEMS; i++)
        l[n].place[i] = i / 4 + i % 4 * 6;
    n++;

    MPI_Type_vector(2, 2, 3, MPI_INT, &inner);
    MPI_Type_create_hvector(3, 1, -8L * INT, inner, &t);
    l[n] = strided("nested vectors", t, 2, 0, 1, 0);
    for (int i = 0; i < ITEMS; i++)
        l[n].place[i] = i / 12 * 21 - i % 12 / 4 * 8 + i % 4 / 2 * 3 + i % 2;
    n++;

    MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){4L * INT, INT}, (MPI_Datatype[]){inner, MPI_INT}, &t);
    l[n] = strided("struct", t, 4, 0, 1, 0);
    for (int i = 0; i < ITEMS; i++)
        l[n].place[i] = i / 6 * 8 + (int[]){4, 5, 7, 8, 1, 2}[i % 6];
    n++;
    MPI_Type_free(&inner);
    return n;
}

#endif
