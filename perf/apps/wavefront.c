/* A pipelined wavefront stencil. Each cell depends on the one above it and the one to its left, and each rank has a
 * strip of columns, so a row's last cell goes to the next rank as soon as it is known. The last cell of a sweep seeds
 * the next one, which also tells rank 0 that every slot is free again. */
#include "app.h"
#include "mailbox.h"

#include <stdlib.h>

enum { ROWS = 32, COLUMNS = 32, SWEEPS = 10, SEED_SLOT = ROWS };

static uint64_t cell(uint64_t above, uint64_t before)
{
    return above * 6364136223846793005U + (before ^ before >> 29) + 1;
}

/* Advances a strip by one row, and returns the row's last cell. */
static uint64_t advance(uint64_t strip[COLUMNS], uint64_t before)
{
    for (int column = 0; column < COLUMNS; column++)
        before = strip[column] = cell(strip[column], before);
    return before;
}

/* The whole grid on one process. */
static uint64_t serial_result(void)
{
    uint64_t *grid = app_alloc((size_t)ranks * COLUMNS, sizeof *grid), seed = 0;

    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        uint64_t edge = 0;

        for (int row = 0; row < ROWS; row++) {
            edge = seed + (uint64_t)row;
            for (ptrdiff_t strip = 0; strip < ranks; strip++)
                edge = advance(&grid[strip * COLUMNS], edge);
        }
        seed = edge;
    }
    free(grid);
    return seed;
}

static void hand_on(int slot, uint64_t value)
{
    *mailbox_draft(slot) = value;
    mailbox_send(right, slot);
}

static bool run(int form)
{
    uint64_t strip[COLUMNS] = {0}, seed = 0, edge = 0;

    mailbox_open(form, ROWS + 1, 1);
    app_start();
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (int row = 0; row < ROWS; row++) {
            edge = advance(strip, rank == 0 ? seed + (uint64_t)row : *mailbox_receive(left, row));
            if (rank < ranks - 1)
                hand_on(row, edge);
        }
        if (rank == ranks - 1)
            hand_on(SEED_SLOT, edge);
        if (rank == 0)
            seed = *mailbox_receive(left, SEED_SLOT);
    }
    app_stop(SWEEPS);
    mailbox_close();
    return rank != 0 || seed == serial_result();
}

const struct app app = {mailbox_forms, "sweep", run};
