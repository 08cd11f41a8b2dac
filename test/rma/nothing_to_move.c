/* Operations aimed at MPI_PROC_NULL, or moving no data (count 0 with NULL buffers, or an empty datatype),
 * succeed, change nothing, and return requests that complete. */
#include "check.h"

static void every_transfer(void *source, void *result, int count, MPI_Datatype type, int target, MPI_Win win)
{
    MPI_Request request[4];
    MPI_Status status[4];

    MPI_Put(source, count, type, target, 0, count, type, win);
    MPI_Get(result, count, type, target, 0, count, type, win);
    MPI_Accumulate(source, count, type, target, 0, count, type, MPI_SUM, win);
    MPI_Get_accumulate(source, count, type, result, count, type, target, 0, count, type, MPI_SUM, win);
    MPI_Rput(source, count, type, target, 0, count, type, win, &request[0]);
    MPI_Rget(result, count, type, target, 0, count, type, win, &request[1]);
    MPI_Raccumulate(source, count, type, target, 0, count, type, MPI_SUM, win, &request[2]);
    MPI_Rget_accumulate(source, count, type, result, count, type, target, 0, count, type, MPI_SUM, win, &request[3]);
    MPI_Waitall(LENGTH(request), request, status);
    for (int i = 0; i < LENGTH(request); i++)
        CHECK(request[i] == MPI_REQUEST_NULL);
}

static void run(enum flavor flavor)
{
    MPI_Datatype empty;
    MPI_Win win;
    int *memory = open_window(flavor, sizeof(int), sizeof(int), &win);
    int source = 5, zero = 0, result = 7;

    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);

    MPI_Win_lock_all(0, win);
    every_transfer(&source, &result, 1, MPI_INT, MPI_PROC_NULL, win);
    MPI_Fetch_and_op(&source, &result, MPI_INT, MPI_PROC_NULL, 0, MPI_SUM, win);
    MPI_Compare_and_swap(&source, &zero, &result, MPI_INT, MPI_PROC_NULL, 0, win);
    for (int target = 0; target < nranks; target++) {
        every_transfer(NULL, NULL, 0, MPI_INT, target, win);
        MPI_Put(&source, 1, empty, target, 0, 1, empty, win);
        MPI_Get(&result, 1, empty, target, 0, 1, empty, win);
    }
    settle(win);
    CHECK_EQ(result, 7);
    CHECK_EQ(*memory, 0);
    MPI_Win_unlock_all(win);

    MPI_Type_free(&empty);
    close_window(flavor, memory, &win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(CREATED);
    run(ALLOCATED);
    return finish();
}
