/* The predefined datatypes and operations that programs use, and the model's own arithmetic on them. */
#include "element.h"

#include <string.h>

enum { INDEX_OFFSET = 4, SMALL = 100, EXACT = 1 << 20 };

const struct element elements[ELEMENTS] = {
    {"byte", MPI_BYTE, FAMILY_BYTE, 1, 1},           {"uint8", MPI_UINT8_T, FAMILY_UNSIGNED, 1, 1},
    {"uint16", MPI_UINT16_T, FAMILY_UNSIGNED, 2, 2}, {"unsigned", MPI_UNSIGNED, FAMILY_UNSIGNED, 4, 4},
    {"uint64", MPI_UINT64_T, FAMILY_UNSIGNED, 8, 8}, {"int8", MPI_INT8_T, FAMILY_SIGNED, 1, 1},
    {"short", MPI_SHORT, FAMILY_SIGNED, 2, 2},       {"int", MPI_INT, FAMILY_SIGNED, 4, 4},
    {"int64", MPI_INT64_T, FAMILY_SIGNED, 8, 8},     {"float", MPI_FLOAT, FAMILY_FLOAT, 4, 4},
    {"double", MPI_DOUBLE, FAMILY_FLOAT, 8, 8},      {"2int", MPI_2INT, FAMILY_PAIR, 8, 4},
    {"short_int", MPI_SHORT_INT, FAMILY_PAIR, 8, 2},
};

const char *const op_names[OPS] = {"sum", "prod", "min",    "max",    "band",    "bor",   "bxor", "land",
                                   "lor", "lxor", "minloc", "maxloc", "replace", "no_op", "cswap"};

MPI_Op op_handle(enum op op)
{
    const MPI_Op handles[OPS] = {MPI_SUM,    MPI_PROD,   MPI_MIN,     MPI_MAX,   MPI_BAND,
                                 MPI_BOR,    MPI_BXOR,   MPI_LAND,    MPI_LOR,   MPI_LXOR,
                                 MPI_MINLOC, MPI_MAXLOC, MPI_REPLACE, MPI_NO_OP, MPI_OP_NULL};
    return handles[op];
}

/* Elements are aligned wherever the model keeps them. */
static int64_t load_integer(const void *at, int width)
{
    switch (width) {
    case 1:
        return *(const int8_t *)at;
    case 2:
        return *(const int16_t *)at;
    case 4:
        return *(const int32_t *)at;
    default:
        return *(const int64_t *)at;
    }
}

static void store_integer(void *at, int width, uint64_t value)
{
    switch (width) {
    case 1:
        *(uint8_t *)at = (uint8_t)value;
        break;
    case 2:
        *(uint16_t *)at = (uint16_t)value;
        break;
    case 4:
        *(uint32_t *)at = (uint32_t)value;
        break;
    default:
        *(uint64_t *)at = value;
    }
}

static double load_number(const struct element *element, const void *at)
{
    if (element->family != FAMILY_FLOAT)
        return (double)load_integer(at, element->width);
    return element->width == 4 ? *(const float *)at : *(const double *)at;
}

static void store_number(const struct element *element, void *at, double value)
{
    if (element->family != FAMILY_FLOAT)
        store_integer(at, element->width, (uint64_t)(int64_t)value);
    else if (element->width == 4)
        *(float *)at = (float)value;
    else
        *(double *)at = value;
}

void element_fill(const struct element *element, struct random *random, uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        const uint64_t bits = random_bits(random);
        memcpy(bytes + at, &bits, size - at < sizeof bits ? size - at : sizeof bits);
    }
    if (element->family == FAMILY_BYTE || element->family == FAMILY_UNSIGNED)
        return;
    const int limit = element->family == FAMILY_PAIR ? 2 : SMALL; /* pairs should often tie */
    for (size_t at = 0; at + element->extent <= size; at += element->extent)
        store_number(element, bytes + at, bytes[at] % (2 * limit + 1) - limit);
}

