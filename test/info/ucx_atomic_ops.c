/* Each op on words of 4 and 8 bytes fetches the old value and leaves the right one when UCX's atomics carry it out.
 * test: rows=ucx */
#include "pvars.h"

enum { OLD = 0x5c, OPERAND = 0x36 };

union word {
    int32_t narrow;
    int64_t wide;
};

static int64_t fetch_word(const struct window *w, MPI_Datatype type, MPI_Op op, int32_t operand)
{
    const union word given = type == MPI_INT32_T ? (union word){.narrow = operand} : (union word){.wide = operand};
    union word old;

    MPI_Fetch_and_op(&given, &old, type, w->right, 0, op, w->win);
    MPI_Win_flush(w->right, w->win);
    return type == MPI_INT32_T ? old.narrow : old.wide;
}

static void check_ops(const struct window *w, MPI_Datatype type)
{
    const struct {
        const char *name;
        MPI_Op op;
        int64_t leaves;
    } cases[] = {
        {"band", MPI_BAND, OLD & OPERAND},
        {"bor", MPI_BOR, OLD | OPERAND},
        {"bxor", MPI_BXOR, OLD ^ OPERAND},
        {"sum", MPI_SUM, OLD + OPERAND},
        {"prod", MPI_PROD, (int64_t)OLD * OPERAND},
        {"min", MPI_MIN, OPERAND},
        {"max", MPI_MAX, OLD},
        {"land", MPI_LAND, 1},
        {"lor", MPI_LOR, 1},
        {"lxor", MPI_LXOR, 0},
        {"replace", MPI_REPLACE, OPERAND},
    };

    for (int i = 0; i < LENGTH(cases); i++) {
        const long long before = count_of(OPS_UCX_ATOMIC);
        in_case = cases[i].name;
        fetch_word(w, type, MPI_REPLACE, OLD);
        CHECK_EQ(fetch_word(w, type, cases[i].op, OPERAND), OLD);
        CHECK_EQ(fetch_word(w, type, MPI_NO_OP, 0), cases[i].leaves);
        CHECK_EQ(count_of(OPS_UCX_ATOMIC) - before, 3);
    }
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    struct window w = make_window(ALLOCATED, WORDS(1), "acc_single_intrinsic=true");
    begin_epoch(&w, LOCK_ALL);
    check_ops(&w, MPI_INT32_T);
    check_ops(&w, MPI_INT64_T);
    end_epoch(&w, LOCK_ALL);
    drop_window(&w);
    return finish_counting();
}
