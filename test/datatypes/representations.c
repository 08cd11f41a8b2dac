/* Each op on each predefined type gives what the compiler's arithmetic gives on the C type that is stored alike, at
 * values where signs, overflow and the last digits matter. An op that MPI does not define on a type is refused, unless
 * the type is an integer, a character or a byte, on which ext allows all of C's.
 * test: rows=two,hosts */
#include "fixture.h"

#include <complex.h>
#include <float.h>

#if LDBL_MANT_DIG == 64
typedef __float128 quad;
typedef _Complex float __attribute__((mode(TC))) quad_complex;
#else
typedef long double quad;
typedef long double complex quad_complex;
#endif

enum op { MAX, MIN, SUM, PROD, LAND, LOR, LXOR, BAND, BOR, BXOR, MAXLOC, MINLOC, REPLACE, CSWAP, OPS };
enum { SINGLES = 6, COUNT = 150, WIDEST = 32, BYTES = COUNT * WIDEST };

static const char *const op_names[OPS] = {"max",  "min", "sum",  "prod",   "land",   "lor",     "lxor",
                                          "band", "bor", "bxor", "maxloc", "minloc", "replace", "compare_and_swap"};
static const MPI_Op handles[OPS] = {MPI_MAX,  MPI_MIN, MPI_SUM,  MPI_PROD,   MPI_LAND,   MPI_LOR,    MPI_LXOR,
                                    MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MAXLOC, MPI_MINLOC, MPI_REPLACE};

/* A C type: how to draw a value, to combine two (false if the op is not defined), and to compare them. */
struct form {
    int extent;
    void (*invent)(void *value, uint64_t *random);
    bool (*combine)(enum op op, void *target, const void *operand);
    bool (*equal)(const void *a, const void *b);
};

