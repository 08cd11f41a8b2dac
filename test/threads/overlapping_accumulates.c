/* The threads of all ranks accumulate into the same memory at once: ranges, strided types and single elements, aligned
 * and not. No addition is lost, however the memory is divided among locks.
 * test: rows=two,no-cma,hosts */
#include "team.h"

enum { ZONE = 12000, LONGEST = 4000, STRIDE = 3, BURST = 16, STEPS = 150 };
enum shape { RANGE, STRIDED, SINGLES, SHAPES };

/* The first zone is aligned. In the second, elements straddle every boundary of a line or a page. */
static const MPI_Aint zone_start[] = {0, WORDS(ZONE) + 3};

/* Every byte changes, so that half an addition shows too. */
static const uint64_t unit = 0x0101010101010101;
static uint64_t units[LONGEST];

struct step {
    enum shape shape;
    int zone, first, count, stride;
};

static struct step next_step(uint64_t *state)
{
    struct step step = {.shape = (enum shape)draw(state, SHAPES), .stride = 1, .count = BURST};

    step.zone = draw(state, LENGTH(zone_start));
    if (step.shape == STRIDED)
        step.stride = STRIDE;
    if (step.shape != SINGLES)
        step.count = 1 + draw(state, LONGEST);
    step.first = draw(state, ZONE - (step.count - 1) * step.stride);
    /* Single elements crowd round the multiples of 4 KiB, where locks are likely to meet. */
    if (step.shape == SINGLES)
        step.first = 512 * (1 + draw(state, ZONE / 512 - 1)) - BURST / 2 - (int)(zone_start[step.zone] / 8 % 512);
    return step;
}

static uint64_t seed(int origin, int thread)
{
    return (uint64_t)origin * THREADS + (uint64_t)thread;
}

static void work(const struct window *w, int thread)
{
    uint64_t state = seed(w->rank, thread), fetched[BURST];

    for (int i = 0; i < STEPS; i++) {
        const struct step step = next_step(&state);
        const MPI_Aint disp = at(w, 0, step.first) + zone_start[step.zone];
        MPI_Datatype strided;

        if (step.shape == RANGE) {
            MPI_Accumulate(units, step.count, MPI_UINT64_T, 0, disp, step.count, MPI_UINT64_T, MPI_SUM, w->win);
        } else if (step.shape == STRIDED) {
            MPI_Type_vector(step.count, 1, step.stride, MPI_UINT64_T, &strided);
            MPI_Type_commit(&strided);
            MPI_Accumulate(units, step.count, MPI_UINT64_T, 0, disp, 1, strided, MPI_SUM, w->win);
            MPI_Type_free(&strided);
        } else {
            for (int k = 0; k < step.count; k++)
                MPI_Fetch_and_op(&unit, &fetched[k], MPI_UINT64_T, 0, disp + WORDS(k), MPI_SUM, w->win);
            MPI_Win_flush(0, w->win);
        }
    }
}

static void check_sums(const struct window *w)
{
    static uint64_t sums[LENGTH(zone_start)][ZONE];

    memset(sums, 0, sizeof(sums));
    for (int worker = 0; worker < w->size * THREADS; worker++) {
        uint64_t state = seed(worker / THREADS, worker % THREADS);
        for (int i = 0; i < STEPS; i++) {
            const struct step step = next_step(&state);
            for (int k = 0; k < step.count; k++)
                sums[step.zone][step.first + k * step.stride] += unit;
        }
    }
    for (int zone = 0; zone < LENGTH(zone_start); zone++)
        for (int i = 0; i < ZONE; i++) {
            uint64_t sum;
            memcpy(&sum, w->bytes + zone_start[zone] + WORDS(i), sizeof(sum));
            CHECK_EQ(sum, sums[zone][i]);
        }
}

int main(int argc, char **argv)
{
    start_threaded(&argc, &argv);
    for (int i = 0; i < LONGEST; i++)
        units[i] = unit;
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(2 * ZONE + 1), "");
        begin_epoch(&w, LOCK_ALL);
        in_threads(work, &w);
        end_epoch(&w, LOCK_ALL);
        if (w.rank == 0)
            check_sums(&w);
        drop_window(&w);
    }
    return finish();
}
