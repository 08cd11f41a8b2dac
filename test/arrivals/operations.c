/* Each of the eight notified operations and MPIX_Win_flush_notify leaves one arrival, which describes it and comes
 * with its data and its count: on every flavour, in every kind of epoch, under hardware atomics and in the separate
 * model. Plain operations leave none.
 * test: not-rows=two,eager */
#include "arrivals.h"

enum { LARGE = 9000, OFFSET = 3 };
enum call { PUT, GET, ACCUMULATE, GET_ACCUMULATE, CALLS };

static const struct shape {
    const char *name;
    int count, stride;
} shapes[] = {{"empty", 0, 1}, {"small", 2, 1}, {"large", LARGE, 1}, {"strided", 100, 2}};

static int64_t data[LARGE], got[LARGE];

static void issue(const struct window *w, enum call call, int n, MPI_Datatype type, int idx, MPI_Request *request)
{
    const MPI_Aint disp = at(w, w->right, OFFSET);
    const int to = w->right, many = type == WORD ? n : 1;

    if (call == PUT && !request)
        MPIX_Put_notify(data, n, WORD, to, disp, many, type, idx, w->win);
    else if (call == PUT)
        MPIX_Rput_notify(data, n, WORD, to, disp, many, type, idx, w->win, request);
    else if (call == GET && !request)
        MPIX_Get_notify(got, n, WORD, to, disp, many, type, idx, w->win);
    else if (call == GET)
        MPIX_Rget_notify(got, n, WORD, to, disp, many, type, idx, w->win, request);
    else if (call == ACCUMULATE && !request)
        MPIX_Accumulate_notify(data, n, WORD, to, disp, many, type, MPI_SUM, idx, w->win);
    else if (call == ACCUMULATE)
        MPIX_Raccumulate_notify(data, n, WORD, to, disp, many, type, MPI_SUM, idx, w->win, request);
    else if (!request)
        MPIX_Get_accumulate_notify(data, n, WORD, got, n, WORD, to, disp, many, type, MPI_SUM, idx, w->win);
    else
        MPIX_Rget_accumulate_notify(data, n, WORD, got, n, WORD, to, disp, many, type, MPI_SUM, idx, w->win, request);
}

static void check_counters_and_reset(const struct window *w, int raised)
{
    for (int idx = 0; idx < COUNTERS; idx++) {
        MPI_Count value;
        MPIX_Win_reset_notify_value(w->win, idx, &value);
        CHECK_EQ(value, idx == raised);
    }
}

/* Whichever of the counter and the arrival is seen first, the other is there too. */
static void run(const struct window *w, enum epoch kind, enum call call, struct shape s, int turn)
{
    const int idx = turn % COUNTERS;
    const bool counter_first = turn % 3 == 0, with_request = kind >= LOCK_ALL && (turn + call + kind) % 2;
    int64_t *words = w->words + OFFSET;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Datatype type = WORD;

    in_case = s.name;
    if (s.stride > 1) {
        MPI_Type_vector(s.count, 1, s.stride, WORD, &type);
        MPI_Type_commit(&type);
    }
    fill(data, s.count, w->rank, turn);
    fill(words, s.count * s.stride, w->rank, 0);

    begin_epoch(w, kind);
    issue(w, call, s.count, type, idx, with_request ? &request : NULL);
    if (counter_first)
        MPIX_Win_wait_notify(w->win, idx, 1);
    CHECK_ARRIVAL(counter_first ? present_arrival(w->win) : next_arrival(w->win), w->left, idx, at(w, w->rank, OFFSET),
                  WORDS(s.count));
    for (long i = s.count - 1; i >= 0; i--) {
        const int64_t old = stamp(w->rank, 0, i * s.stride), operand = stamp(w->left, turn, i);
        CHECK(words[i * s.stride] == (call == PUT ? operand : call == GET ? old : old + operand));
    }
    check_counters_and_reset(w, idx);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(has_no_arrival(w->win));
    end_epoch(w, kind);
    for (long i = 0; i < s.count && (call == GET || call == GET_ACCUMULATE); i++)
        CHECK(got[i] == stamp(w->right, 0, i * s.stride));
    if (type != WORD)
        MPI_Type_free(&type);
}

static void announce_plain_operations(const struct window *w)
{
    in_case = "flush_notify";
    fill(data, LARGE, w->rank, 1);
    begin_epoch(w, LOCK_ALL);
    put_words(w, data, 1, w->right, 0);
    put_words(w, data + 1, LARGE - 1, w->right, 1);
    send_number(w->win, MPI_PROC_NULL, 1, 0);
    MPIX_Win_flush_notify(w->right, 2, w->win);
    CHECK_ARRIVAL(next_arrival(w->win), w->left, 2, 0, 0);
    CHECK_FILLED(w->words, LARGE, w->left, 1);
    end_epoch(w, LOCK_ALL);
    CHECK(has_no_arrival(w->win));
    check_counters_and_reset(w, 2);
}

static void try_window(enum flavor flavor, const char *hints, enum epoch first, enum epoch last)
{
    struct window w = make_window(flavor, WORDS(OFFSET + LARGE), hints);
    int turn = 0;

    for (enum epoch kind = first; kind <= last; kind++)
        for (enum call call = PUT; call < CALLS; call++)
            for (int i = 0; i < LENGTH(shapes); i++)
                run(&w, kind, call, shapes[i], ++turn);
    announce_plain_operations(&w);
    drop_window(&w);
}

/* The displacement is in the target's units, and the size in bytes. */
static void keep_units(void)
{
    MPI_Info info = info_from(WITH_ARRIVALS);
    const short values[3] = {1, 2, 3};
    int64_t *words;
    MPI_Win win;

    MPI_Win_allocate(WORDS(8), sizeof *words, info, MPI_COMM_WORLD, &words, &win);
    MPI_Win_lock_all(0, win);
    for (int disp = 4; disp < 7; disp++) {
        MPIX_Put_notify(values, 3, MPI_SHORT, right, disp, 3, MPI_SHORT, 1, win);
        CHECK_ARRIVAL(next_arrival(win), left, 1, disp, sizeof values);
        CHECK(memcmp(&words[disp], values, sizeof values) == 0);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        try_window(flavor, WITH_ARRIVALS, FENCE, EXCLUSIVE);
    try_window(ALLOCATED, WITH_ARRIVALS ";which_accumulate_ops=sum", LOCK_ALL, LOCK_ALL);
    try_window(ALLOCATED, WITH_ARRIVALS ";osc_ext_memory_model=separate", LOCK_ALL, LOCK_ALL);
    try_window(SHARED, WITH_ARRIVALS ";osc_ext_memory_model=separate", FENCE, FENCE);
    keep_units();
    return finish();
}
