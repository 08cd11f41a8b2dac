/* A lock that waits at rank 0 is granted while that rank only makes calls that drive no progress.
 * test: rows=hosts launch=4 */
#include "absence.h"

static void accumulate_until(const struct window *own, int file, int length)
{
    const int64_t ones[] = {1, 1};
    MPI_Datatype strided;

    MPI_Type_vector(2, 1, 2, WORD, &strided);
    MPI_Type_commit(&strided);
    while (lseek(file, 0, SEEK_END) < length)
        MPI_Accumulate(ones, 2, WORD, 0, 0, 1, strided, MPI_SUM, own->win);
    MPI_Type_free(&strided);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(ALLOCATED, WORDS(SLOTS), ""), own = make_window(ALLOCATED, WORDS(3), "");
    const int file = open_common_file(&w), origins = nranks - 1;

    begin_epoch(&own, LOCK_ALL);
    if (rank == 0)
        accumulate_until(&own, file, 2 * origins * origins);
    else
        contend(&w, file, 0);
    end_epoch(&own, LOCK_ALL);
    CHECK_EQ(w.words[GUARDED], rank == 0 ? origins : 0);
    drop_window(&own);
    drop_window(&w);
    close(file);
    return finish();
}
