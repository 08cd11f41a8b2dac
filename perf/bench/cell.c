/* A case that is put together from its name, CALL.ELEMENT.OP.SHAPE.EPOCH. In each iteration rank 0 makes `count` calls
 * on different parts of rank 1's memory, and completes them. */
#include "arithmetic.h"

#include <stdlib.h>
#include <string.h>

enum call { PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP };
enum shape { CONTIGUOUS, RANDOM, STRIDED, ROWS, TILE, INDEXED };
enum closing { FLUSH, REQUESTS, LOCK, LOCK_EVERY, FENCES, PSCW };

static const char *const calls[] = {"put", "get", "accumulate", "get_accumulate", "fetch_and_op", "compare_and_swap",
                                    NULL};
static const char *const shapes[] = {"contiguous", "random", "strided", "rows", "tile", "indexed", NULL};
static const char *const closings[] = {"flush", "requests", "lock", "lock_all", "fence", "pscw", NULL};

enum {
    ROW = 32,           /* elements in a block of `rows` and `tile` */
    MOST_BLOCKS = 8192, /* beyond these, blocks get longer */
    SPARSITY = 1024,    /* `random` uses one place in so many */
    SAMPLES = 2048      /* about so many elements have values, and are checked; the others are 0 */
};

static struct {
    enum call call;
    const struct element *element;
    const struct op *op;
    enum shape shape;
    bool renews_type; /* for each call */
    enum closing closing;

    int elements, blocks, length; /* of one call */
    int *places;                  /* of its blocks, in elements */
    MPI_Aint *starts;             /* of each call at the target, in bytes */
    MPI_Datatype type;
    MPI_Request *requests;
} cell;

static uint32_t mixed(uint32_t number)
{
    number = (number + 1) * 2654435761U;
    return (number ^ number >> 15) * 2246822519U >> 8;
}

/* ---- Datatypes ---- */

static MPI_Datatype make_type(void)
{
    const int whole[] = {cell.blocks, 2 * cell.length}, part[] = {cell.blocks, cell.length}, corner[] = {0, 0};
    MPI_Datatype type;

    if (cell.shape == INDEXED)
        MPI_Type_create_indexed_block(cell.blocks, cell.length, cell.places, cell.element->type, &type);
    else if (cell.shape == TILE)
        MPI_Type_create_subarray(2, whole, part, corner, MPI_ORDER_C, cell.element->type, &type);
    else
        MPI_Type_vector(cell.blocks, cell.length, 2 * cell.length, cell.element->type, &type);
    MPI_Type_commit(&type);
    return type;
}

static void set_up(struct trial *t)
{
    const int elements = t->size / cell.element->size;

    cell.length = cell.shape < STRIDED ? elements : cell.shape == ROWS || cell.shape == TILE ? ROW : 1;
    while (elements / cell.length > MOST_BLOCKS)
        cell.length *= 2;
    cell.length = cell.length < elements ? cell.length : elements;
    cell.blocks = elements / cell.length;
    cell.elements = cell.blocks * cell.length;
    cell.places = zeroed((size_t)cell.blocks * sizeof *cell.places);
    for (int i = 0; i < cell.blocks; i++)
        cell.places[i] = (2 * i + (cell.shape == INDEXED && mixed((uint32_t)i) % 2)) * cell.length;
    cell.starts = zeroed((size_t)t->count * sizeof *cell.starts);
    for (int k = 0; k < t->count; k++) {
        const int other = cell.shape == RANDOM ? (int)(mixed((uint32_t)k) % (uint32_t)(k + 1)) : k;
        const MPI_Aint slot = cell.shape == RANDOM ? (MPI_Aint)k * SPARSITY + mixed(~(uint32_t)k) % SPARSITY
                                                   : (MPI_Aint)k * (cell.shape == CONTIGUOUS ? 1 : 2);
        cell.starts[k] = cell.starts[other];
        cell.starts[other] = slot * t->size;
    }
    cell.requests = zeroed((size_t)t->count * sizeof(MPI_Request));
    cell.type = cell.shape < STRIDED ? MPI_DATATYPE_NULL : make_type();
}

static void tear_down(struct trial *t)
{
    (void)t;
    if (cell.type != MPI_DATATYPE_NULL)
        MPI_Type_free(&cell.type);
    free(cell.places);
    free(cell.starts);
    free(cell.requests);
}

/* ---- Values ---- */

static size_t origin_start(const struct trial *t, int k)
{
    return (size_t)k * (size_t)t->size * (cell.shape == TILE ? 2 : 1);
}

static long first_value(const struct trial *t, size_t index)
{
    return (long)((t->batch + index) % 77) + 1;
}

