/* The predefined datatypes other than pairs, with the standard's groups of them and a way to read and write each. */
#ifndef PREDEFINED_H
#define PREDEFINED_H

#include "fixture.h"
#include <complex.h>

/* Holds any value of any of the types exactly. */
typedef long double complex number;

enum group { C_INTEGER = 1, OTHER_INTEGER = 2, FLOATING = 4, LOGICAL = 8, COMPLEX = 16, BYTE = 32, CHARACTER = 64 };

enum { INTEGER = C_INTEGER | OTHER_INTEGER, ANY_GROUP = 127, WIDEST = sizeof(number) };

struct predefined {
    const char *name;
    MPI_Datatype type;
    enum group group;
    bool is_unsigned;
    int size;
};

#define SIGNED(type, group)                                                                                            \
    {                                                                                                                  \
#type, type, group, false, 0                                                                                   \
    }
#define UNSIGNED(type, group)                                                                                          \
    {                                                                                                                  \
#type, type, group, true, 0                                                                                    \
    }

// clang-format off
static struct predefined predefined[] = {
    SIGNED(MPI_SIGNED_CHAR, C_INTEGER), UNSIGNED(MPI_UNSIGNED_CHAR, C_INTEGER),
    SIGNED(MPI_SHORT, C_INTEGER), UNSIGNED(MPI_UNSIGNED_SHORT, C_INTEGER),
    SIGNED(MPI_INT, C_INTEGER), UNSIGNED(MPI_UNSIGNED, C_INTEGER),
    SIGNED(MPI_LONG, C_INTEGER), UNSIGNED(MPI_UNSIGNED_LONG, C_INTEGER),
    SIGNED(MPI_LONG_LONG, C_INTEGER), UNSIGNED(MPI_UNSIGNED_LONG_LONG, C_INTEGER),
    SIGNED(MPI_INT8_T, C_INTEGER), UNSIGNED(MPI_UINT8_T, C_INTEGER),
    SIGNED(MPI_INT16_T, C_INTEGER), UNSIGNED(MPI_UINT16_T, C_INTEGER),
    SIGNED(MPI_INT32_T, C_INTEGER), UNSIGNED(MPI_UINT32_T, C_INTEGER),
    SIGNED(MPI_INT64_T, C_INTEGER), UNSIGNED(MPI_UINT64_T, C_INTEGER),
    SIGNED(MPI_AINT, OTHER_INTEGER), SIGNED(MPI_OFFSET, OTHER_INTEGER), SIGNED(MPI_COUNT, OTHER_INTEGER),
    SIGNED(MPI_FLOAT, FLOATING), SIGNED(MPI_DOUBLE, FLOATING), SIGNED(MPI_LONG_DOUBLE, FLOATING),
    UNSIGNED(MPI_C_BOOL, LOGICAL), UNSIGNED(MPI_CXX_BOOL, LOGICAL),
    SIGNED(MPI_C_FLOAT_COMPLEX, COMPLEX), SIGNED(MPI_C_DOUBLE_COMPLEX, COMPLEX),
    SIGNED(MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX), SIGNED(MPI_CXX_FLOAT_COMPLEX, COMPLEX),
    SIGNED(MPI_CXX_DOUBLE_COMPLEX, COMPLEX), SIGNED(MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX),
    UNSIGNED(MPI_BYTE, BYTE),
    SIGNED(MPI_CHAR, CHARACTER), SIGNED(MPI_WCHAR, CHARACTER),
#ifdef MPI_INTEGER4 /* An Open MPI that was built without Fortran lacks these, or refuses them. */
    SIGNED(MPI_INTEGER, OTHER_INTEGER), SIGNED(MPI_INTEGER1, OTHER_INTEGER), SIGNED(MPI_INTEGER2, OTHER_INTEGER),
    SIGNED(MPI_INTEGER4, OTHER_INTEGER), SIGNED(MPI_INTEGER8, OTHER_INTEGER),
    SIGNED(MPI_REAL, FLOATING), SIGNED(MPI_DOUBLE_PRECISION, FLOATING),
    SIGNED(MPI_REAL4, FLOATING), SIGNED(MPI_REAL8, FLOATING),
    SIGNED(MPI_COMPLEX, COMPLEX), SIGNED(MPI_DOUBLE_COMPLEX, COMPLEX),
    SIGNED(MPI_COMPLEX8, COMPLEX), SIGNED(MPI_COMPLEX16, COMPLEX),
    UNSIGNED(MPI_LOGICAL, LOGICAL), SIGNED(MPI_CHARACTER, CHARACTER),
#endif
};
// clang-format on

static inline void measure_predefined(void)
{
    for (int i = 0; i < LENGTH(predefined); i++)
        MPI_Type_size(predefined[i].type, &predefined[i].size);
}

static inline void store_real(void *to, int size, long double value)
{
    if (size == sizeof(float))
        *(float *)to = (float)value;
    else if (size == sizeof(double))
        *(double *)to = (double)value;
    else
        *(long double *)to = value;
}

static inline long double load_real(const void *from, int size)
{
    if (size == sizeof(float))
        return *(const float *)from;
    return size == sizeof(double) ? *(const double *)from : *(const long double *)from;
}

/* An integer type takes `value` modulo its range. */
static inline void store(const struct predefined *t, void *array, int index, number value)
{
    char *to = (char *)array + (long)index * t->size;
    long double real = creall(value);
    uint64_t bits = real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;

    if (t->group == COMPLEX) {
        store_real(to, t->size / 2, real);
        store_real(to + t->size / 2, t->size / 2, cimagl(value));
    } else if (t->group == FLOATING) {
        store_real(to, t->size, real);
    } else if (t->size == 1) {
        *(uint8_t *)to = bits;
    } else if (t->size == 2) {
        *(uint16_t *)to = bits;
    } else if (t->size == 4) {
        *(uint32_t *)to = bits;
    } else {
        *(uint64_t *)to = bits;
    }
}

static inline number load(const struct predefined *t, const void *array, int index)
{
    const char *from = (const char *)array + (long)index * t->size;

    if (t->group == COMPLEX)
        return load_real(from, t->size / 2) + load_real(from + t->size / 2, t->size / 2) * I;
    if (t->group == FLOATING)
        return load_real(from, t->size);
    if (t->size == 1)
        return t->is_unsigned ? (number) * (const uint8_t *)from : *(const int8_t *)from;
    if (t->size == 2)
        return t->is_unsigned ? (number) * (const uint16_t *)from : *(const int16_t *)from;
    if (t->size == 4)
        return t->is_unsigned ? (number) * (const uint32_t *)from : *(const int32_t *)from;
    return t->is_unsigned ? (number) * (const uint64_t *)from : *(const int64_t *)from;
}

#endif
