/* Streams of puts and gets of 1 to 160 KiB to memory that cannot be mapped move exactly their bytes. All ranks aim at
 * one target, which is in and out of MPI, and they leave MPI themselves with operations unfinished. There are enough
 * operations of each size for both the mailbox and cross-memory attach to be tried.
 * test: paths */
#include "fixture.h"

#include <unistd.h>

enum { ROUNDS = 60, CALLS = 12, SLOT = 320 * 1024 + 8, BLOCK = 64, NAP_US = 500 };

typedef struct {
    int bytes;
    int is_strided; /* at the target for a put, and at both ends for a get */
    MPI_Datatype type;
} call;

static unsigned char data[CALLS][SLOT], got[CALLS][SLOT];

static call draw_call(uint64_t *state, int round)
{
    const int least = 1024 << (draw(state, 4) ? round % 7 : draw(state, 7));
    call made = {least + draw(state, 3 * least / 2), !draw(state, 4), MPI_DATATYPE_NULL};

    if (made.is_strided) {
        made.bytes -= made.bytes % BLOCK;
        MPI_Type_vector(made.bytes / BLOCK, BLOCK, 2 * BLOCK, MPI_BYTE, &made.type);
    } else {
        MPI_Type_contiguous(made.bytes, MPI_BYTE, &made.type);
    }
    MPI_Type_commit(&made.type);
    return made;
}

static void check_got(const call *made, int k)
{
    const int blocks = made->is_strided ? made->bytes / BLOCK : 1, length = made->bytes / blocks;

    for (ptrdiff_t i = 0; i < blocks; i++) {
        CHECK(memcmp(&got[k][2 * i * length], &data[k][i * length], length) == 0);
        CHECK_EQ(got[k][(2 * i + 1) * length], 0);
    }
}

static void flush_late(const struct window *w, uint64_t *state)
{
    if (!draw(state, 4))
        usleep(NAP_US);
    MPI_Win_flush(0, w->win);
}

static void put_and_get(const struct window *w, uint64_t *state, int round)
{
    const MPI_Aint first = w->first[0] + (MPI_Aint)w->rank * CALLS * SLOT + 1;
    call calls[CALLS];

    for (int k = 0; k < CALLS; k++) {
        calls[k] = draw_call(state, round);
        for (int i = 0; i < calls[k].bytes; i++)
            data[k][i] = (unsigned char)(1 + (i + i / 251 + round * 13 + k * 5 + w->rank) % 255);
        memset(got[k], 0, (size_t)2 * calls[k].bytes);
    }
    for (int k = 0; k < CALLS; k++)
        MPI_Put(data[k], calls[k].bytes, MPI_BYTE, 0, first + (MPI_Aint)k * SLOT,
                calls[k].is_strided ? 1 : calls[k].bytes, calls[k].is_strided ? calls[k].type : MPI_BYTE, w->win);
    flush_late(w, state);
    for (int k = 0; k < CALLS; k++)
        MPI_Get(got[k], 1, calls[k].type, 0, first + (MPI_Aint)k * SLOT, 1, calls[k].type, w->win);
    flush_late(w, state);
    for (int k = 0; k < CALLS; k++) {
        check_got(&calls[k], k);
        MPI_Type_free(&calls[k].type);
    }
}

static void come_and_go(MPI_Request *end, uint64_t *state)
{
    for (int ended = 0; !ended; usleep(NAP_US))
        for (int polls = draw(state, 20000); !ended && polls; polls--)
            MPI_Test(end, &ended, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    uint64_t state = 1 + (uint64_t)rank;

    for (enum flavor flavor = CREATED; flavor <= DYNAMIC; flavor += DYNAMIC - CREATED) {
        struct window w = make_window(flavor, (MPI_Aint)nranks * CALLS * SLOT, "");
        MPI_Request end;
        MPI_Win_lock_all(0, w.win);
        for (int round = 0; round < ROUNDS && (rank || nranks == 1); round++)
            put_and_get(&w, &state, round);
        MPI_Ibarrier(MPI_COMM_WORLD, &end);
        if (rank == 0)
            come_and_go(&end, &state);
        MPI_Wait(&end, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): of MPI_Ibarrier
        MPI_Win_unlock_all(w.win);
        drop_window(&w);
    }
    return finish();
}