struct sample {
    long first, applied;
    char *target, *operand, *result;
    const char *gap; /* beside the target's block, or NULL */
};

static void visit_samples(struct trial *t, void (*each)(struct trial *t, struct sample sample))
{
    const size_t all = (size_t)cell.elements * (size_t)t->count, size = (size_t)cell.element->size;
    const size_t step = all / SAMPLES | 1;

    for (size_t index = (all - 1) % step; index < all; index += step) {
        const int k = (int)(index / (size_t)cell.elements), within = (int)(index % (size_t)cell.elements);
        const size_t place = (size_t)cell.places[within / cell.length] + (size_t)(within % cell.length);
        const size_t here = origin_start(t, k) + (cell.shape == TILE ? place : (size_t)within) * size;
        const bool varies = cell.op->op != MPI_PROD && cell.op->op != MPI_NO_OP && cell.call != COMPARE_AND_SWAP;
        char *target = (char *)t->window.memory + cell.starts[k] + place * size;
        const ptrdiff_t block = cell.length * (ptrdiff_t)size;
        each(t, (struct sample){first_value(t, index), cell.op->operand + (varies ? (long)(index % 5) : 0), target,
                                (char *)t->source + here, (char *)t->scratch + here,
                                cell.shape < STRIDED ? NULL
                                                     : target + (place / (size_t)cell.length % 2 ? -block : block)});
    }
}

static void set_sample(struct trial *t, struct sample sample)
{
    cell.element->store(t->rank == 1 ? sample.target : sample.operand, t->rank == 1 ? sample.first : sample.applied);
    cell.element->store(sample.result, 0);
}

static void check_sample(struct trial *t, struct sample sample)
{
    const uint64_t times = t->rank == 1 ? t->iterations : t->iterations - 1;

    if (t->rank == 1 || (cell.call != PUT && cell.call != ACCUMULATE))
        expect(t, cell.element->holds(t->rank == 1 ? sample.target : sample.result,
                                      cell.op->after(sample.first, sample.applied, times)));
    if (t->rank == 1 && sample.gap != NULL)
        expect(t, cell.element->holds(sample.gap, 0));
}

static void visit_in_epoch(struct trial *t, void (*each)(struct trial *t, struct sample sample))
{
    const bool locks = t->rank == 1 && (cell.closing == LOCK || cell.closing == LOCK_EVERY);

    if (locks)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, t->window.win);
    visit_samples(t, each);
    if (locks)
        MPI_Win_unlock(1, t->window.win);
    if (cell.closing == FENCES)
        MPI_Win_fence(0, t->window.win);
    if (cell.closing <= REQUESTS)
        MPI_Win_sync(t->window.win);
}

static void prepare(struct trial *t)
{
    visit_in_epoch(t, set_sample);
}

static void check(struct trial *t)
{
    visit_in_epoch(t, check_sample);
}

/* ---- Calls ---- */

/* Adds one, as the op `sum` predicts. The two values lie in the source, which has room for twice the payload. */
static void swap_next(struct trial *t, int k, uint64_t iteration)
{
    long *values = (long *)t->source + 2 * (ptrdiff_t)k;

    values[0] = first_value(t, (size_t)k) + (long)iteration;
    values[1] = values[0] + 1;
    MPI_Compare_and_swap(&values[1], &values[0], &t->scratch[k], MPI_LONG, 1, t->window.start + cell.starts[k],
                         t->window.win);
}

static void call(struct trial *t, int k, MPI_Datatype derived)
{
    MPI_Datatype basic = cell.element->type;
    MPI_Datatype here = cell.shape == TILE ? derived : basic, there = cell.shape >= STRIDED ? derived : basic;
    const int n = cell.shape == TILE ? 1 : cell.elements, m = cell.shape >= STRIDED ? 1 : cell.elements;
    const char *operand = (const char *)t->source + origin_start(t, k);
    char *result = (char *)t->scratch + origin_start(t, k);
    const MPI_Aint at = t->window.start + cell.starts[k];
    MPI_Request *request = cell.closing == REQUESTS ? &cell.requests[k] : NULL;
    MPI_Op op = cell.op->op;
    MPI_Win win = t->window.win;

    if (cell.call == PUT)
        request ? MPI_Rput(operand, n, here, 1, at, m, there, win, request)
                : MPI_Put(operand, n, here, 1, at, m, there, win);
    else if (cell.call == GET)
        request ? MPI_Rget(result, n, here, 1, at, m, there, win, request)
                : MPI_Get(result, n, here, 1, at, m, there, win);
    else if (cell.call == ACCUMULATE)
        request ? MPI_Raccumulate(operand, n, here, 1, at, m, there, op, win, request)
                : MPI_Accumulate(operand, n, here, 1, at, m, there, op, win);
    else if (cell.call == GET_ACCUMULATE)
        request ? MPI_Rget_accumulate(operand, n, here, result, n, here, 1, at, m, there, op, win, request)
                : MPI_Get_accumulate(operand, n, here, result, n, here, 1, at, m, there, op, win);
    else
        MPI_Fetch_and_op(operand, result, basic, 1, at, op, win);
}

