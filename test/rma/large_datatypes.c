/* Datatypes with tens of thousands of blocks of mixed members, and absolute addresses, move whole. Each type is freed
 * as soon as the call returns, and the next one, which may get its address, has another shape. */
#include "fixture.h"
#include <stddef.h>

enum { RECORDS = 12000 };

struct record { // NOLINT(clang-analyzer-optin.performance.Padding): the holes are the point
    char tag;
    double weight;
    short left_out;
    int id;
};

/* Every `step`-th record but for its member left_out, starting from `base`. */
static MPI_Datatype records_type(int step, MPI_Aint base)
{
    MPI_Aint members[] = {offsetof(struct record, tag), offsetof(struct record, weight), offsetof(struct record, id)};
    static MPI_Aint places[RECORDS];
    MPI_Datatype record, type;

    for (int i = 0; i < RECORDS / step; i++)
        places[i] = base + (MPI_Aint)sizeof(struct record) * i * step;
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, members, (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE, MPI_INT}, &record);
    MPI_Type_create_hindexed_block(RECORDS / step, 1, places, record, &type);
    MPI_Type_free(&record);
    MPI_Type_commit(&type);
    return type;
}

static void check_records(const struct record *records, int step, int owner)
{
    for (int i = 0; i < RECORDS; i++) {
        bool moved = i % step == 0;
        CHECK_EQ(records[i].tag, moved ? 'a' + i % 26 : 0);
        CHECK_EQ(records[i].weight, moved ? i + 0.5 : 0);
        CHECK_EQ(records[i].id, moved ? owner * RECORDS + i : 0);
        CHECK_EQ(records[i].left_out, 0);
    }
}

static void run(const struct window *w, enum epoch kind, int step)
{
    static struct record data[RECORDS], got[RECORDS];
    MPI_Aint address;

    memset(w->bytes, 0, sizeof(data));
    memset(got, 0, sizeof(got));
    for (int i = 0; i < RECORDS; i++)
        data[i] = (struct record){(char)('a' + i % 26), i + 0.5, -1, w->rank * RECORDS + i};

    for (int reading = 0; reading < 2; reading++) {
        MPI_Get_address(reading ? got : data, &address);
        MPI_Datatype origin = records_type(step, address), target = records_type(step, w->first[w->right]);
        begin_epoch(w, kind);
        if (reading)
            MPI_Get(MPI_BOTTOM, 1, origin, w->right, 0, 1, target, w->win);
        else
            MPI_Put(MPI_BOTTOM, 1, origin, w->right, 0, 1, target, w->win);
        MPI_Type_free(&origin);
        MPI_Type_free(&target);
        end_epoch(w, kind);
    }
    check_records((struct record *)w->bytes, step, w->left);
    check_records(got, step, w->rank);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, RECORDS * sizeof(struct record), "");
        run(&w, FENCE, 1);
        run(&w, PSCW, 3);
        run(&w, EXCLUSIVE, 2);
        drop_window(&w);
    }
    return finish();
}
