/* The measurement of one case: a warm-up, batches sized by time, and their median. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 7, CACHE_LINE = 64 };

/* With an absent target, a batch has to span many of its visits to MPI and of the scheduler's time slices. */
static double batch_seconds(const struct trial *t)
{
    return t->target == PRESENT ? 4e-3 : 20e-3;
}

static bool on_either_rank(bool condition)
{
    int any = condition;

    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    return any;
}

static double run_together(struct trial *t, const struct bench_case *c)
{
    const double start = MPI_Wtime();

    c->run(t);
    return MPI_Wtime() - start;
}

/* Returns the time of the slower rank. A rank that is only a target waits in the reduction, where it drives progress.
 */
static double run_batch(struct trial *t, const struct bench_case *c, uint64_t iterations)
{
    const size_t words = c->no_payload || c->own_values ? 0 : payload_words(t);

    t->batch++;
    t->iterations = iterations;
    t->total += iterations;
    for (size_t i = 0; i < words; i++)
        t->source[i] = pattern(t, t->rank, i);
    if (c->prepare != NULL)
        c->prepare(t);
    MPI_Barrier(MPI_COMM_WORLD);

    double seconds = t->target == PRESENT ? run_together(t, c) : run_in_absence(t, c);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);

    if (c->epoch == LOCK_ALL)
        MPI_Win_sync(t->window.win);
    c->check(t);
    t->wrong = on_either_rank(t->wrong);
    return seconds;
}

/* The better of two tries decides, so that one interruption does not leave the batches too short. */
static uint64_t iterations_per_batch(struct trial *t, const struct bench_case *c)
{
    /* The first operation may wait for an absent target much longer than the rest. */
    const double enough = batch_seconds(t) / (t->target == PRESENT ? 16 : 4);

    for (uint64_t n = 1;; n *= 8) {
        const double first = run_batch(t, c, n);
        if (first < enough)
            continue;
        const double second = run_batch(t, c, n);
        const double best = first < second ? first : second;
        if (best >= enough)
            return (uint64_t)((double)n * batch_seconds(t) / best) + 1;
    }
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

static double median_seconds(struct trial *t, const struct bench_case *c)
{
    const uint64_t n = iterations_per_batch(t, c);
    double seconds[BATCHES], spent = 0;
    size_t count = 0;

    /* Where one iteration is longer than a batch should be, fewer batches will do. */
    while (count < BATCHES && (count % 2 == 0 || spent < 4 * BATCHES * batch_seconds(t)))
        spent += seconds[count++] = run_batch(t, c, n);
    qsort(seconds, count, sizeof *seconds, ascending);
    return seconds[count / 2] / (double)n;
}

static double measure(struct trial *t, const struct bench_case *c)
{
    t->source = zeroed(t->bytes);
    t->scratch = zeroed(t->bytes);
    if (c->epoch == LOCK_ALL)
        MPI_Win_lock_all(0, t->window.win);
    if (c->epoch == FENCE)
        MPI_Win_fence(0, t->window.win);
    if (c->set_up != NULL)
        c->set_up(t);

    const double seconds = median_seconds(t, c);

    if (c->tear_down != NULL)
        c->tear_down(t);
    if (c->epoch == LOCK_ALL)
        MPI_Win_unlock_all(t->window.win);
    if (c->epoch != NO_WINDOW)
        window_close(t, &t->window);
    free(t->source);
    free(t->scratch);
    return seconds;
}

static bool gives_memory(const struct trial *t)
{
    char value[16];
    int found = 0;

    if (t->info != MPI_INFO_NULL)
        MPI_Info_get(t->info, "osc_ext_only_rank", sizeof value - 1, value, &found);
    return !found || strtol(value, NULL, 10) == t->rank;
}

/* A component may not serve the flavour at all. That must not cost the rest of the launch. */
static bool refused(struct trial *t)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    const int error = window_open(t, &t->window);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    return on_either_rank(error != MPI_SUCCESS);
}

bool trial_run(struct trial *t, const struct bench_case *c, const char *label)
{
    const size_t payload = c->no_payload ? 0 : payload_words(t) * WORD * (size_t)(c->stride > 0 ? c->stride : 1);
    const char *failure = NULL;
    double seconds = 0;

    /* The smallest payloads leave room for a flag or a second slot. */
    t->bytes = c->epoch == LOCK_ALL || payload < CACHE_LINE ? payload + CACHE_LINE : payload;
    t->exposed = gives_memory(t) ? t->bytes : 0;
    if (c->epoch != NO_WINDOW && refused(t))
        failure = "no such window";
    else
        seconds = measure(t, c);
    if (t->wrong)
        failure = "wrong data";

    if (t->rank == 0 && failure != NULL)
        printf("%s: failed: %s\n", label, failure);
    else if (t->rank == 0)
        printf("%s: %.6g us\n", label, seconds * 1e6);
    fflush(stdout);
    return failure == NULL;
}
