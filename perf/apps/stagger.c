/* A halo exchange on a ring whose ranks are out of step: in each step one of them has extra work, and the others wait
 * for it. With a fence they wait idly. With MPIX_Win_ifence they update their interior meanwhile. The forms that end in
 * `_wait` give the time that a step spends in synchronisation, in place of all its time. */
#include "app.h"

#include <mpix_osc_ext.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FENCE, IFENCE, FENCE_WAIT, IFENCE_WAIT };
enum { CELLS = 1 << 19, EXTRA_CELLS = CELLS / 2, STEPS = 40 };

static const char *const forms[] = {"fence", "ifence", "fence_wait", "ifence_wait", NULL};

/* A neighbour may be one step ahead, so even and odd steps have ghost cells of their own. */
typedef struct {
    uint64_t before, after;
} ghosts;

static uint64_t cell(uint64_t before, uint64_t own, uint64_t after)
{
    return own * 6364136223846793005U + (before ^ after >> 29) + 1;
}

static void update_interior(const uint64_t *old, uint64_t *new, size_t cells)
{
    for (size_t i = 1; i < cells - 1; i++)
        new[i] = cell(old[i - 1], old[i], old[i + 1]);
}

static void update_ends(const uint64_t *old, uint64_t *new, size_t cells, uint64_t before, uint64_t after)
{
    new[0] = cell(before, old[0], old[1]);
    new[cells - 1] = cell(old[cells - 2], old[cells - 1], after);
}

/* Two generations of `cells` cells each. */
static uint64_t *new_strip(size_t first, size_t cells)
{
    uint64_t *strip = app_alloc(2 * cells, sizeof *strip);

    for (size_t i = 0; i < 2 * cells; i++)
        strip[i] = first + i;
    return strip;
}

/* The whole ring on one process. */
static bool is_right(const uint64_t *strip)
{
    const size_t cells = (size_t)ranks * CELLS;
    uint64_t *ring = new_strip(0, cells);

    for (size_t step = 0; step < STEPS; step++) {
        const uint64_t *old = ring + step % 2 * cells;
        uint64_t *new = ring + (step + 1) % 2 * cells;

        update_interior(old, new, cells);
        update_ends(old, new, cells, old[cells - 1], old[0]);
    }
    const bool same = memcmp(strip, ring + (size_t)rank * CELLS, CELLS * sizeof *strip) == 0;
    free(ring);
    return same;
}

/* Returns the seconds in synchronisation. */
static double synchronise_and_update(bool overlap, MPI_Win win, const uint64_t *old, uint64_t *new)
{
    MPI_Request request = MPI_REQUEST_NULL;
    double seconds = -MPI_Wtime();

    if (overlap)
        MPIX_Win_ifence(0, win, &request);
    else
        MPI_Win_fence(0, win);
    seconds += MPI_Wtime();
    update_interior(old, new, CELLS);
    seconds -= MPI_Wtime();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return seconds + MPI_Wtime();
}

static bool run(int form)
{
    uint64_t *strip = new_strip((size_t)rank * CELLS, CELLS), *extra = new_strip(0, EXTRA_CELLS);
    double waited = 0;
    ghosts *halo;
    MPI_Win win;

    _Static_assert(STEPS % 2 == 0, "the result is in the first generation's place");
    MPI_Win_allocate(2 * sizeof *halo, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &halo, &win);
    MPI_Win_fence(0, win);
    app_start();
    for (size_t step = 0; step < STEPS; step++) {
        const uint64_t *old = strip + step % 2 * CELLS;
        uint64_t *new = strip + (step + 1) % 2 * CELLS;
        const MPI_Aint disp = (MPI_Aint)(step % 2 * sizeof *halo);

        if (step % (size_t)ranks == (size_t)rank)
            update_interior(extra, extra + EXTRA_CELLS, EXTRA_CELLS);
        MPI_Put(old + CELLS - 1, 1, MPI_UINT64_T, right, disp, 1, MPI_UINT64_T, win);
        MPI_Put(old, 1, MPI_UINT64_T, left, disp + (MPI_Aint)offsetof(ghosts, after), 1, MPI_UINT64_T, win);
        waited += synchronise_and_update(form == IFENCE || form == IFENCE_WAIT, win, old, new);
        update_ends(old, new, CELLS, halo[step % 2].before, halo[step % 2].after);
    }
    if (form >= FENCE_WAIT)
        app_report(waited, STEPS);
    else
        app_stop(STEPS);
    MPI_Win_free(&win);

    const volatile uint64_t *kept = extra + EXTRA_CELLS; /* so that the extra work is not optimised away */
    const bool right_here = is_right(strip) && (rank >= STEPS || kept[1] == cell(0, 1, 2));
    free(extra);
    free(strip);
    return right_here;
}

const struct app app = {forms, "step", run};