/* Whole numbers so small that a few more SMALL ones can be added without rounding or overflow. */
static bool all_small(const struct element *element, const uint8_t *bytes, int count)
{
    const double limit = element->width == 2 ? 1 << 14 : EXACT;
    for (int i = 0; i < count; i++, bytes += element->extent) {
        const double value = load_number(element, bytes);
        if (!(value > -limit && value < limit) || value != (int)value)
            return false;
        if (value == 0 && load_integer(bytes, element->width) != 0)
            return false; /* the minimum of 0 and -0 depends on the order */
    }
    return true;
}

unsigned element_ops(const struct element *element, const uint8_t *bytes, int count)
{
    const unsigned copies = bit(OP_REPLACE) | bit(OP_NO_OP);
    const unsigned bitwise = copies | bit(OP_BAND) | bit(OP_BOR) | bit(OP_BXOR) | bit(OP_CSWAP);
    const unsigned extremes = bit(OP_MIN) | bit(OP_MAX);
    const unsigned integer = bitwise | extremes | bit(OP_LAND) | bit(OP_LOR) | bit(OP_LXOR);
    switch (element->family) {
    case FAMILY_BYTE:
        return bitwise;
    case FAMILY_UNSIGNED:
        return integer | bit(OP_SUM) | bit(OP_PROD);
    case FAMILY_SIGNED:
        return element->width > 1 && all_small(element, bytes, count) ? integer | bit(OP_SUM) : integer;
    case FAMILY_FLOAT:
        return all_small(element, bytes, count) ? copies | extremes | bit(OP_SUM) : copies;
    default:
        return copies | bit(OP_MINLOC) | bit(OP_MAXLOC);
    }
}

void element_copy(const struct element *element, uint8_t *to, const uint8_t *from, int count)
{
    const size_t size = (size_t)count * element->extent;
    if (element->family != FAMILY_PAIR) {
        memcpy(to, from, size);
        return;
    }
    for (size_t at = 0; at < size; at += element->extent) {
        memcpy(to + at, from + at, element->width);
        memcpy(to + at + INDEX_OFFSET, from + at + INDEX_OFFSET, sizeof(int));
    }
}

/* Both numbers are sign-extended, which keeps the order of unsigned ones too. */
static uint64_t reduce_integer(enum op op, bool is_signed, uint64_t a, uint64_t b)
{
    const bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    switch (op) {
    case OP_SUM:
        return a + b;
    case OP_PROD:
        return a * b;
    case OP_MIN:
        return less ? a : b;
    case OP_MAX:
        return less ? b : a;
    case OP_BAND:
        return a & b;
    case OP_BOR:
        return a | b;
    case OP_BXOR:
        return a ^ b;
    case OP_LAND:
        return a && b;
    case OP_LOR:
        return a || b;
    default:
        return !a != !b;
    }
}

static void reduce_one(const struct element *element, enum op op, uint8_t *target, const uint8_t *operand)
{
    const int width = element->width;
    if (element->family != FAMILY_FLOAT && element->family != FAMILY_PAIR) {
        store_integer(target, width,
                      reduce_integer(op, element->family == FAMILY_SIGNED, load_integer(target, width),
                                     load_integer(operand, width)));
        return;
    }
    const double a = load_number(element, target);
    const double b = load_number(element, operand);
    bool operand_wins = op == OP_MIN || op == OP_MINLOC ? b < a : b > a;
    if (element->family == FAMILY_PAIR && a == b)
        operand_wins = load_integer(operand + INDEX_OFFSET, 4) < load_integer(target + INDEX_OFFSET, 4);
    if (op == OP_SUM)
        store_number(element, target, a + b);
    else if (operand_wins)
        element_copy(element, target, operand, 1);
}

void element_reduce(const struct element *element, enum op op, uint8_t *target, const uint8_t *operand, int count)
{
    if (op == OP_REPLACE)
        element_copy(element, target, operand, count);
    else if (op != OP_NO_OP)
        for (size_t at = 0; at < (size_t)count * element->extent; at += element->extent)
            reduce_one(element, op, target + at, operand + at);
}
