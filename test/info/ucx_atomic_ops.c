/* Each op on words of 4 and 8 bytes fetches the old value and leaves the right one when UCX's atomics carry it out.
 * test: paths rows=ucx */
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

/* An aligned word takes the same path, and so keeps order and atomicity, whatever displacement and type name it. */
static void check_shifted_type(const struct window *w)
{
    const int64_t operand = OPERAND;
    MPI_Datatype shifted, odd;

    MPI_Type_create_hindexed_block(1, 1, (MPI_Aint[]){4}, WORD, &shifted);
    MPI_Type_create_resized(shifted, 0, 13, &odd);
    MPI_Type_commit(&odd);
    in_case = "shifted type";
    const long long before = count_of(OPS_UCX_ATOMIC);
    MPI_Accumulate(&operand, 1, WORD, w->right, WORDS(1) - 4, 1, odd, MPI_REPLACE, w->win);
    CHECK_EQ(fetch_op(w, MPI_NO_OP, 0, w->right, 1), OPERAND);
    CHECK_EQ(count_of(OPS_UCX_ATOMIC) - before, 2);
    MPI_Type_free(&odd);
    MPI_Type_free(&shifted);
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    struct window w = make_window(ALLOCATED, WORDS(2), "acc_single_intrinsic=true");
    begin_epoch(&w, LOCK_ALL);
    check_ops(&w, MPI_INT32_T);
    check_ops(&w, MPI_INT64_T);
    end_epoch(&w, LOCK_ALL);
    set_hints(w.win, "acc_single_intrinsic=false;which_accumulate_ops=replace,no_op");
    begin_epoch(&w, LOCK_ALL);
    check_shifted_type(&w);
    end_epoch(&w, LOCK_ALL);
    drop_window(&w);
    return finish_counting();
}
