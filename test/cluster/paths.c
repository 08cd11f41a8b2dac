/* Each rank puts to and gets from every other, so that the report of ./run can show the path between each pair.
 * test: rows=hosts */
#include "fixture.h"

enum { COUNT = 16 * 1024, ROUNDS = 3 };

int main(int argc, char **argv)
{
    static int64_t data[COUNT], got[COUNT];

    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++) {
        struct window w = make_window(flavor, WORDS(COUNT * nranks), "");
        begin_epoch(&w, LOCK_ALL);
        for (int round = 0; round < ROUNDS; round++) {
            for (int step = 1; step < w.size; step++) {
                const int target = (w.rank + step) % w.size, tag = round * w.size + target;
                fill(data, COUNT, w.rank, tag);
                put_words(&w, data, COUNT, target, COUNT * w.rank);
                MPI_Win_flush(target, w.win);
                get_words(&w, got, COUNT, target, COUNT * w.rank);
                MPI_Win_flush(target, w.win);
                CHECK_FILLED(got, COUNT, w.rank, tag);
            }
        }
        end_epoch(&w, LOCK_ALL);
        drop_window(&w);
    }
    return finish();
}
