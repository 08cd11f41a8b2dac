/* Where the kernel refuses cross-memory attach, as a container's seccomp filter does, messages take its place. If it
 * begins to refuse in the middle of a job, the job ends and says so.
 * test: paths rows=four mca=btl_vader_single_copy_mechanism=none mca=smsc=^cma,knem,xpmem mca=osc_base_verbose=1 */
#include "faults.h"

enum { COUNT = 1 << 17 };

static void move_large_data(enum flavor flavor)
{
    static int64_t data[COUNT], got[COUNT];
    struct window w = make_window(flavor, WORDS(COUNT), "");

    for (enum epoch kind = FENCE; kind < EPOCHS; kind++) {
        fill(data, COUNT, rank, kind);
        begin_epoch(&w, kind);
        put_words(&w, data, COUNT, right, 0);
        end_epoch(&w, kind);
        CHECK_FILLED(w.words, COUNT, left, kind);
        begin_epoch(&w, kind);
        get_words(&w, got, COUNT, right, 0);
        end_epoch(&w, kind);
        CHECK_FILLED(got, COUNT, rank, kind);
    }
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    if (prctl(PR_GET_SECCOMP) < 0)
        return skip("the kernel has no seccomp");
    if (is_case(argv, "later")) {
        move_large_data(CREATED);
        if (!kernel_allows_cma())
            return skip("the kernel refuses cross-memory attach from the start");
    }
    if (!is_case(argv, "odd-ranks-write"))
        refuse(SYS_process_vm_readv);
    if (!is_case(argv, "odd-ranks-write") || rank % 2)
        refuse(SYS_process_vm_writev);
    move_large_data(CREATED);
    move_large_data(DYNAMIC);
    check_every_flavor();
    return finish();
}
