/* Each _c form moves its data and notifies, on every flavour, and no count is cut to 32 bits on the way.
 * test: rows=two,hosts */
#include "fixture.h"

#include <stdbool.h>

enum call { PUT, GET, ACCUMULATE, GET_ACCUMULATE, CALLS };
enum { N = 3 };

static int64_t data[N], got[N];

static int issue(const struct window *w, enum call call, MPI_Count own, MPI_Count there, MPI_Request *request)
{
    const MPI_Aint disp = at(w, w->right, 0);
    const int to = w->right;

    switch (call) {
    case PUT:
        return request ? MPIX_Rput_notify_c(data, own, WORD, to, disp, there, WORD, 0, w->win, request)
                       : MPIX_Put_notify_c(data, own, WORD, to, disp, there, WORD, 0, w->win);
    case GET:
        return request ? MPIX_Rget_notify_c(got, own, WORD, to, disp, there, WORD, 0, w->win, request)
                       : MPIX_Get_notify_c(got, own, WORD, to, disp, there, WORD, 0, w->win);
    case ACCUMULATE:
        return request ? MPIX_Raccumulate_notify_c(data, own, WORD, to, disp, there, WORD, MPI_SUM, 0, w->win, request)
                       : MPIX_Accumulate_notify_c(data, own, WORD, to, disp, there, WORD, MPI_SUM, 0, w->win);
    default:
        return request ? MPIX_Rget_accumulate_notify_c(data, own, WORD, got, own, WORD, to, disp, there, WORD, MPI_SUM,
                                                       0, w->win, request)
                       : MPIX_Get_accumulate_notify_c(data, own, WORD, got, own, WORD, to, disp, there, WORD, MPI_SUM,
                                                      0, w->win);
    }
}

/* Cut to 32 bits, each of these counts would be N, and the call would succeed. */
static void refused_counts(const struct window *w, enum call call, MPI_Request *request)
{
    const MPI_Count above = ((MPI_Count)1 << 32) + N, below = N - ((MPI_Count)1 << 32), huge = ((MPI_Count)1 << 62) + N;

    CHECK_FAILS(issue(w, call, below, N, request), MPI_ERR_COUNT);
    CHECK_FAILS(issue(w, call, N, below, request), MPI_ERR_COUNT);
    CHECK_FAILS(issue(w, call, huge, huge, request), MPI_ERR_COUNT);
    CHECK_FAILS(issue(w, call, call == GET ? N : above, call == GET ? above : N, request), MPI_ERR_TRUNCATE);
    CHECK(!request || *request == MPI_REQUEST_NULL);
}

static void run(const struct window *w, enum call call, bool with_request)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Count value;

    fill(data, N, w->rank, 1);
    memset(got, 0, sizeof got);
    fill(w->words, N, w->rank, 2);
    begin_epoch(w, LOCK_ALL);
    refused_counts(w, call, with_request ? &request : NULL);
    CHECK_EQ(issue(w, call, N, N, with_request ? &request : NULL), MPI_SUCCESS);
    CHECK_EQ(request != MPI_REQUEST_NULL, with_request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    end_epoch(w, LOCK_ALL);

    for (int i = 0; i < N; i++) {
        const int64_t old = stamp(w->rank, 2, i), operand = stamp(w->left, 1, i);
        CHECK_EQ(w->words[i], call == PUT ? operand : call == GET ? old : old + operand);
        CHECK_EQ(got[i], call == GET || call == GET_ACCUMULATE ? stamp(w->right, 2, i) : 0);
    }
    MPIX_Win_reset_notify_value(w->win, 0, &value);
    CHECK_EQ(value, 1);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(N), "osc_ext_num_notify=1");
        record_errors(w.win);
        for (enum call call = PUT; call < CALLS; call++) {
            run(&w, call, false);
            run(&w, call, true);
        }
        drop_window(&w);
    }
    return finish();
}