static __uint128_t draw_bits(uint64_t *random)
{
    __uint128_t bits = 0;
    for (int i = 0; i < 8; i++)
        bits = bits << 16 | (unsigned)draw(random, 1 << 16);
    return draw(random, 4) ? bits : 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements */
#define DRAW_REAL(type) ((type)(draw(random, 2001) - 1000) / 7)

#define FORM(name, type, invention, cases, equality)                                                                   \
    static void invent_##name(void *value, uint64_t *random)                                                           \
    {                                                                                                                  \
        *(type *)value = invention;                                                                                    \
    }                                                                                                                  \
    static bool combine_##name(enum op op, void *target, const void *operand)                                          \
    {                                                                                                                  \
        type *a = target;                                                                                              \
        const type b = *(const type *)operand;                                                                         \
        switch (op) {                                                                                                  \
            cases CASE(REPLACE, b) default : return false;                                                             \
        }                                                                                                              \
    }                                                                                                                  \
    static bool equal_##name(const void *first, const void *second)                                                    \
    {                                                                                                                  \
        const type a = *(const type *)first, b = *(const type *)second;                                                \
        return equality;                                                                                               \
    }                                                                                                                  \
    static const struct form name = {sizeof(type), invent_##name, combine_##name, equal_##name};

#define CASE(op, value)                                                                                                \
    case op:                                                                                                           \
        *a = value;                                                                                                    \
        return true;
#define ORDER CASE(MAX, *a < b ? b : *a) CASE(MIN, b < *a ? b : *a)
#define FIELD CASE(SUM, *a + b) CASE(PROD, *a *b)
#define TRUTH CASE(LAND, *a &&b) CASE(LOR, *a || b) CASE(LXOR, !*a != !b) CASE(CSWAP, b)
#define WRAPPING CASE(SUM, (__uint128_t)*a + (__uint128_t)b) CASE(PROD, (__uint128_t)*a *(__uint128_t)b)
#define BITS CASE(BAND, *a &b) CASE(BOR, *a | b) CASE(BXOR, *a ^ b)
#define LOCATION(op, beats) CASE(op, b.value beats a->value || (b.value == a->value && b.index < a->index) ? b : *a)

#define INTEGER(name, type) FORM(name, type, (type)draw_bits(random), ORDER WRAPPING TRUTH BITS, a == b)
#define LOGICAL(name, type) FORM(name, type, (type)draw(random, 2), TRUTH, a == b)
/* Open MPI takes those of other sizes than the default for integers too, and so has every release of ext. */
#define SIZED_LOGICAL(name, type) FORM(name, type, (type)draw(random, 2), ORDER WRAPPING TRUTH BITS, a == b)
#define REAL(name, type) FORM(name, type, DRAW_REAL(type), ORDER FIELD, a == b)
/* Few digits make the products exact, however they are rounded on the way. */
#define COMPLEX(name, type)                                                                                            \
    FORM(name, type, (type)(draw(random, 99) - 49) / 4 + (type)(draw(random, 99) - 49) * (type)I, FIELD, a == b)
#define PAIR(name, value_type, index_type)                                                                             \
    typedef struct {                                                                                                   \
        value_type value;                                                                                              \
        index_type index;                                                                                              \
    } name##_pair;                                                                                                     \
    FORM(name, name##_pair, ((name##_pair){draw(random, 5) - 2, draw(random, 9) - 4}),                                 \
         LOCATION(MAXLOC, >) LOCATION(MINLOC, <), a.value == b.value && a.index == b.index)
/* NOLINTEND(bugprone-macro-parentheses) */

// clang-format off
/* NOLINTBEGIN(bugprone-branch-clone): a compare-and-swap that hits is a replace */
INTEGER(plain_char, char) INTEGER(i8, int8_t) INTEGER(i16, int16_t) INTEGER(i32, int32_t) INTEGER(i64, int64_t)
INTEGER(u8, uint8_t) INTEGER(u16, uint16_t) INTEGER(u32, uint32_t) INTEGER(u64, uint64_t)
LOGICAL(boolean, uint8_t)
SIZED_LOGICAL(l8, int8_t) SIZED_LOGICAL(l16, int16_t) LOGICAL(l32, uint32_t) SIZED_LOGICAL(l64, int64_t)
REAL(r32, float) REAL(r64, double) REAL(r_long, long double) REAL(r128, quad)
COMPLEX(c32, float complex) COMPLEX(c64, double complex) COMPLEX(c_long, long double complex)
COMPLEX(c128, quad_complex)
PAIR(short_int, short, int) PAIR(two_ints, int, int) PAIR(long_int, long, int) PAIR(float_int, float, int)
PAIR(double_int, double, int) PAIR(long_double_int, long double, int) PAIR(two_floats, float, float)
PAIR(two_doubles, double, double)
FORM(wide_char, wchar_t, draw(random, 1000), , a == b)
#ifdef MPI_INTEGER16
INTEGER(i128, __int128_t)
#endif
#ifdef MPI_LOGICAL16
SIZED_LOGICAL(l128, __int128_t)
#endif
#if defined(MPI_REAL2) && defined(__FLT16_MAX__)
REAL(r16, _Float16)
#endif
/* NOLINTEND(bugprone-branch-clone) */

static const struct {
    MPI_Datatype type;
    const struct form *form;
} named[] = {
    {MPI_CHAR, &plain_char}, {MPI_SIGNED_CHAR, &i8}, {MPI_SHORT, &i16}, {MPI_INT, &i32}, {MPI_LONG, &i64},
    {MPI_LONG_LONG, &i64}, {MPI_INT8_T, &i8}, {MPI_INT16_T, &i16}, {MPI_INT32_T, &i32}, {MPI_INT64_T, &i64},
    {MPI_UNSIGNED_CHAR, &u8}, {MPI_UNSIGNED_SHORT, &u16}, {MPI_UNSIGNED, &u32}, {MPI_UNSIGNED_LONG, &u64},
    {MPI_UNSIGNED_LONG_LONG, &u64}, {MPI_UINT8_T, &u8}, {MPI_UINT16_T, &u16}, {MPI_UINT32_T, &u32},
    {MPI_UINT64_T, &u64}, {MPI_AINT, &i64}, {MPI_OFFSET, &i64}, {MPI_COUNT, &i64}, {MPI_BYTE, &u8},
    {MPI_WCHAR, &wide_char}, {MPI_C_BOOL, &boolean}, {MPI_CXX_BOOL, &boolean},
    {MPI_FLOAT, &r32}, {MPI_DOUBLE, &r64}, {MPI_LONG_DOUBLE, &r_long},
    {MPI_C_FLOAT_COMPLEX, &c32}, {MPI_C_DOUBLE_COMPLEX, &c64}, {MPI_C_LONG_DOUBLE_COMPLEX, &c_long},
    {MPI_CXX_FLOAT_COMPLEX, &c32}, {MPI_CXX_DOUBLE_COMPLEX, &c64}, {MPI_CXX_LONG_DOUBLE_COMPLEX, &c_long},
    {MPI_SHORT_INT, &short_int}, {MPI_2INT, &two_ints}, {MPI_LONG_INT, &long_int}, {MPI_FLOAT_INT, &float_int},
    {MPI_DOUBLE_INT, &double_int}, {MPI_LONG_DOUBLE_INT, &long_double_int},
    {MPI_CHARACTER, &u8}, {MPI_INTEGER, &i32}, {MPI_INTEGER1, &i8}, {MPI_INTEGER2, &i16}, {MPI_INTEGER4, &i32},
    {MPI_INTEGER8, &i64}, {MPI_LOGICAL, &l32}, {MPI_LOGICAL1, &l8}, {MPI_LOGICAL2, &l16}, {MPI_LOGICAL4, &l32},
    {MPI_LOGICAL8, &l64}, {MPI_REAL, &r32}, {MPI_REAL4, &r32}, {MPI_REAL8, &r64}, {MPI_DOUBLE_PRECISION, &r64},
    {MPI_COMPLEX, &c32}, {MPI_COMPLEX8, &c32}, {MPI_COMPLEX16, &c64}, {MPI_DOUBLE_COMPLEX, &c64},
    {MPI_2INTEGER, &two_ints}, {MPI_2REAL, &two_floats}, {MPI_2DOUBLE_PRECISION, &two_doubles},
#ifdef MPI_REAL16
    {MPI_REAL16, &r128}, {MPI_COMPLEX32, &c128},
#endif
#ifdef MPI_INTEGER16
    {MPI_INTEGER16, &i128},
#endif
#ifdef MPI_LOGICAL16
    {MPI_LOGICAL16, &l128},
#endif
#if defined(MPI_REAL2) && defined(__FLT16_MAX__)
    {MPI_REAL2, &r16},
#endif
};
// clang-format on

static _Alignas(WIDEST) char before[BYTES], operands[BYTES], expected[BYTES], fetched[BYTES], after[BYTES];

/* Open MPI's binding of the calls for many elements refuses what MPI does not define on Fortran's default integer. */
static bool binding_refuses(MPI_Datatype type, enum op op)
{
    return (type == MPI_INTEGER || type == MPI_INTEGER4) && op >= LAND && op <= LXOR;
}

/* Returns how many elements it has worked on. Every second compare_and_swap expects the value that it brings. */
static int issue(const struct window *w, MPI_Aint disp, MPI_Datatype type, MPI_Aint extent, enum op op)
{
    for (MPI_Aint i = 0, at = 0; i < SINGLES; i++, at += extent)
        if (op == CSWAP)
            MPI_Compare_and_swap(operands + at, (i % 2 ? operands : before) + at, fetched + at, type, w->right,
                                 disp + at, w->win);
        else
            MPI_Fetch_and_op(operands + at, fetched + at, type, w->right, disp + at, handles[op], w->win);
    if (op == CSWAP || binding_refuses(type, op))
        return SINGLES;
    const MPI_Aint at = SINGLES * extent;
    MPI_Get_accumulate(operands + at, COUNT - SINGLES, type, fetched + at, COUNT - SINGLES, type, w->right, disp + at,
                       COUNT - SINGLES, type, handles[op], w->win);
    return COUNT;
}

static void try_op(const struct window *w, MPI_Aint disp, MPI_Datatype type, const struct form *form, enum op op)
{
    static uint64_t random = 1;
    const int extent = form->extent, bytes = COUNT * extent;
    bool defined = true;
    int done = 0;

    for (int at = 0; at < bytes; at += extent) {
        form->invent(before + at, &random);
        form->invent(operands + at, &random);
        memcpy(expected + at, before + at, extent);
        if (op != CSWAP || at / extent % 2 == 0)
            defined &= form->combine(op, expected + at, operands + at);
    }
    MPI_Put(before, bytes, MPI_BYTE, w->right, disp, bytes, MPI_BYTE, w->win);
    MPI_Win_flush(w->right, w->win);
    if (defined)
        done = issue(w, disp, type, extent, op);
    else if (op == CSWAP)
        CHECK_FAILS(MPI_Compare_and_swap(operands, before, fetched, type, w->right, disp, w->win), MPI_ERR_TYPE);
    else
        CHECK_FAILS(MPI_Fetch_and_op(operands, fetched, type, w->right, disp, handles[op], w->win), MPI_ERR_OP);
    MPI_Win_flush(w->right, w->win);
    MPI_Get(after, bytes, MPI_BYTE, w->right, disp, bytes, MPI_BYTE, w->win);
    MPI_Win_flush(w->right, w->win);
    CHECK_EQ(errors_seen, 0);
    for (int at = 0; at < bytes; at += extent) {
        CHECK(form->equal(after + at, (at < done * extent ? expected : before) + at));
        CHECK(at >= done * extent || form->equal(fetched + at, before + at));
    }
}

static void try_type(const struct window *w, MPI_Aint disp, MPI_Datatype type, const struct form *form)
{
    static char description[2 * MPI_MAX_OBJECT_NAME];
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Aint lower, extent;
    int length;

    MPI_Type_get_name(type, name, &length);
    MPI_Type_get_extent(type, &lower, &extent);
    if (!extent) { /* Open MPI 6.0 has a handle even for a type that it lacks */
        printf("%s is not available\n", name);
        return;
    }
    in_case = description;
    for (enum op op = MAX; op < OPS; op++) {
        snprintf(description, sizeof description, "%s on %s", op_names[op], name);
        CHECK_EQ(extent, form->extent);
        try_op(w, disp, type, form, op);
    }
}

/* The kinds that SELECTED_INT_KIND and SELECTED_REAL_KIND give with gfortran, and the types that match a size. */
static void try_selected_types(const struct window *w, MPI_Aint disp)
{
    const struct form *integers[] = {&i8, &i16, &i32, &i64}, *reals[] = {&r32, &r64, &r_long, &r128};
    const struct form *complexes[] = {&c32, &c64, &c_long, &c128};
    const int ranges[] = {2, 4, 9, 18}, digits[] = {6, 15, 18};
    MPI_Datatype type;

    for (int i = 0; i < LENGTH(ranges); i++) {
        MPI_Type_create_f90_integer(ranges[i], &type);
        try_type(w, disp, type, integers[i]);
        MPI_Type_match_size(MPI_TYPECLASS_INTEGER, integers[i]->extent, &type);
        try_type(w, disp, type, integers[i]);
    }
    for (int i = 0; i < LENGTH(digits); i++) {
        MPI_Type_create_f90_real(digits[i], MPI_UNDEFINED, &type);
        try_type(w, disp, type, reals[i]);
        MPI_Type_create_f90_complex(digits[i], MPI_UNDEFINED, &type);
        try_type(w, disp, type, complexes[i]);

        const int sized = reals[i] == &r_long ? i + 1 : i; /* a size of 16 means REAL*16 */
        MPI_Type_match_size(MPI_TYPECLASS_REAL, reals[sized]->extent, &type);
        try_type(w, disp, type, reals[sized]);
        MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, complexes[sized]->extent, &type);
        try_type(w, disp, type, complexes[sized]);
    }
}

/* `offset` misaligns the elements at the target. */
static void try_window(enum flavor flavor, int offset)
{
    struct window w = make_window(flavor, BYTES + offset, "");

    record_errors(w.win);
    begin_epoch(&w, LOCK_ALL);
    if (w.rank == 0) {
        for (int i = 0; i < LENGTH(named); i++)
            try_type(&w, offset, named[i].type, named[i].form);
        try_selected_types(&w, offset);
    }
    end_epoch(&w, LOCK_ALL);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    try_window(ALLOCATED, 0);
    try_window(CREATED, 3);
    return finish();
}
