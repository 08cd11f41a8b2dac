/* The kernels. They are all ours, because Open MPI's need aligned arrays, get the format of several types wrong, and
 * in their vector forms saturate narrow integers instead of wrapping. */
#include "data/reduce.h"

#include "base/util.h"

#include <float.h>

#ifdef __clang__
#define INDEPENDENT_TURNS /* it tests for an overlap itself */
#else
#define INDEPENDENT_TURNS _Pragma("GCC ivdep")
#endif

#define AT_ANY_ADDRESS __attribute__((aligned(1), may_alias))

#if LDBL_MANT_DIG == 64
typedef __float128 quad;
#else
typedef long double quad;
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* ---- Kernels, from an expression of the target's value `a` and the operand's `b` ---- */

#define COMBINE(type, at, expression)                                                                                  \
    do {                                                                                                               \
        typedef type stored AT_ANY_ADDRESS;                                                                            \
        const type a = *(const stored *)(target + (at)), b = *(const stored *)(operand + (at));                        \
        *(stored *)(target + (at)) = (type)(expression);                                                               \
    } while (0)

#define SCALAR_KERNEL(name, type, expression)                                                                          \
    static void name(char *target, const char *operand, size_t bytes)                                                  \
    {                                                                                                                  \
        for (size_t at = 0; at < bytes; at += sizeof(type))                                                            \
            COMBINE(type, at, expression);                                                                             \
    }

/* At -O2 the compiler vectorises only a loop whose length it knows. */
#define COMBINE_CHUNKS(type, chunk, expression, unrolling)                                                             \
    for (; bytes >= (chunk); bytes -= (chunk), target += (chunk), operand += (chunk)) {                                \
        INDEPENDENT_TURNS unrolling for (size_t i = 0; i < (chunk) / sizeof(type); i++)                                \
            COMBINE(type, i * sizeof(type), expression);                                                               \
    }

#define VECTOR_KERNEL(name, type, expression)                                                                          \
    EXT_VECTORISED static void name(char *target, const char *operand, size_t bytes)                                   \
    {                                                                                                                  \
        COMBINE_CHUNKS(type, 64, expression, );                                                                        \
        if (sizeof(type) < 8)                                                                                          \
            COMBINE_CHUNKS(type, 16, expression, );                                                                    \
        for (size_t at = 0; at < bytes; at += sizeof(type))                                                            \
            COMBINE(type, at, expression);                                                                             \
    }

/* Sums are the hot case. With one vector a turn, a core whose sibling is busy would lag behind its cache. */
#define SUM_KERNEL(name, type)                                                                                         \
    EXT_VECTORISED static void name(char *target, const char *operand, size_t bytes)                                   \
    {                                                                                                                  \
        COMBINE_CHUNKS(type, 256, a + b, _Pragma("GCC unroll 8"));                                                     \
        COMBINE_CHUNKS(type, 32, a + b, );                                                                             \
        for (size_t at = 0; at < bytes; at += sizeof(type))                                                            \
            COMBINE(type, at, a + b);                                                                                  \
    }

