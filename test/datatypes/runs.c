/* Datatypes whose blocks are evenly spaced, in every pairing of origin, target and result, and at the window's end. */
#include "fixture.h"

enum { COUNT = 12, ROOM = 64, START = 24 };

static const struct shape {
    int first, length, stride; /* in words */
} shapes[] = {{0, COUNT, COUNT}, {3, COUNT, COUNT}, {0, 1, 2}, {1, 2, 3}, {2, 2, 5}, {0, 4, 9}, {8, 2, -4}, {-2, 4, 6}};

static int place(struct shape shape, int index)
{
    return START + shape.first + index / shape.length * shape.stride + index % shape.length;
}

static MPI_Datatype type_of(struct shape shape)
{
    MPI_Datatype vector, moved;

    MPI_Type_vector(COUNT / shape.length, shape.length, shape.stride, WORD, &vector);
    MPI_Type_create_hindexed_block(1, 1, &(MPI_Aint){WORDS(shape.first)}, vector, &moved);
    MPI_Type_free(&vector);
    MPI_Type_commit(&moved);
    return moved;
}

static void check_same(const int64_t *got, const int64_t *wanted)
{
    for (int i = 0; i < ROOM; i++)
        CHECK_EQ(got[i], wanted[i]);
}

/* `model` follows the right neighbour's memory. */
static void try_shapes(const struct window *w, int64_t *model, struct shape own, struct shape far, struct shape back)
{
    MPI_Datatype origin = type_of(own), target = type_of(far), result = type_of(back);
    int64_t source[ROOM], got[ROOM] = {0}, wanted[ROOM] = {0};
    const MPI_Aint start = at(w, w->right, START);

    fill(source, ROOM, w->rank, own.length + back.first);
    MPI_Put(source + START, 1, origin, w->right, start, 1, target, w->win);
    MPI_Win_flush(w->right, w->win);
    MPI_Accumulate(source + START, 1, origin, w->right, start, 1, target, MPI_SUM, w->win);
    MPI_Get_accumulate(source + START, 1, origin, got + START, 1, result, w->right, start, 1, target, MPI_SUM, w->win);
    MPI_Win_flush(w->right, w->win);
    for (int i = 0; i < COUNT; i++) {
        wanted[place(back, i)] = 2 * source[place(own, i)];
        model[place(far, i)] = 3 * source[place(own, i)];
    }
    check_same(got, wanted);

    MPI_Get(got + START, 1, result, w->right, start, 1, target, w->win);
    MPI_Win_flush(w->right, w->win);
    for (int i = 0; i < COUNT; i++)
        wanted[place(back, i)] = model[place(far, i)];
    check_same(got, wanted);
    get_words(w, got, ROOM, w->right, 0);
    MPI_Win_flush(w->right, w->win);
    check_same(got, model);
    MPI_Type_free(&origin);
    MPI_Type_free(&target);
    MPI_Type_free(&result);
}

static void try_end(const struct window *w, struct shape shape)
{
    const int last = place(shape, shape.stride > 0 ? COUNT - 1 : shape.length - 1) - START;
    MPI_Datatype target = type_of(shape);
    int64_t got[COUNT];

    for (int beyond = 0; beyond < 2; beyond++) {
        MPI_Get(got, COUNT, WORD, w->right, at(w, w->right, ROOM - 1 - last + beyond), 1, target, w->win);
        MPI_Win_flush(w->right, w->win);
        if (beyond)
            CHECK_RAISED(MPI_ERR_RMA_RANGE);
        CHECK_EQ(errors_seen, 0);
    }
    MPI_Type_free(&target);
}

/* More than is accumulated in one go, fetched into a buffer that lies just after the target's within a page. */
static void try_long(void)
{
    enum { ROWS = 1100, ROW = 33, LONG = ROWS * ROW, PAGE = 4096 };
    struct window w = make_window(ALLOCATED, WORDS(2 * LONG), "");
    int64_t *source = zeroed(LONG, sizeof(int64_t)), *room = zeroed(2 * LONG + PAGE, sizeof(int64_t));
    int64_t *got = room + ((uintptr_t)w.words + 16 - (uintptr_t)room) % PAGE / sizeof(int64_t);
    MPI_Datatype rows;

    MPI_Type_vector(ROWS, ROW, 2 * ROW, WORD, &rows);
    MPI_Type_commit(&rows);
    fill(source, LONG, w.rank, 1);
    MPI_Win_lock_all(0, w.win);
    for (int round = 0; round < 3; round++) {
        MPI_Get_accumulate(source, LONG, WORD, got, LONG, WORD, w.right, 0, 1, rows, MPI_SUM, w.win);
        MPI_Win_flush(w.right, w.win);
        for (int i = 0; i < LONG; i++)
            CHECK_EQ(got[i], round * source[i]);
    }
    get_words(&w, got, 2 * LONG, w.right, 0);
    MPI_Win_unlock_all(w.win);
    for (int i = 0; i < 2 * LONG; i++)
        CHECK_EQ(got[i], i / ROW % 2 ? 0 : 3 * source[i / ROW / 2 * ROW + i % ROW]);
    MPI_Type_free(&rows);
    free(source);
    free(room);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(ALLOCATED, WORDS(ROOM), "");
    int64_t model[ROOM] = {0};

    record_errors(w.win);
    MPI_Win_lock_all(0, w.win);
    for (int far = 0; far < LENGTH(shapes); far++) {
        for (int own = 0; own < LENGTH(shapes); own++)
            for (int back = 0; back<LENGTH(shapes); back += w.size> 2 ? 3 : 1)
                try_shapes(&w, model, shapes[own], shapes[far], shapes[back]);
        try_end(&w, shapes[far]);
    }
    MPI_Win_unlock_all(w.win);
    drop_window(&w);
    try_long();
    return finish();
}
