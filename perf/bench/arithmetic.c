/* The tables of element types and ops. */
#include "arithmetic.h"

#include <complex.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type */
#define DEFINE_NUMBER(name, type, scale)                                                                               \
    static void store_##name(void *to, long value)                                                                     \
    {                                                                                                                  \
        *(type *)to = (type)value * (scale);                                                                           \
    }                                                                                                                  \
    static bool holds_##name(const void *at, long value)                                                               \
    {                                                                                                                  \
        return *(const type *)at == (type)value * (scale);                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_NUMBER(char, signed char, 1)
DEFINE_NUMBER(short, short, 1)
DEFINE_NUMBER(int, int, 1)
DEFINE_NUMBER(long, long, 1)
DEFINE_NUMBER(float, float, 1)
DEFINE_NUMBER(double, double, 1)
DEFINE_NUMBER(complex, double complex, 1 + 2 * I)

static void store_pair(void *to, long value)
{
    memcpy(to, (const int[]){(int)value, (int)-value}, 2 * sizeof(int));
}

static bool holds_pair(const void *at, long value)
{
    return memcmp(at, (const int[]){(int)value, (int)-value}, 2 * sizeof(int)) == 0;
}

static const struct element elements[] = {
    {"char", MPI_SIGNED_CHAR, sizeof(signed char), store_char, holds_char},
    {"short", MPI_SHORT, sizeof(short), store_short, holds_short},
    {"int", MPI_INT, sizeof(int), store_int, holds_int},
    {"long", MPI_LONG, sizeof(long), store_long, holds_long},
    {"float", MPI_FLOAT, sizeof(float), store_float, holds_float},
    {"double", MPI_DOUBLE, sizeof(double), store_double, holds_double},
    {"complex", MPI_C_DOUBLE_COMPLEX, sizeof(double complex), store_complex, holds_complex},
    {"pair", MPI_2INT, 2 * sizeof(int), store_pair, holds_pair},
};

static long summed(long value, long operand, uint64_t times)
{
    return value + operand * (long)times;
}

static long negated(long value, long operand, uint64_t times)
{
    return times % 2 ? value * operand : value;
}

static long flipped(long value, long operand, uint64_t times)
{
    return times % 2 ? value ^ operand : value;
}

static long raised(long value, long operand, uint64_t times)
{
    return times && operand > value ? operand : value;
}

static long lowered(long value, long operand, uint64_t times)
{
    return times && operand < value ? operand : value;
}

static long joined(long value, long operand, uint64_t times)
{
    return times ? value | operand : value;
}

static long replaced(long value, long operand, uint64_t times)
{
    return times ? operand : value;
}

static const struct op ops[] = {
    {"sum", MPI_SUM, 1, summed},        {"prod", MPI_PROD, -1, negated}, {"max", MPI_MAX, 40, raised},
    {"min", MPI_MIN, 40, lowered},      {"bor", MPI_BOR, 21, joined},    {"bxor", MPI_BXOR, 21, flipped},
    {"maxloc", MPI_MAXLOC, 40, raised}, {"no_op", MPI_NO_OP, 0, summed}, {"replace", MPI_REPLACE, -7, replaced},
};

const struct element *find_element(const char *name)
{
    for (size_t i = 0; i < sizeof elements / sizeof *elements; i++)
        if (strcmp(elements[i].name, name) == 0)
            return &elements[i];
    return NULL;
}

const struct op *find_op(const char *name)
{
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++)
        if (strcmp(ops[i].name, name) == 0)
            return &ops[i];
    return NULL;
}
