/* Cases of accumulates and atomics. Targets are never reset, so checks count all batches. */
#include "bench.h"

static const uint64_t one = 1;

static double addend(size_t place)
{
    return (double)(place % 7 + 1);
}

static void fill_addends(struct trial *t)
{
    double *addends = (double *)t->scratch;

    for (size_t i = 0; i < payload_words(t); i++)
        addends[i] = addend(i);
}

static void accumulate(struct trial *t)
{
    const struct window w = t->window;
    const int doubles = t->size / (int)sizeof(double);
    const MPI_Aint end = (MPI_Aint)t->size * t->count;

    for (uint64_t i = 0; t->rank == 0 && i < t->iterations; i++) {
        for (MPI_Aint at = 0; at < end; at += t->size)
            MPI_Accumulate((char *)t->scratch + at, doubles, MPI_DOUBLE, 1, w.start + at, doubles, MPI_DOUBLE, MPI_SUM,
                           w.win);
        MPI_Win_flush(1, w.win);
    }
}

static void check_accumulate(struct trial *t)
{
    const double *sums = (const double *)t->window.memory;

    for (size_t i = 0; t->rank == 1 && i < payload_words(t); i++)
        expect(t, sums[i] == addend(i) * (double)t->total);
}

static void add_doubles(const struct trial *t, MPI_Aint disp)
{
    const int doubles = t->size / (int)sizeof(double);

    MPI_Accumulate(t->scratch, doubles, MPI_DOUBLE, 1, disp, doubles, MPI_DOUBLE, MPI_SUM, t->window.win);
}

static void check_part(struct trial *t, size_t part)
{
    const size_t doubles = (size_t)t->size / sizeof(double);
    const double *sums = (const double *)t->window.memory + part * doubles;

    for (size_t i = 0; i < doubles; i++)
        expect(t, sums[i] == addend(i) * (double)t->total);
}

static void lock_accumulate(struct trial *t)
{
    for (uint64_t i = 0; t->rank == 0 && i < t->iterations; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, t->window.win);
        add_doubles(t, t->window.start);
        MPI_Win_unlock(1, t->window.win);
    }
}

static void check_under_lock(struct trial *t)
{
    if (t->rank != 1)
        return;
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, t->window.win);
    check_part(t, 0);
    MPI_Win_unlock(1, t->window.win);
}

/* Both ranks accumulate into rank 1's memory, each into a part of its own. */
static void accumulate_apart(struct trial *t)
{
    MPI_Aint start = t->window.start;

    if (t->rank == 1 && t->flavour == DYNAMIC)
        MPI_Get_address(t->window.memory, &start);
    for (uint64_t i = 0; i < t->iterations; i++) {
        add_doubles(t, start + (MPI_Aint)t->rank * t->size);
        MPI_Win_flush(1, t->window.win);
    }
}

static void check_parts(struct trial *t)
{
    for (size_t part = 0; t->rank == 1 && part < 2; part++)
        check_part(t, part);
}

static void fetch_add(struct trial *t)
{
    const struct window w = t->window;
    const MPI_Aint count = t->count;
    uint64_t *fetched = t->scratch;

    if (t->rank != 0)
        return;
    for (uint64_t left = t->iterations; left > 0; left--) {
        for (MPI_Aint k = 0; k < count; k++)
            MPI_Fetch_and_op(&one, &fetched[k], MPI_UINT64_T, 1, w.start + k * WORD, MPI_SUM, w.win);
        MPI_Win_flush(1, w.win);
    }
}

static void check_fetch_add(struct trial *t)
{
    for (int k = 0; k < t->count; k++)
        expect(t, t->rank == 0 ? t->scratch[k] == t->total - 1 : t->window.memory[k] == t->total);
}

/* Both ranks draw tickets from a counter on rank 0, and each sums its own in the first scratch word. */
static void counter(struct trial *t)
{
    const struct window w = t->window;
    uint64_t ticket, sum = 0;

    for (uint64_t left = t->iterations; left > 0; left--) {
        MPI_Fetch_and_op(&one, &ticket, MPI_UINT64_T, 0, 0, MPI_SUM, w.win);
        MPI_Win_flush(0, w.win);
        sum += ticket;
    }
    t->scratch[0] += sum;
}

static void check_counter(struct trial *t)
{
    const uint64_t tickets = 2 * t->total;
    uint64_t sum;

    MPI_Allreduce(t->scratch, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    expect(t, sum == tickets * (tickets - 1) / 2);
    if (t->rank == 0)
        expect(t, t->window.memory[0] == tickets);
}

static void set_word(struct trial *t)
{
    t->window.memory[0] = pattern(t, t->rank, 0);
    MPI_Win_sync(t->window.win);
}

/* Both ranks read one word of rank 0 atomically, as when they poll a flag. */
static void read_word(struct trial *t)
{
    const struct window w = t->window;
    uint64_t word, sum = 0;

    for (uint64_t left = t->iterations; left > 0; left--) {
        MPI_Fetch_and_op(NULL, &word, MPI_UINT64_T, 0, 0, MPI_NO_OP, w.win);
        MPI_Win_flush(0, w.win);
        sum += word;
    }
    t->scratch[0] = sum;
}

static void check_reads(struct trial *t)
{
    expect(t, t->scratch[0] == t->iterations * pattern(t, 0, 0));
}

static uint64_t swap_if(uint64_t expected, uint64_t value, MPI_Aint disp, MPI_Win win)
{
    uint64_t old;

    MPI_Compare_and_swap(&value, &expected, &old, MPI_UINT64_T, 0, disp, win);
    MPI_Win_flush(0, win);
    return old;
}

/* Both ranks take a mutex on rank 0 and, in two steps, add one to the word after it.
 * Every access is a compare-and-swap, so the window may be restricted to those. */
static void mutex(struct trial *t)
{
    const uint64_t me = (uint64_t)t->rank + 1;
    MPI_Win win = t->window.win;

    for (uint64_t i = 0; i < t->iterations; i++) {
        while (swap_if(0, me, 0, win) != 0)
            continue;
        const uint64_t guarded = swap_if(0, 0, WORD, win);
        swap_if(guarded, guarded + 1, WORD, win);
        expect(t, swap_if(me, 0, 0, win) == me);
    }
}

static void check_mutex(struct trial *t)
{
    if (t->rank == 0)
        expect(t, t->window.memory[1] == 2 * t->total);
}

const struct bench_case atomic_cases[] = {
    {"accumulate", LOCK_ALL, .set_up = fill_addends, .run = accumulate, .check = check_accumulate},
    {"lock_accumulate", NO_EPOCH, .set_up = fill_addends, .run = lock_accumulate, .check = check_under_lock},
    {"accumulate_apart", LOCK_ALL, .stride = 2, .set_up = fill_addends, .run = accumulate_apart, .check = check_parts},
    {"fetch_add", LOCK_ALL, .run = fetch_add, .check = check_fetch_add},
    {"counter", LOCK_ALL, .run = counter, .check = check_counter},
    {"read_word", LOCK_ALL, .prepare = set_word, .run = read_word, .check = check_reads},
    {"mutex", LOCK_ALL, .run = mutex, .check = check_mutex},
    {0},
};
