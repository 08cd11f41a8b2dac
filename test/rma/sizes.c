/* Puts and gets of every size class, from and to unaligned addresses, move exactly their bytes. The sizes lie on both
 * sides of each power of two, where a transport is likely to change its protocol. */
#include "fixture.h"

enum { TOP = 18, SIZES = 2 * (TOP + 1), ROOM = (4 << TOP) + 4 * SIZES };

static unsigned char byte_at(int owner, int round, int i)
{
    return (unsigned char)(1 + (i * 7 + i / 251 + owner * 31 + round) % 255);
}

static int size_of(int i)
{
    return (1 << i / 2) + (i % 2 ? 1 : -1);
}

static void run(const struct window *w, enum epoch kind)
{
    static unsigned char data[ROOM], got[ROOM];

    memset(w->bytes, 0, ROOM);
    memset(got, 0, ROOM);
    for (int i = 0; i < ROOM; i++)
        data[i] = byte_at(w->rank, kind, i);

    begin_epoch(w, kind);
    for (int i = 0, from = 1; i < SIZES; from += size_of(i++) + 1)
        MPI_Put(&data[from], size_of(i), MPI_BYTE, w->right, w->first[w->right] + from, size_of(i), MPI_BYTE, w->win);
    end_epoch(w, kind);
    begin_epoch(w, kind);
    for (int i = 0, from = 1; i < SIZES; from += size_of(i++) + 1)
        MPI_Get(&got[from], size_of(i), MPI_BYTE, w->right, w->first[w->right] + from, size_of(i), MPI_BYTE, w->win);
    end_epoch(w, kind);

    for (int i = 0, from = 1; i < SIZES; from += size_of(i++) + 1) {
        CHECK(memcmp(&got[from], &data[from], size_of(i)) == 0);
        for (int j = from; j < from + size_of(i); j++)
            CHECK(w->bytes[j] == byte_at(w->left, kind, j));
        CHECK_EQ(w->bytes[from + size_of(i)], 0);
        CHECK_EQ(got[from + size_of(i)], 0);
    }
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, ROOM, "");
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
            run(&w, kind);
        drop_window(&w);
    }
    return finish();
}
