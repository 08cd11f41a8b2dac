/* Indexed types that are made for one put or get, at the target or at the origin, move the right bytes: with blocks of
 * one length or several, with a part that is no list after them, and against a block that starts above its address.
 * One that reaches a byte beyond the window is refused, and changes nothing.
 * test: rows=two */
#include "fixture.h"

enum { BLOCKS = 40, SLOT = 6, TAIL = 3, SHIFT = 16, WIDEST = 16, SPAN = (BLOCKS + TAIL) * SLOT * WIDEST };

struct list {
    MPI_Datatype type;
    int bytes, end, places[SPAN];
};

static void note(struct list *list, int start, int length)
{
    for (int i = 0; i < length; i++)
        list->places[list->bytes++] = start + i;
    list->end = start + length > list->end ? start + length : list->end;
}

static void make_list(struct list *list, MPI_Datatype element, int longest, bool with_tail)
{
    int size, lengths[BLOCKS], starts[BLOCKS];
    MPI_Datatype parts[2];

    MPI_Type_size(element, &size);
    list->bytes = list->end = 0;
    for (int i = 0; i < BLOCKS; i++) {
        lengths[i] = 1 + i / 3 % longest;
        starts[i] = (TAIL + i * 7 % BLOCKS) * SLOT + i % 2;
        note(list, starts[i] * size, lengths[i] * size);
    }
    for (int i = 0; with_tail && i < TAIL; i++)
        note(list, i * SLOT * size, size);
    MPI_Type_indexed(BLOCKS, lengths, starts, element, &parts[0]);
    MPI_Type_vector(TAIL, 1, SLOT, element, &parts[1]);
    MPI_Type_create_struct(1 + with_tail, (int[]){1, 1}, (MPI_Aint[]){0, 0}, parts, &list->type);
    MPI_Type_commit(&list->type);
    MPI_Type_free(&parts[0]);
    MPI_Type_free(&parts[1]);
}

static void move(const struct window *w, bool get, void *own, MPI_Datatype here, MPI_Aint disp, MPI_Datatype there)
{
    if (get)
        MPI_Get(own, 1, here, w->right, disp, 1, there, w->win);
    else
        MPI_Put(own, 1, here, w->right, disp, 1, there, w->win);
    quiesce(w);
}

static void try_list(const struct window *w, const struct list *list, bool at_target, bool get)
{
    static unsigned char own[SPAN], expected[SPAN];
    unsigned char *from = get ? w->bytes : own, *to = get ? own : w->bytes;
    const int disp = SPAN - (at_target ? list->end : SHIFT + list->bytes); /* so that the last byte is reached */
    MPI_Datatype block;

    MPI_Type_create_hindexed_block(1, list->bytes, &(MPI_Aint){SHIFT}, MPI_BYTE, &block);
    MPI_Type_commit(&block);
    for (int i = 0; i < SPAN; i++) {
        from[i] = (unsigned char)(1 + i % 251);
        to[i] = expected[i] = 0;
    }
    for (int i = 0; i < list->bytes; i++) {
        const int here = at_target ? SHIFT + i : list->places[i],
                  there = disp + (at_target ? list->places[i] : SHIFT + i);
        expected[get ? here : there] = from[get ? there : here];
    }
    quiesce(w);
    move(w, get, own, at_target ? block : list->type, disp, at_target ? list->type : block);
    CHECK(memcmp(to, expected, SPAN) == 0);
    move(w, get, own, at_target ? block : list->type, disp + 1, at_target ? list->type : block);
    CHECK_RAISED(MPI_ERR_RMA_RANGE);
    CHECK(memcmp(to, expected, SPAN) == 0);
    quiesce(w);
    MPI_Type_free(&block);
}

int main(int argc, char **argv)
{
    const MPI_Datatype elements[] = {MPI_BYTE, MPI_INT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX};
    static struct list list;

    start(&argc, &argv);
    struct window w = make_window(ALLOCATED, SPAN, "");
    record_errors(w.win);
    begin_epoch(&w, LOCK_ALL);
    for (int element = 0; element < LENGTH(elements); element++)
        for (int choices = 0; choices < 16; choices++) {
            make_list(&list, elements[element], choices & 1 ? 3 : 1, choices & 2);
            try_list(&w, &list, choices & 4, choices & 8);
            MPI_Type_free(&list.type);
        }
    end_epoch(&w, LOCK_ALL);
    drop_window(&w);
    return finish();
}
