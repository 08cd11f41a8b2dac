/* Put, get, accumulate and get_accumulate between every pair of derived layouts move the right ints and no others. */
#include "layouts.h"

enum { MOST = 20, PAIRS = MOST * MOST };
enum call { PUT, GET, ACCUMULATE, REPLACE, GET_ACCUMULATE, READ, CALLS };

static struct layout layout[MOST];
static int layouts;
static int source[SPAN], result[PAIRS][SPAN];

/* Each pair of layouts has a span of its own in the window and in `result`. */
struct sides {
    const struct layout *origin, *target, *result;
};

static struct sides sides_of(int pair)
{
    int o = pair / layouts, t = pair % layouts;
    return (struct sides){&layout[o], &layout[t], &layout[(o + t) % layouts]};
}

static int initial(int owner, int i)
{
    return -(owner * SPAN + i + 1);
}

static int operand(int owner, int i)
{
    return (owner * SPAN + i + 1) * 10000;
}

static void issue(const struct window *w, enum call call, int pair)
{
    struct sides s = sides_of(pair);
    MPI_Aint disp = w->first[w->right] + (MPI_Aint)(pair * SPAN + MIDDLE) * INT;
    int *from = &source[MIDDLE], *to = &result[pair][MIDDLE];

    if (call == PUT)
        MPI_Put(from, s.origin->count, s.origin->type, w->right, disp, s.target->count, s.target->type, w->win);
    else if (call == GET)
        MPI_Get(to, s.result->count, s.result->type, w->right, disp, s.target->count, s.target->type, w->win);
    else if (call == ACCUMULATE || call == REPLACE)
        MPI_Accumulate(from, s.origin->count, s.origin->type, w->right, disp, s.target->count, s.target->type,
                       call == REPLACE ? MPI_REPLACE : MPI_SUM, w->win);
    else if (call == GET_ACCUMULATE)
        MPI_Get_accumulate(from, s.origin->count, s.origin->type, to, s.result->count, s.result->type, w->right, disp,
                           s.target->count, s.target->type, MPI_SUM, w->win);
    else
        MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, to, s.result->count, s.result->type, w->right, disp,
                           s.target->count, s.target->type, MPI_NO_OP, w->win);
}

static void verify(const struct window *w, enum call call, int pair)
{
    static const char *const names[] = {"put", "get", "sum", "replace", "get_accumulate", "no_op"};
    static char description[300];
    struct sides s = sides_of(pair);
    const int *memory = (int *)w->bytes + (long)pair * SPAN;
    int want_memory[SPAN], want_result[SPAN] = {0};

    for (int i = 0; i < SPAN; i++)
        want_memory[i] = initial(w->rank, i);
    for (int i = 0; i < ITEMS; i++) {
        int place = MIDDLE + s.target->place[i], value = operand(w->left, MIDDLE + s.origin->place[i]);
        if (call == PUT || call == REPLACE)
            want_memory[place] = value;
        if (call == ACCUMULATE || call == GET_ACCUMULATE)
            want_memory[place] += value;
        if (call == GET || call >= GET_ACCUMULATE)
            want_result[MIDDLE + s.result->place[i]] = initial(w->right, place);
    }
    snprintf(description, sizeof(description), "%s; origin: %s; target: %s; result: %s", names[call], s.origin->name,
             s.target->name, s.result->name);
    in_case = description;
    CHECK(memcmp(memory, want_memory, sizeof(want_memory)) == 0);
    CHECK(memcmp(result[pair], want_result, sizeof(want_result)) == 0);
}

static void run(const struct window *w, enum epoch kind, enum call call)
{
    memset(result, 0, sizeof(result));
    for (int i = 0; i < SPAN; i++)
        source[i] = operand(w->rank, i);
    for (int i = 0; i < layouts * layouts * SPAN; i++)
        ((int *)w->bytes)[i] = initial(w->rank, i % SPAN);
    begin_epoch(w, kind);
    for (int pair = 0; pair < layouts * layouts; pair++)
        issue(w, call, pair);
    end_epoch(w, kind);
    for (int pair = 0; pair < layouts * layouts; pair++)
        verify(w, call, pair);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    layouts = regular_layouts(layout);
    layouts += irregular_layouts(&layout[layouts]);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, sizeof(result), "");
        for (enum call call = PUT; call < CALLS; call++) {
            run(&w, call % 2 ? FENCE : PSCW, call);
            run(&w, call % 2 ? EXCLUSIVE : LOCK_ALL, call);
        }
        drop_window(&w);
    }
    for (int i = 1; i < layouts; i++)
        MPI_Type_free(&layout[i].type);
    return finish();
}
