/* MPI_MAXLOC, MPI_MINLOC and MPI_REPLACE work on all nine pair types, singly, in arrays and in a strided vector,
 * and return the old pairs. Ties go to the lower index. */
#include "fixture.h"

enum { PAIRS = 12, VECTOR = 6, WIDEST = 32 };

/* Pair 0 goes by fetch_and_op, those up to VECTOR in an array, and of the rest every second one. */
static void issue(const struct window *w, MPI_Datatype type, MPI_Aint extent, MPI_Op op, char *from, char *to)
{
    MPI_Aint disp = w->first[w->right], rest = VECTOR * extent;
    MPI_Datatype vector;

    MPI_Type_vector((PAIRS - VECTOR) / 2, 1, 2, type, &vector);
    MPI_Type_commit(&vector);
    MPI_Fetch_and_op(from, to, type, w->right, disp, op, w->win);
    MPI_Get_accumulate(from + extent, VECTOR - 1, type, to + extent, VECTOR - 1, type, w->right, disp + extent,
                       VECTOR - 1, type, op, w->win);
    MPI_Get_accumulate(from + rest, 1, vector, to + rest, 1, vector, w->right, disp + rest, 1, vector, op, w->win);
    MPI_Type_free(&vector);
}

/* The old pair is always (1, 5); operands have values 0 to 2 and indices on both sides of 5. */
static int operand_value(int i)
{
    return (i + 2) % 3;
}

static int operand_index(int i)
{
    return i % 2 ? 3 : 7;
}

static bool is_touched(int i)
{
    return i < VECTOR || i % 2 == 0;
}

static bool operand_wins(MPI_Op op, int i)
{
    if (!is_touched(i) || op == MPI_REPLACE)
        return is_touched(i);
    if (operand_value(i) == 1)
        return operand_index(i) < 5;
    return (op == MPI_MAXLOC) == (operand_value(i) > 1);
}

#define RUN(type, value_type, index_type)                                                                              \
    do {                                                                                                               \
        struct {                                                                                                       \
            value_type value;                                                                                          \
            index_type index;                                                                                          \
        } *memory = (void *)w->bytes, from[PAIRS], to[PAIRS] = {0};                                                    \
        in_case = #type;                                                                                               \
        for (int i = 0; i < PAIRS; i++) {                                                                              \
            memory[i].value = 1;                                                                                       \
            memory[i].index = 5;                                                                                       \
            from[i].value = (value_type)operand_value(i);                                                              \
            from[i].index = (index_type)operand_index(i);                                                              \
        }                                                                                                              \
        begin_epoch(w, kind);                                                                                          \
        issue(w, type, sizeof(*memory), op, (char *)from, (char *)to);                                                 \
        end_epoch(w, kind);                                                                                            \
        for (int i = 0; i < PAIRS; i++)                                                                                \
            verify(op, i, memory[i].value, memory[i].index, to[i].value, to[i].index);                                 \
    } while (0)

static void verify(MPI_Op op, int i, long double value, long double index, long double old_value, long double old_index)
{
    CHECK_EQ(value, operand_wins(op, i) ? operand_value(i) : 1);
    CHECK_EQ(index, operand_wins(op, i) ? operand_index(i) : 5);
    CHECK_EQ(old_value, is_touched(i) ? 1 : 0);
    CHECK_EQ(old_index, is_touched(i) ? 5 : 0);
}

static void run(const struct window *w, MPI_Op op, enum epoch kind)
{
    RUN(MPI_2INT, int, int);
    RUN(MPI_FLOAT_INT, float, int);
    RUN(MPI_2INTEGER, MPI_Fint, MPI_Fint);
    RUN(MPI_2REAL, float, float);
    RUN(MPI_2DOUBLE_PRECISION, double, double);
    RUN(MPI_DOUBLE_INT, double, int);
    RUN(MPI_LONG_INT, long, int);
    RUN(MPI_SHORT_INT, short, int);
    RUN(MPI_LONG_DOUBLE_INT, long double, int);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, (MPI_Aint)PAIRS * WIDEST, "");
        run(&w, MPI_MAXLOC, FENCE);
        run(&w, MPI_MINLOC, LOCK_ALL);
        run(&w, MPI_REPLACE, PSCW);
        drop_window(&w);
    }
    return finish();
}
