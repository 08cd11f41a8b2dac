/* compare_and_swap and fetch_and_op refuse the types and ops that MPI doesn't allow them, and change nothing. */
#include "fixture.h"

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static void user_op(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
    CHECK(!"a user's op is never called for a window");
}

static void run(const struct window *w, MPI_Datatype derived, MPI_Op user)
{
    MPI_Datatype not_comparable[] = {MPI_FLOAT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX, MPI_2INT, derived};
    const struct {
        MPI_Datatype type;
        MPI_Op op;
    } undefined[] = {{WORD, user},
                     {WORD, MPI_OP_NULL},
                     {WORD, MPI_MAXLOC},
                     {MPI_DOUBLE, MPI_BAND},
                     {MPI_C_DOUBLE_COMPLEX, MPI_MAX},
                     {MPI_2INT, MPI_SUM}};
    int64_t value[2] = {-1, -1}, zero[2] = {0}, got[2];
    MPI_Aint disp = at(w, w->right, 0);

    for (int i = 0; i < LENGTH(not_comparable); i++)
        CHECK_FAILS(MPI_Compare_and_swap(value, zero, got, not_comparable[i], w->right, disp, w->win), MPI_ERR_TYPE);
    CHECK_FAILS(MPI_Fetch_and_op(value, got, derived, w->right, disp, MPI_SUM, w->win), MPI_ERR_TYPE);
    for (int i = 0; i < LENGTH(undefined); i++)
        CHECK_FAILS(MPI_Fetch_and_op(value, got, undefined[i].type, w->right, disp, undefined[i].op, w->win),
                    MPI_ERR_OP);
}

/* After a fence the first operation opens the epoch, but not one that is refused: a lock may still follow. */
static void opens_no_epoch(const struct window *w)
{
    MPI_Aint disp = at(w, w->right, 0);
    double value = 1, got;

    MPI_Win_fence(0, w->win);
    MPI_Get(&got, 1, MPI_DOUBLE, w->right, disp, 1, MPI_DOUBLE, w->win);
    MPI_Win_fence(0, w->win);
    CHECK_FAILS(MPI_Fetch_and_op(&value, &got, MPI_DOUBLE, w->right, disp, MPI_BAND, w->win), MPI_ERR_OP);
    CHECK_EQ(MPI_Win_lock_all(0, w->win), MPI_SUCCESS);
    MPI_Win_unlock_all(w->win);
}

int main(int argc, char **argv)
{
    MPI_Datatype derived;
    MPI_Op user;

    start(&argc, &argv);
    MPI_Type_contiguous(2, MPI_INT, &derived);
    MPI_Type_commit(&derived);
    MPI_Op_create(user_op, 1, &user);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(2), "");
        record_errors(w.win);
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++) {
            begin_epoch(&w, kind);
            run(&w, derived, user);
            end_epoch(&w, kind);
            CHECK(w.words[0] == 0 && w.words[1] == 0);
        }
        opens_no_epoch(&w);
        check_usable(&w);
        drop_window(&w);
    }
    MPI_Op_free(&user);
    MPI_Type_free(&derived);
    return finish();
}
