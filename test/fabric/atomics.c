/* Where a target is alone on its host and the network has RDMA, restricted atomics go by UCX's own.
 * test: rows=hosts,hosts-rma launch=2 */
#include "fabric.h"

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor <= ALLOCATED; flavor++) {
        const enum pvar path = gets_keys(flavor) ? OPS_UCX_ATOMIC : OPS_MESSAGE;
        const long long before = count_of(path);
        struct window w = make_window(flavor, WORDS(1), "acc_single_intrinsic=true");

        begin_epoch(&w, LOCK_ALL);
        CHECK_EQ(fetch_op(&w, MPI_SUM, 5, w.right, 0), 0);
        CHECK_EQ(swap_if(&w, 5, 12, w.right, 0), 5);
        CHECK_EQ(fetch_op(&w, MPI_BXOR, 6, w.right, 0), 12);
        quiesce(&w);
        CHECK_EQ(w.words[0], 10);
        end_epoch(&w, LOCK_ALL);
        CHECK_EQ(count_of(path) - before, 3);
        drop_window(&w);
    }
    return finish_counting();
}
