/* The element types and ops of the sweep's cells, with what is needed to predict a result in small whole numbers. */
#ifndef BENCH_ARITHMETIC_H
#define BENCH_ARITHMETIC_H

#include "bench.h"

struct element {
    const char *name;
    MPI_Datatype type;
    int size;
    void (*store)(void *to, long value);
    bool (*holds)(const void *at, long value);
};

struct op {
    const char *name;
    MPI_Op op;
    long operand; /* the least; cells add a little to it from place to place */
    long (*after)(long value, long operand, uint64_t times);
};

/* NULL if there is none of that name. */
const struct element *find_element(const char *name);
const struct op *find_op(const char *name);

#endif
