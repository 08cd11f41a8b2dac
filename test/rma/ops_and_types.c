/* Every predefined op on every predefined type that it is defined for gives the standard's result through accumulate,
 * get_accumulate and fetch_and_op; compare_and_swap works on every type that it takes. */
#include "predefined.h"

/* Of a cell's elements the first SINGLES go one by one, the next BULK by get_accumulate and the next by accumulate,
 * enough to fill vector registers and leave a tail. The last one stays. */
enum { SINGLES = 4, BULK = 67, FETCHED = SINGLES + BULK, ELEMENTS = FETCHED + BULK + 1, CELL = ELEMENTS * WIDEST };
enum op { MAX, MIN, SUM, PROD, LAND, LOR, LXOR, BAND, BOR, BXOR, REPLACE, NO_OP, CSWAP, OPS };

static const struct {
    const char *name;
    MPI_Op op;
    int groups;
} ops[OPS] = {
    {"max", MPI_MAX, INTEGER | FLOATING},
    {"min", MPI_MIN, INTEGER | FLOATING},
    {"sum", MPI_SUM, INTEGER | FLOATING | COMPLEX},
    {"prod", MPI_PROD, INTEGER | FLOATING | COMPLEX},
    {"land", MPI_LAND, C_INTEGER | LOGICAL},
    {"lor", MPI_LOR, C_INTEGER | LOGICAL},
    {"lxor", MPI_LXOR, C_INTEGER | LOGICAL},
    {"band", MPI_BAND, INTEGER | BYTE},
    {"bor", MPI_BOR, INTEGER | BYTE},
    {"bxor", MPI_BXOR, INTEGER | BYTE},
    {"replace", MPI_REPLACE, ANY_GROUP},
    {"no_op", MPI_NO_OP, ANY_GROUP},
    {"compare_and_swap", MPI_OP_NULL, INTEGER | LOGICAL | BYTE},
};

/* Small, so that nothing overflows. For max and min an unsigned type gets values with the top bit set as well. */
static number sample(const struct predefined *t, enum op op, int i, bool is_operand)
{
    int value = is_operand ? (i * 3 + i / 2) % 7 : (i * 5 + 2) % 9;
    number converted;

    if (t->group == LOGICAL)
        return (is_operand ? i / 2 : i) % 2;
    if (!t->is_unsigned || op <= MIN)
        value -= 3;
    store(t, &converted, 0, value + (t->group & (FLOATING | COMPLEX) ? 0.5 + (i % 3 - is_operand) * I : 0));
    return load(t, &converted, 0);
}

static number apply(enum op op, number old, number operand, int i)
{
    long double a = creall(old), b = creall(operand);

    switch (op) {
    case MAX:
        return a > b ? a : b;
    case MIN:
        return a < b ? a : b;
    case SUM:
        return old + operand;
    case PROD:
        return old * operand;
    case LAND:
        return a != 0 && b != 0;
    case LOR:
        return a != 0 || b != 0;
    case LXOR:
        return (a != 0) != (b != 0);
    case BAND:
        return (int)a & (int)b;
    case BOR:
        return (int)a | (int)b;
    case BXOR:
        return (int)a ^ (int)b;
    case REPLACE:
        return operand;
    case CSWAP:
        return i < SINGLES && i % 2 ? operand : old;
    default:
        return old;
    }
}

static void issue(const struct window *w, const struct predefined *t, enum op op, MPI_Aint disp, char *from,
                  char *compare, char *to)
{
    MPI_Aint offset = 0;

    for (int i = 0; i < SINGLES; i++, offset += t->size)
        if (op == CSWAP)
            MPI_Compare_and_swap(from + offset, compare + offset, to + offset, t->type, w->right, disp + offset,
                                 w->win);
        else
            MPI_Fetch_and_op(from + offset, to + offset, t->type, w->right, disp + offset, ops[op].op, w->win);
    if (op == CSWAP)
        return;
    MPI_Get_accumulate(from + offset, BULK, t->type, to + offset, BULK, t->type, w->right, disp + offset, BULK, t->type,
                       ops[op].op, w->win);
    offset += (MPI_Aint)BULK * t->size;
    if (op != NO_OP)
        MPI_Accumulate(from + offset, BULK, t->type, w->right, disp + offset, BULK, t->type, ops[op].op, w->win);
}

static void verify(const struct predefined *t, enum op op, const void *memory, const void *fetched)
{
    static char description[100];

    snprintf(description, sizeof(description), "%s on %s", ops[op].name, t->name);
    in_case = description;
    for (int i = 0; i < ELEMENTS; i++) {
        number old = sample(t, op, i, false), want = i < ELEMENTS - 1 ? apply(op, old, sample(t, op, i, true), i) : old;
        CHECK_EQ(creall(load(t, memory, i)), creall(want));
        CHECK_EQ(cimagl(load(t, memory, i)), cimagl(want));
        CHECK(load(t, fetched, i) == (i < (op == CSWAP ? SINGLES : FETCHED) ? old : 0));
    }
}

static void run(const struct window *w, enum op op, enum epoch kind)
{
    static number operands[LENGTH(predefined)][ELEMENTS], compare[LENGTH(predefined)][SINGLES];
    static number fetched[LENGTH(predefined)][ELEMENTS];

    memset(fetched, 0, sizeof(fetched));
    for (long n = 0; n < LENGTH(predefined); n++) {
        const struct predefined *t = &predefined[n];
        for (int i = 0; i < ELEMENTS && t->group & ops[op].groups; i++) {
            number old = sample(t, op, i, false);
            store(t, w->bytes + n * CELL, i, old);
            store(t, operands[n], i, sample(t, op, i, true));
            if (i < SINGLES)
                store(t, compare[n], i, i % 2 ? old : old == 0);
        }
    }
    begin_epoch(w, kind);
    for (long n = 0; n < LENGTH(predefined); n++)
        if (predefined[n].group & ops[op].groups)
            issue(w, &predefined[n], op, w->first[w->right] + n * CELL, (char *)operands[n], (char *)compare[n],
                  (char *)fetched[n]);
    end_epoch(w, kind);
    for (long n = 0; n < LENGTH(predefined); n++)
        if (predefined[n].group & ops[op].groups)
            verify(&predefined[n], op, w->bytes + n * CELL, fetched[n]);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    measure_predefined();
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, (MPI_Aint)LENGTH(predefined) * CELL, "");
        for (enum op op = MAX; op < OPS; op++)
            run(&w, op, (op + flavor) % EPOCHS);
        drop_window(&w);
    }
    return finish();
}
