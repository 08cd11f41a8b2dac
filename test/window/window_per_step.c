/* A window per step, with nothing but its own epoch to hold the ranks together, never meets another step's data.
 * The data flows one way along a line, so with no_locks the ranks drift apart; rank 0 ends first. */
#include "fixture.h"

enum { STEPS = 200 };

static void step(int round, enum epoch kind, MPI_Info info, MPI_Group source, MPI_Group sink)
{
    int count = 1 + round % 7;
    int64_t own[8] = {0}, *memory = own, data[8];
    MPI_Win win;

    if (round % 3)
        MPI_Win_create(own, WORDS(count), 1, info, MPI_COMM_WORLD, &win);
    else
        MPI_Win_allocate(WORDS(count), 1, info, MPI_COMM_WORLD, &memory, &win);
    fill(data, count, rank, round);
    if (kind == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    } else {
        MPI_Win_post(source, 0, win);
        MPI_Win_start(sink, 0, win);
    }
    if (right > rank)
        MPI_Put(data, count, WORD, right, 0, count, WORD, win);
    if (kind == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    } else {
        MPI_Win_complete(win);
        MPI_Win_wait(win);
    }
    if (left < rank)
        CHECK_FILLED(memory, count, left, round);
    else
        CHECK_EQ(own[0], 0);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    MPI_Group from = group_of_one(MPI_COMM_WORLD, left), to = group_of_one(MPI_COMM_WORLD, right);
    for (int local_free = 0; local_free < 2; local_free++) {
        MPI_Info info = info_from(local_free ? "no_locks=true" : "");
        for (enum epoch kind = FENCE; kind <= PSCW; kind++)
            for (int round = 0; round < STEPS; round++)
                step(round, kind, info, left < rank ? from : MPI_GROUP_EMPTY, right > rank ? to : MPI_GROUP_EMPTY);
        MPI_Info_free(&info);
    }
    MPI_Group_free(&from);
    MPI_Group_free(&to);
    /* No barrier: a rank that is done must not be needed by those that aren't. */
    MPI_Finalize();
    return 0;
}
