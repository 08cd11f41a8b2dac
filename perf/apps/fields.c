/* A halo exchange of eight fields, each in its own window: by send/receive, with a fence per field, and with one fence
 * on a combined handle. The ranks hold consecutive rows of a grid that wraps round. */
#include "app.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef WITH_MPIX
#include <mpix_osc_ext.h>
#endif

enum { FIELDS = 8, ROWS = 2, WIDTH = 16, STEPS = 40 };
enum { ABOVE, BELOW };
enum { SENDRECV, FENCES, COMBINED };

static const char *const forms[] = {
    [SENDRECV] = "sendrecv",
    [FENCES] = "fences",
#ifdef WITH_MPIX
    [COMBINED] = "combined",
#endif
    NULL,
};

typedef uint32_t row[WIDTH];

struct field {
    row rows[ROWS];
    /* Steps alternate between two halos, so a neighbour can fill one while we read the other: one fence is enough. */
    row (*halos)[2];
};

static struct field fields[FIELDS];
static MPI_Win wins[FIELDS];

static void initialise(row *rows, int count, int first_row, int field)
{
    for (int r = 0; r < count; r++)
        for (int c = 0; c < WIDTH; c++)
            rows[r][c] = (uint32_t)(((first_row + r) * WIDTH + c) * FIELDS + field) * 2654435761U;
}

static void update(row *rows, int count, const row above, const row below)
{
    row previous, last;

    memcpy(previous, above, sizeof previous);
    memcpy(last, below, sizeof last);
    for (int r = 0; r < count; r++) {
        const uint32_t *next = r + 1 < count ? rows[r + 1] : last;

        for (int c = 0; c < WIDTH; c++) {
            const uint32_t old = rows[r][c];

            rows[r][c] = (old ^ old >> 15) + 3 * previous[c] + 5 * next[c];
            previous[c] = old;
        }
    }
}

static bool matches_serial(int field)
{
    const int count = ranks * ROWS, first = rank * ROWS;
    row *grid = app_alloc((size_t)count, sizeof *grid);

    initialise(grid, count, 0, field);
    for (int step = 0; step < STEPS; step++)
        update(grid, count, grid[count - 1], grid[0]);
    const bool same = memcmp(&grid[first], fields[field].rows, sizeof fields[field].rows) == 0;
    free(grid);
    return same;
}

static void exchange_messages(int parity)
{
    MPI_Request requests[FIELDS][4];

    for (int f = 0; f < FIELDS; f++) {
        row *halo = fields[f].halos[parity], *rows = fields[f].rows;

        MPI_Irecv(halo[ABOVE], WIDTH, MPI_UINT32_T, left, ABOVE, MPI_COMM_WORLD, &requests[f][0]);
        MPI_Irecv(halo[BELOW], WIDTH, MPI_UINT32_T, right, BELOW, MPI_COMM_WORLD, &requests[f][1]);
        MPI_Isend(rows[ROWS - 1], WIDTH, MPI_UINT32_T, right, ABOVE, MPI_COMM_WORLD, &requests[f][2]);
        MPI_Isend(rows[0], WIDTH, MPI_UINT32_T, left, BELOW, MPI_COMM_WORLD, &requests[f][3]);
    }
    MPI_Waitall(FIELDS * 4, (MPI_Request *)requests, MPI_STATUSES_IGNORE);
}

static void put_edges(int parity)
{
    for (int f = 0; f < FIELDS; f++) {
        row *rows = fields[f].rows;

        MPI_Put(rows[ROWS - 1], WIDTH, MPI_UINT32_T, right, 2 * parity + ABOVE, WIDTH, MPI_UINT32_T, wins[f]);
        MPI_Put(rows[0], WIDTH, MPI_UINT32_T, left, 2 * parity + BELOW, WIDTH, MPI_UINT32_T, wins[f]);
    }
}

static void fence(MPI_Win combined)
{
    if (combined != MPI_WIN_NULL)
        MPI_Win_fence(0, combined);
    else
        for (int f = 0; f < FIELDS; f++)
            MPI_Win_fence(0, wins[f]);
}

static bool run(int form)
{
    MPI_Win combined = MPI_WIN_NULL;
    bool right_result = true;

    for (int f = 0; f < FIELDS; f++) {
        initialise(fields[f].rows, ROWS, rank * ROWS, f);
        MPI_Win_allocate(sizeof(row[2][2]), sizeof(row), MPI_INFO_NULL, MPI_COMM_WORLD, &fields[f].halos, &wins[f]);
    }
#ifdef WITH_MPIX
    if (form == COMBINED)
        MPIX_Win_combine(FIELDS, wins, MPI_COMM_WORLD, &combined);
#endif
    fence(combined);

    app_start();
    for (int step = 0; step < STEPS; step++) {
        const int parity = step % 2;

        if (form == SENDRECV) {
            exchange_messages(parity);
        } else {
            put_edges(parity);
            fence(combined);
        }
        for (int f = 0; f < FIELDS; f++)
            update(fields[f].rows, ROWS, fields[f].halos[parity][ABOVE], fields[f].halos[parity][BELOW]);
    }
    app_stop(STEPS);

    if (combined != MPI_WIN_NULL)
        MPI_Win_free(&combined);
    for (int f = 0; f < FIELDS; f++) {
        MPI_Win_free(&wins[f]);
        right_result &= matches_serial(f);
    }
    return right_result;
}

const struct app app = {forms, "step", run};