#define ORDER_KERNELS(KERNEL, name, type)                                                                              \
    KERNEL(max_##name, type, a > b ? a : b)                                                                            \
    KERNEL(min_##name, type, a < b ? a : b)
#define ORDER_OPS(name) [EXT_MAX] = max_##name, [EXT_MIN] = min_##name

#define TRUTH_KERNELS(KERNEL, name, type, truth)                                                                       \
    KERNEL(land_##name, type, ((a != 0) & (b != 0)) * (truth))                                                         \
    KERNEL(lor_##name, type, ((a | b) != 0) * (truth))                                                                 \
    KERNEL(lxor_##name, type, ((a != 0) ^ (b != 0)) * (truth))
#define TRUTH_OPS(name) [EXT_LAND] = land_##name, [EXT_LOR] = lor_##name, [EXT_LXOR] = lxor_##name

/* ---- Integers and truth values ---- */

/* Only their order depends on the sign. The rest is done unsigned, where overflow wraps. */
#define INTEGER_KERNELS(KERNEL, bits, signed_type, type)                                                               \
    ORDER_KERNELS(KERNEL, signed_##bits, signed_type)                                                                  \
    ORDER_KERNELS(KERNEL, unsigned_##bits, type)                                                                       \
    KERNEL(prod_##bits, type, 1U * a * b)                                                                              \
    KERNEL(band_##bits, type, (a & b))                                                                                 \
    KERNEL(bor_##bits, type, a | b)                                                                                    \
    KERNEL(bxor_##bits, type, a ^ b)                                                                                   \
    TRUTH_KERNELS(KERNEL, bits, type, 1)                                                                               \
    TRUTH_KERNELS(KERNEL, logical_##bits, type, OMPI_FORTRAN_VALUE_TRUE)

#define INTEGER_OPS(bits)                                                                                              \
    [EXT_SUM] = sum_##bits, [EXT_PROD] = prod_##bits, [EXT_BAND] = band_##bits, [EXT_BOR] = bor_##bits,                \
    [EXT_BXOR] = bxor_##bits

#define INTEGER_FORMATS(bits)                                                                                          \
    {EXT_SIGNED, (bits) / 8, {ORDER_OPS(signed_##bits), INTEGER_OPS(bits), TRUTH_OPS(bits)}},                          \
        {EXT_UNSIGNED, (bits) / 8, {ORDER_OPS(unsigned_##bits), INTEGER_OPS(bits), TRUTH_OPS(bits)}},                  \
        {EXT_BOOL, (bits) / 8, {TRUTH_OPS(bits)}}, {EXT_LOGICAL, (bits) / 8, {TRUTH_OPS(logical_##bits)}},             \
        {EXT_SIZED_LOGICAL, (bits) / 8, {ORDER_OPS(signed_##bits), INTEGER_OPS(bits), TRUTH_OPS(logical_##bits)}},

/* ---- Reals and complex numbers ---- */

#define REAL_KERNELS(KERNEL, name, type)                                                                               \
    ORDER_KERNELS(KERNEL, name, type)                                                                                  \
    KERNEL(prod_##name, type, (a * b))

/* For the reals of which C has no complex type. It is the plain formula, as Fortran uses it. */
#define COMPLEX_PRODUCT_KERNEL(name, type)                                                                             \
    static void name(char *target, const char *operand, size_t bytes)                                                  \
    {                                                                                                                  \
        typedef type stored AT_ANY_ADDRESS;                                                                            \
        stored *a = (stored *)target;                                                                                  \
        const stored *b = (const stored *)operand;                                                                     \
        for (size_t left = bytes / (2 * sizeof(type)); left; left--, a += 2, b += 2) {                                 \
            const type real = a[0] * b[0] - a[1] * b[1];                                                               \
            a[1] = a[0] * b[1] + a[1] * b[0];                                                                          \
            a[0] = real;                                                                                               \
        }                                                                                                              \
    }

/* The sum of complex numbers is that of their parts. */
#define REAL_FORMATS(real_format, complex_format, name, type)                                                          \
    {real_format, sizeof(type), {ORDER_OPS(name), [EXT_SUM] = sum_##name, [EXT_PROD] = prod_##name}},                  \
        {complex_format, 2 * sizeof(type), {[EXT_SUM] = sum_##name, [EXT_PROD] = prod_complex_##name}},

/* ---- Pairs ---- */

/* Of equal values, the lower index wins. */
#define PAIR_KERNEL(name, value_type, index_type, beats)                                                               \
    static void name(char *target, const char *operand, size_t bytes)                                                  \
    {                                                                                                                  \
        typedef struct __attribute__((packed, may_alias)) {                                                            \
            value_type value;                                                                                          \
            index_type index;                                                                                          \
        } pair;                                                                                                        \
        pair *a = (pair *)target;                                                                                      \
        const pair *b = (const pair *)operand;                                                                         \
        for (size_t left = bytes / sizeof(pair); left; left--, a++, b++)                                               \
            if (b->value beats a->value || (b->value == a->value && b->index < a->index))                              \
                *a = *b;                                                                                               \
    }

#define PAIR_KERNELS(name, value_type, index_type)                                                                     \
    PAIR_KERNEL(maxloc_##name, value_type, index_type, >)                                                              \
    PAIR_KERNEL(minloc_##name, value_type, index_type, <)

#define PAIR_FORMAT(format, size, name) {format, size, {[EXT_MAXLOC] = maxloc_##name, [EXT_MINLOC] = minloc_##name}},

/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- All of them ---- */

// clang-format off
SUM_KERNEL(sum_8, uint8_t)
SUM_KERNEL(sum_16, uint16_t)
SUM_KERNEL(sum_32, uint32_t)
SUM_KERNEL(sum_64, uint64_t)
INTEGER_KERNELS(VECTOR_KERNEL, 8, int8_t, uint8_t)
INTEGER_KERNELS(VECTOR_KERNEL, 16, int16_t, uint16_t)
INTEGER_KERNELS(VECTOR_KERNEL, 32, int32_t, uint32_t)
INTEGER_KERNELS(VECTOR_KERNEL, 64, int64_t, uint64_t)
#ifdef __SIZEOF_INT128__
SCALAR_KERNEL(sum_128, __uint128_t, a + b)
INTEGER_KERNELS(SCALAR_KERNEL, 128, __int128_t, __uint128_t)
#endif

SUM_KERNEL(sum_float, float)
SUM_KERNEL(sum_double, double)
SCALAR_KERNEL(sum_long_double, long double, a + b)
SCALAR_KERNEL(sum_quad, quad, a + b)
REAL_KERNELS(VECTOR_KERNEL, float, float)
REAL_KERNELS(VECTOR_KERNEL, double, double)
REAL_KERNELS(SCALAR_KERNEL, long_double, long double)
REAL_KERNELS(SCALAR_KERNEL, quad, quad)
SCALAR_KERNEL(prod_complex_float, float _Complex, (a * b))
SCALAR_KERNEL(prod_complex_double, double _Complex, (a * b))
SCALAR_KERNEL(prod_complex_long_double, long double _Complex, (a * b))
COMPLEX_PRODUCT_KERNEL(prod_complex_quad, quad)
#ifdef __FLT16_MAX__
SCALAR_KERNEL(sum_half, _Float16, a + b)
REAL_KERNELS(SCALAR_KERNEL, half, _Float16)
COMPLEX_PRODUCT_KERNEL(prod_complex_half, _Float16)
#endif

PAIR_KERNELS(short_int, short, int)
PAIR_KERNELS(int_int, int, int)
PAIR_KERNELS(long_int, long, int)
PAIR_KERNELS(float_int, float, int)
PAIR_KERNELS(double_int, double, int)
PAIR_KERNELS(long_double_int, long double, int)
PAIR_KERNELS(two_64, int64_t, int64_t)
PAIR_KERNELS(two_floats, float, float)
PAIR_KERNELS(two_doubles, double, double)
PAIR_KERNELS(two_quads, quad, quad)

static const struct {
    enum ext_format format;
    size_t size;
    ext_kernel kernels[EXT_MINLOC + 1];
} formats[] = {
    {EXT_OPAQUE, 0, {NULL}},
    INTEGER_FORMATS(8)
    INTEGER_FORMATS(16)
    INTEGER_FORMATS(32)
    INTEGER_FORMATS(64)
#ifdef __SIZEOF_INT128__
    INTEGER_FORMATS(128)
#endif
    REAL_FORMATS(EXT_REAL, EXT_COMPLEX, float, float)
    REAL_FORMATS(EXT_REAL, EXT_COMPLEX, double, double)
    REAL_FORMATS(EXT_REAL, EXT_COMPLEX, long_double, long double)
    REAL_FORMATS(EXT_QUAD, EXT_QUAD_COMPLEX, quad, quad)
#ifdef __FLT16_MAX__
    REAL_FORMATS(EXT_REAL, EXT_COMPLEX, half, _Float16)
#endif
    PAIR_FORMAT(EXT_INTEGER_AND_INT, sizeof(short) + sizeof(int), short_int)
    PAIR_FORMAT(EXT_INTEGER_AND_INT, sizeof(int) + sizeof(int), int_int)
    PAIR_FORMAT(EXT_INTEGER_AND_INT, sizeof(long) + sizeof(int), long_int)
    PAIR_FORMAT(EXT_REAL_AND_INT, sizeof(float) + sizeof(int), float_int)
    PAIR_FORMAT(EXT_REAL_AND_INT, sizeof(double) + sizeof(int), double_int)
    PAIR_FORMAT(EXT_REAL_AND_INT, sizeof(long double) + sizeof(int), long_double_int)
    PAIR_FORMAT(EXT_TWO_INTEGERS, 2 * sizeof(int), int_int)
    PAIR_FORMAT(EXT_TWO_INTEGERS, 2 * sizeof(int64_t), two_64)
    PAIR_FORMAT(EXT_TWO_REALS, 2 * sizeof(float), two_floats)
    PAIR_FORMAT(EXT_TWO_REALS, 2 * sizeof(double), two_doubles)
    PAIR_FORMAT(EXT_TWO_REALS, 2 * sizeof(quad), two_quads)
};
// clang-format on

const ext_kernel *ext_kernels_for(enum ext_format format, size_t size)
{
    for (size_t i = 0; i < EXT_LENGTH(formats); i++)
        if (formats[i].format == format && formats[i].size == size)
            return formats[i].kernels;
    return formats[0].kernels;
}
