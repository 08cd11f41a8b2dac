/* What the programs of the fault tests share. Their scripts name a case in the first argument. */
#ifndef FAULTS_H
#define FAULTS_H

#include "fixture.h"
#include <errno.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static inline bool is_case(char **argv, const char *name)
{
    return argv[1] && strcmp(argv[1], name) == 0;
}

/* Collective. */
static inline void check_every_flavor(void)
{
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        check_usable(&w);
        drop_window(&w);
    }
}

/* Whether a window came about. If not, the error is claimed: Open MPI's core makes MPI_ERR_WIN of every failure. */
static inline bool try_allocate(MPI_Aint size, MPI_Comm comm, MPI_Win *win)
{
    char *base;

    if (MPI_Win_allocate(size, 1, MPI_INFO_NULL, comm, &base, win) != MPI_SUCCESS) {
        CHECK_RAISED(MPI_ERR_WIN);
        return false;
    }
    memset(base, 1, size); /* memory that was promised and isn't there would give SIGBUS */
    return true;
}

/* Returns the limit as it was. */
static inline rlim_t set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    CHECK_EQ(getrlimit(resource, &limit), 0);
    CHECK_EQ(setrlimit(resource, &(struct rlimit){value, limit.rlim_max}), 0);
    return limit.rlim_cur;
}

/* Capabilities go too, or root's ranks could still look into each other. */
static inline void stop_being_dumpable(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[2] = {{0}};

    CHECK_EQ(syscall(SYS_capset, &header, none), 0);
    CHECK_EQ(prctl(PR_SET_DUMPABLE, 0), 0);
}

/* From now on a system call fails in this thread and in new ones, as under a container's seccomp filter. */
static inline void refuse(unsigned call)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    CHECK_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){LENGTH(steps), steps}), 0);
}

#endif
