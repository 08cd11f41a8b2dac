/* Arithmetic on packed elements. Sums are ours: they are the hot case, and Open MPI's vector code saturates narrow
 * integers instead of wrapping. The other ops are Open MPI's. */
#include "data/reduce.h"

#include "base/util.h"

#include <string.h>

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

ext_element ext_elements[256];
static ompi_op_t *ops[EXT_OP_CODES];

static void describe(ompi_datatype_t *type)
{
    ext_element *element = &ext_elements[type->id];
    const int column = ompi_op_ddt_map[type->id];

    *element = (ext_element){.type = type,
                             .ops = 1U << EXT_REPLACE | 1U << EXT_NO_OP,
                             .size = (uint8_t)type->super.size,
                             .extent = (uint8_t)(type->super.ub - type->super.lb),
                             .index_at = (uint8_t)(type->super.true_ub - (ptrdiff_t)sizeof(int))};
    for (unsigned op = EXT_MAX; column >= 0 && op <= EXT_MINLOC; op++)
        if (ops[op]->o_func.intrinsic.fns[column])
            element->ops |= 1U << op;
    element->type = ext_type_for_arithmetic(type);
    if (element->size == 1 || element->ops & (1U << EXT_BAND | 1U << EXT_LAND))
        element->ops |= 1U << EXT_CSWAP;
    if (element->ops & 1U << EXT_BAND && element->size <= 8)
        element->number = EXT_INTEGER;
    else if (element->ops & 1U << EXT_MAX && (element->size == sizeof(float) || element->size == sizeof(double)))
        element->number = EXT_REAL;
}

void ext_elements_start(void)
{
    for (int op = EXT_MAX; op <= EXT_NO_OP; op++)
        ops[op] = PMPI_Op_f2c(op);
    for (int i = 0; i < opal_pointer_array_get_size(&ompi_datatype_f_to_c_table); i++) {
        ompi_datatype_t *type = opal_pointer_array_get_item(&ompi_datatype_f_to_c_table, i);
        if (type && ompi_datatype_is_predefined(type) && type->super.size && type->id >= 0 &&
            type->super.ub <= EXT_LARGEST_ELEMENT && !ext_elements[type->id].ops)
            describe(type);
    }
}

/* Unrolled by hand, as the compiler won't: with one vector a turn, a core whose sibling is busy lags behind its cache.
 */
#define DEFINE_SUM(name, type)                                                                                         \
    VECTORISED static void name(char *target, const char *operand, size_t bytes)                                       \
    {                                                                                                                  \
        typedef type vector __attribute__((vector_size(32), aligned(1), may_alias));                                   \
        typedef type scalar __attribute__((aligned(1), may_alias));                                                    \
        vector *to = (vector *)target;                                                                                 \
        const vector *from = (const vector *)operand;                                                                  \
        for (size_t turns = bytes / (4 * sizeof(vector)); turns; turns--, to += 4, from += 4) {                        \
            to[0] += from[0];                                                                                          \
            to[1] += from[1];                                                                                          \
            to[2] += from[2];                                                                                          \
            to[3] += from[3];                                                                                          \
        }                                                                                                              \
        for (size_t left = bytes / sizeof(vector) % 4; left; left--)                                                   \
            *to++ += *from++;                                                                                          \
        for (size_t at = bytes - bytes % sizeof(vector); at < bytes; at += sizeof(scalar))                             \
            *(scalar *)(target + at) += *(const scalar *)(operand + at);                                               \
    }

DEFINE_SUM(sum_8, uint8_t)
DEFINE_SUM(sum_16, uint16_t)
DEFINE_SUM(sum_32, uint32_t)
DEFINE_SUM(sum_64, uint64_t)
DEFINE_SUM(sum_float, float)
DEFINE_SUM(sum_double, double)

static void sum(const ext_element *element, char *target, const char *operand, size_t bytes)
{
    if (element->number == EXT_REAL)
        (element->size == sizeof(double) ? sum_double : sum_float)(target, operand, bytes);
    else if (element->size >= 4)
        (element->size == 8 ? sum_64 : sum_32)(target, operand, bytes);
    else
        (element->size == 2 ? sum_16 : sum_8)(target, operand, bytes);
}

/* Copies between packed elements and an array of them as C lays it out. */
static void convert(const ext_element *element, char *array, char *packed, size_t count, bool to_array)
{
    const bool padded = element->size != element->extent;
    const size_t value = padded ? element->size - sizeof(int) : element->size;
    for (size_t i = 0; i < count; i++, array += element->extent, packed += element->size) {
        memcpy(to_array ? array : packed, to_array ? packed : array, value);
        if (padded && to_array)
            memcpy(array + element->index_at, packed + value, sizeof(int));
        else if (padded)
            memcpy(packed + value, array + element->index_at, sizeof(int));
    }
}

static void reduce_by_copy(unsigned op, const ext_element *element, char *target, const char *operand, size_t bytes)
{
    enum { BATCH = 64 };
    _Alignas(max_align_t) char left[BATCH * EXT_LARGEST_ELEMENT], right[BATCH * EXT_LARGEST_ELEMENT];
    for (size_t done = 0; done < bytes; done += (size_t)BATCH * element->size) {
        const size_t count = ext_min((bytes - done) / element->size, BATCH);
        convert(element, left, target + done, count, true);
        convert(element, right, (char *)operand + done, count, true);
        ompi_op_reduce(ops[op], right, left, count, element->type);
        convert(element, left, target + done, count, false);
    }
}

void ext_reduce(unsigned op, const ext_element *element, void *target, const void *operand, size_t bytes)
{
    if (op == EXT_SUM && element->number != EXT_OTHER) {
        sum(element, target, operand, bytes);
    } else if (op == EXT_REPLACE) {
        memmove(target, operand, bytes);
    } else if (op == EXT_CSWAP) {
        if (memcmp(target, (const char *)operand + bytes, bytes) == 0)
            memcpy(target, operand, bytes);
    } else if (op != EXT_NO_OP) {
        const uintptr_t misaligned = ((uintptr_t)target | (uintptr_t)operand) & (element->type->super.align - 1);
        if (misaligned || element->size != element->extent)
            reduce_by_copy(op, element, target, operand, bytes);
        else
            ompi_op_reduce(ops[op], (void *)operand, target, bytes / element->size, element->type);
    }
}
