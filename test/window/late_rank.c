/* Creation waits for nobody, also for a job's first window and on a new communicator: here each rank creates only
 * after it has heard that the one before it is done. A creation that waited would hang.
 * test: ranks=2 not-rows=eager */
#include "fixture.h"

static void run(enum flavor flavor, bool upwards)
{
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    int step = upwards ? 1 : -1, before = w.rank - step, after = w.rank + step;

    if (before >= 0 && before < w.size)
        hear(before, w.comm);
    create_planned(&w, WORDS(1), flavor == SHARED ? "alloc_shared_noncontig=true" : "");
    if (after >= 0 && after < w.size)
        tell(after, w.comm);
    share_addresses(&w);
    check_usable(&w);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        run(flavor, true);
        run(flavor, false);
    }
    return finish();
}
