/* A call that osc_ext_ops leaves out gives MPI_ERR_UNSUPPORTED_OPERATION, in its request and notified forms too, and
 * moves nothing. MPI_Win_set_info widens and narrows the set. */
#include "fixture.h"

enum call { PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP, CALLS };
enum form { PLAIN, REQUEST, NOTIFY, FORMS };

static int issue(const struct window *w, enum call call, enum form form, int64_t *got, MPI_Request *r)
{
    static const int64_t one = 1, zero = 0;
    MPI_Aint disp = at(w, w->right, 0);
    MPI_Win win = w->win;
    int to = w->right;

    switch (call) {
    case PUT:
        return form == PLAIN     ? MPI_Put(&one, 1, WORD, to, disp, 1, WORD, win)
               : form == REQUEST ? MPI_Rput(&one, 1, WORD, to, disp, 1, WORD, win, r)
                                 : MPIX_Put_notify(&one, 1, WORD, to, disp, 1, WORD, 0, win);
    case GET:
        return form == PLAIN     ? MPI_Get(got, 1, WORD, to, disp, 1, WORD, win)
               : form == REQUEST ? MPI_Rget(got, 1, WORD, to, disp, 1, WORD, win, r)
                                 : MPIX_Get_notify(got, 1, WORD, to, disp, 1, WORD, 0, win);
    case ACCUMULATE:
        return form == PLAIN     ? MPI_Accumulate(&one, 1, WORD, to, disp, 1, WORD, MPI_SUM, win)
               : form == REQUEST ? MPI_Raccumulate(&one, 1, WORD, to, disp, 1, WORD, MPI_SUM, win, r)
                                 : MPIX_Accumulate_notify(&one, 1, WORD, to, disp, 1, WORD, MPI_SUM, 0, win);
    case GET_ACCUMULATE:
        return form == PLAIN ? MPI_Get_accumulate(&one, 1, WORD, got, 1, WORD, to, disp, 1, WORD, MPI_SUM, win)
               : form == REQUEST
                   ? MPI_Rget_accumulate(&one, 1, WORD, got, 1, WORD, to, disp, 1, WORD, MPI_SUM, win, r)
                   : MPIX_Get_accumulate_notify(&one, 1, WORD, got, 1, WORD, to, disp, 1, WORD, MPI_SUM, 0, win);
    case FETCH_AND_OP:
        return MPI_Fetch_and_op(&one, got, WORD, to, disp, MPI_SUM, win);
    default:
        return MPI_Compare_and_swap(&one, &zero, got, WORD, to, disp, win);
    }
}

static void run(const struct window *w, enum call allowed, enum form form)
{
    MPI_Request request = MPI_REQUEST_NULL, unused;
    int64_t got = -1;

    w->words[0] = 0;
    begin_epoch(w, LOCK_ALL);
    for (enum call call = PUT; call < CALLS; call++)
        if (call != allowed)
            CHECK_FAILS(issue(w, call, form, &got, &unused), MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK_EQ(issue(w, allowed, form, &got, &request), MPI_SUCCESS);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    end_epoch(w, LOCK_ALL);
    CHECK_EQ(w->words[0], allowed != GET);
    CHECK_EQ(got, allowed == PUT || allowed == ACCUMULATE ? -1 : 0);
}

int main(int argc, char **argv)
{
    static const char *const hints[CALLS] = {
        "osc_ext_ops=put;osc_ext_num_notify=1", "osc_ext_ops=get",          "osc_ext_ops=accumulate",
        "osc_ext_ops=get_accumulate",           "osc_ext_ops=fetch_and_op", "osc_ext_ops=compare_and_swap",
    };

    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), hints[PUT]);
        record_errors(w.win);
        for (enum call allowed = PUT; allowed < CALLS; allowed++) {
            in_case = hints[allowed];
            if (allowed != PUT)
                set_hints(w.win, hints[allowed]);
            for (enum form form = PLAIN; form < FORMS; form++)
                run(&w, allowed, form);
        }
        CHECK_EQ(notified(w.win, 0), FETCH_AND_OP);
        drop_window(&w);
    }
    return finish();
}
