/* Each of the eight notified operations, on every flavour and in every kind of epoch that allows it, adds exactly one
 * to its counter and no other, after its data has arrived or been read: empty, small, large or strided. The target
 * waits inside the epoch, so the notification must travel without a flush. */
#include "fixture.h"

enum { LARGE = 20000, COUNTERS = 3, USED = 1 };
enum call { PUT, GET, ACCUMULATE, GET_ACCUMULATE, CALLS };

struct shape {
    const char *name;
    int count, stride;
};

static int64_t data[LARGE], got[LARGE];

static void issue(const struct window *w, enum call call, int n, MPI_Datatype type, MPI_Request *request)
{
    MPI_Aint disp = at(w, w->right, 0);
    int to = w->right;

    if (call == PUT && !request)
        MPIX_Put_notify(data, n, WORD, to, disp, 1, type, USED, w->win);
    else if (call == PUT)
        MPIX_Rput_notify(data, n, WORD, to, disp, 1, type, USED, w->win, request);
    else if (call == GET && !request)
        MPIX_Get_notify(got, n, WORD, to, disp, 1, type, USED, w->win);
    else if (call == GET)
        MPIX_Rget_notify(got, n, WORD, to, disp, 1, type, USED, w->win, request);
    else if (call == ACCUMULATE && !request)
        MPIX_Accumulate_notify(data, n, WORD, to, disp, 1, type, MPI_SUM, USED, w->win);
    else if (call == ACCUMULATE)
        MPIX_Raccumulate_notify(data, n, WORD, to, disp, 1, type, MPI_SUM, USED, w->win, request);
    else if (!request)
        MPIX_Get_accumulate_notify(data, n, WORD, got, n, WORD, to, disp, 1, type, MPI_SUM, USED, w->win);
    else
        MPIX_Rget_accumulate_notify(data, n, WORD, got, n, WORD, to, disp, 1, type, MPI_SUM, USED, w->win, request);
}

static void run(const struct window *w, enum epoch kind, enum call call, struct shape s, bool with_request)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Datatype type;
    MPI_Count value;

    in_case = s.name;
    MPI_Type_vector(s.count, 1, s.stride, WORD, &type);
    MPI_Type_commit(&type);
    fill(data, s.count, w->rank, 1);
    memset(got, 0, WORDS(s.count));
    fill(w->words, s.count * s.stride, w->rank, 2);

    begin_epoch(w, kind);
    issue(w, call, s.count, type, with_request ? &request : NULL);
    MPIX_Win_wait_notify(w->win, USED, 1);
    for (long i = s.count - 1; i >= 0; i--) {
        int64_t old = stamp(w->rank, 2, i * s.stride), operand = stamp(w->left, 1, i);
        CHECK(w->words[i * s.stride] == (call == PUT ? operand : call == GET ? old : old + operand));
        w->words[i * s.stride] = 0; /* a get that was notified too early would bring this back */
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!with_request)
        end_epoch(w, kind);
    for (long i = 0; i < s.count && (call == GET || call == GET_ACCUMULATE); i++)
        CHECK(got[i] == stamp(w->right, 2, i * s.stride));
    if (with_request)
        end_epoch(w, kind);

    for (int idx = 0; idx < COUNTERS; idx++) {
        MPIX_Win_reset_notify_value(w->win, idx, &value);
        CHECK_EQ(value, idx == USED);
    }
    MPI_Type_free(&type);
}

int main(int argc, char **argv)
{
    static const struct shape shapes[] = {
        {"empty", 0, 1}, {"small", 1, 1}, {"large", LARGE, 1}, {"strided", LARGE / 8, 2}};

    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(LARGE), "osc_ext_num_notify=3");
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
            for (enum call call = PUT; call < CALLS; call++)
                for (int i = 0; i < LENGTH(shapes); i++)
                    run(&w, kind, call, shapes[i], kind >= LOCK_ALL && (kind + call + i) % 2);
        drop_window(&w);
    }
    return finish();
}