static void make_calls(struct trial *t, uint64_t iteration)
{
    for (int k = 0; k < t->count; k++) {
        MPI_Datatype type = cell.renews_type ? make_type() : cell.type;
        if (cell.call == COMPARE_AND_SWAP)
            swap_next(t, k, iteration);
        else
            call(t, k, type);
        if (cell.renews_type)
            MPI_Type_free(&type);
    }
}

static void run_origin(struct trial *t)
{
    MPI_Win win = t->window.win;

    for (uint64_t i = 0; i < t->iterations; i++) {
        if (cell.closing == LOCK)
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        else if (cell.closing == LOCK_EVERY)
            MPI_Win_lock_all(0, win);
        else if (cell.closing == PSCW)
            MPI_Win_start(t->peer_group, 0, win);
        make_calls(t, i);
        if (cell.closing == REQUESTS)
            MPI_Waitall(t->count, cell.requests, MPI_STATUSES_IGNORE);
        if (cell.closing == LOCK)
            MPI_Win_unlock(1, win);
        else if (cell.closing == LOCK_EVERY)
            MPI_Win_unlock_all(win);
        else if (cell.closing == PSCW)
            MPI_Win_complete(win);
        else if (cell.closing == FENCES)
            MPI_Win_fence(0, win);
        else if (cell.closing == FLUSH || cell.call != GET) /* a request completes a get */
            MPI_Win_flush(1, win);
    }
}

static void run(struct trial *t)
{
    if (t->rank == 0)
        run_origin(t);
    for (uint64_t i = 0; t->rank == 1 && cell.closing == FENCES && i < t->iterations; i++)
        MPI_Win_fence(0, t->window.win);
    for (uint64_t i = 0; t->rank == 1 && cell.closing == PSCW && i < t->iterations; i++) {
        MPI_Win_post(t->peer_group, 0, t->window.win);
        MPI_Win_wait(t->window.win);
    }
}

/* ---- The name ---- */

static int index_of(const char *const *names, const char *name)
{
    for (int i = 0; names[i] != NULL; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

static bool makes_sense(const struct trial *t)
{
    const bool single = cell.call >= FETCH_AND_OP;

    return t->size % cell.element->size == 0 && (t->target == PRESENT || cell.closing < FENCES) &&
           (!cell.renews_type || cell.shape >= STRIDED) &&
           (!single || (t->size == cell.element->size && cell.shape < STRIDED && cell.closing != REQUESTS)) &&
           (cell.call != PUT || cell.op->op == MPI_REPLACE) && (cell.call != GET || cell.op->op == MPI_NO_OP) &&
           (cell.call != COMPARE_AND_SWAP ||
            (cell.element->type == MPI_LONG && cell.op->op == MPI_SUM && t->count <= SAMPLES));
}

const struct bench_case *find_cell(char *name, const struct trial *t)
{
    enum { PARTS = 5 };
    static struct bench_case made = {"cell",     .own_values = true, .set_up = set_up,      .prepare = prepare,
                                     .run = run, .check = check,     .tear_down = tear_down};
    char *parts[PARTS] = {name};

    for (int i = 1; i < PARTS; i++)
        if ((parts[i] = cut(parts[i - 1], '.')) == NULL)
            return NULL;
    cell.renews_type = take(&parts[3], "new_");
    const int call = index_of(calls, parts[0]), shape = index_of(shapes, parts[3]),
              closing = index_of(closings, parts[4]);
    cell.element = find_element(parts[1]);
    cell.op = find_op(parts[2]);
    if (call < 0 || shape < 0 || closing < 0 || cell.element == NULL || cell.op == NULL)
        return NULL;
    cell.call = (enum call)call;
    cell.shape = (enum shape)shape;
    cell.closing = (enum closing)closing;
    made.epoch = closing <= REQUESTS ? LOCK_ALL : closing == FENCES ? FENCE : NO_EPOCH;
    made.stride = shape == RANDOM ? SPARSITY : shape == CONTIGUOUS && call != COMPARE_AND_SWAP ? 1 : 2;
    return makes_sense(t) ? &made : NULL;
}
