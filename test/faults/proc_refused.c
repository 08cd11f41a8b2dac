/* Ranks that may not look into each other's /proc/PID/fd end the job with advice, and the advice works.
 * test: paths rows=two mca=btl_vader_single_copy_mechanism=none mca=smsc=^cma,knem,xpmem */
#include "faults.h"
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

int main(int argc, char **argv)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[2] = {{0}};

    start(&argc, &argv);
    CHECK_EQ(syscall(SYS_capset, &header, none), 0);
    CHECK_EQ(prctl(PR_SET_DUMPABLE, 0), 0);
    MPI_Barrier(MPI_COMM_WORLD);
    for (enum flavor flavor = CREATED; flavor < (is_case(argv, "shared") ? FLAVORS : SHARED); flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        check_usable(&w);
        drop_window(&w);
    }
    CHECK_EQ(prctl(PR_SET_DUMPABLE, 1), 0);
    return finish();
}
