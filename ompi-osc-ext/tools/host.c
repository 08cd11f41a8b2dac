/* Checks of memory, of access to other processes, and of UCX. */
#include "tools/host.h"

#include "tools/findings.h"
#include "transport/shm/capacity.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

enum { MIB = 1024 * 1024 };

/* The value of one of the component's MCA parameters that are 0 or 1. */
static bool is_on(const char *parameter)
{
    MPI_T_cvar_handle handle;
    int index, count, value = 0; /* wide enough for a bool, which Open MPI may write */

    MPI_T_cvar_get_index(parameter, &index);
    MPI_T_cvar_handle_alloc(index, NULL, &handle, &count);
    MPI_T_cvar_read(handle, &value);
    MPI_T_cvar_handle_free(&handle);
    return value != 0;
}

bool check_agreement(MPI_Comm host)
{
    const bool on = is_on("osc_ext_shared_memory");
    bool seen[] = {!on, on};

    MPI_Allreduce(MPI_IN_PLACE, seen, 2, MPI_C_BOOL, MPI_LOR, host);
    if (!seen[0] || !seen[1])
        return true;
    finding(FAILURE, "settings", "osc_ext_shared_memory is %d here, but not on all ranks of this host", on);
    remedy("give all ranks one value, as on mpirun's command line");
    return false;
}

static void check_limit(int resource, const char *name, const char *effect, uint64_t capacity)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= capacity)
        return;
    finding(WARNING, "memory", "`%s` bounds %s at %llu MiB", name, effect, (unsigned long long)limit.rlim_cur / MIB);
    remedy("if windows need more, raise that limit for the job's processes");
}

bool check_memory(void)
{
    const ext_capacity capacity = ext_capacity_read();
    const int fd = memfd_create("osc-ext-info", MFD_CLOEXEC);

    if (fd < 0) {
        finding(FAILURE, "memory", "cannot make a memory file: %s", strerror(errno));
        remedy("let the job call memfd_create, and leave it a few file descriptors");
        return false;
    }
    close(fd);
    finding(FINE, "memory", "windows can take %llu MiB, which is %s", (unsigned long long)capacity.bytes / MIB,
            capacity.of_job ? "the job's limit" : "all that the host has");
    check_limit(RLIMIT_FSIZE, "ulimit -f", "a rank's allocated windows", capacity.bytes);
    check_limit(RLIMIT_AS, "ulimit -v", "a rank's memory and the windows that it accesses on its host", capacity.bytes);
    return true;
}

typedef struct {
    ino_t pid_space;
    pid_t pid;
    int fd;
    long *word;
} process;

typedef struct {
    int open, attach; /* 0 or an errno */
} access_errors;

static ino_t own_pid_space(void)
{
    struct stat space;
    return stat("/proc/self/ns/pid", &space) == 0 ? space.st_ino : 0;
}

static access_errors try_access(const process *other)
{
    char path[64];
    long word;
    const struct iovec local = {&word, sizeof word}, remote = {other->word, sizeof word};
    access_errors errors = {0};

    if (other->pid_space != own_pid_space())
        return (access_errors){ESRCH, ESRCH};
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", other->pid, other->fd);
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        errors.open = errno;
    else
        close(fd);
    if (process_vm_readv(other->pid, &local, 1, &remote, 1, 0) < 0)
        errors.attach = errno;
    return errors;
}

/* The child reaches for its parent, as the kernel is no more lenient about that than between two ranks. */
static access_errors try_access_from_child(const process *self)
{
    access_errors errors = {ECHILD, ECHILD};
    int ends[2];

    if (pipe(ends) != 0)
        return (access_errors){errno, errno};
    const pid_t child = fork();
    if (child == 0) {
        errors = try_access(self);
        _exit(write(ends[1], &errors, sizeof errors) < 0);
    }
    close(ends[1]);
    if (child < 0 || read(ends[0], &errors, sizeof errors) < 0)
        errors = (access_errors){errno, errno};
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return errors;
}

static access_errors try_neighbour(MPI_Comm host)
{
    static long word;
    const process self = {own_pid_space(), getpid(), memfd_create("osc-ext-info", MFD_CLOEXEC), &word};
    process next;
    int rank, ranks;

    if (is_on("osc_ext_cma"))
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    MPI_Comm_rank(host, &rank);
    MPI_Comm_size(host, &ranks);
    MPI_Sendrecv(&self, sizeof self, MPI_BYTE, (rank + ranks - 1) % ranks, 0, &next, sizeof next, MPI_BYTE,
                 (rank + 1) % ranks, 0, host, MPI_STATUS_IGNORE);
    const access_errors errors = ranks > 1 ? try_access(&next) : try_access_from_child(&self);
    MPI_Barrier(host);
    close(self.fd);
    return errors;
}

void check_neighbours(MPI_Comm host)
{
    if (!is_on("osc_ext_shared_memory"))
        return;
    const access_errors errors = try_neighbour(host);

    if (errors.open)
        finding(FINE, "/proc", "refused (%s), so processes hand each other their windows over a Unix socket",
                strerror(errors.open));
    else
        finding(FINE, "/proc", "processes can map each other's windows");
    if (!is_on("osc_ext_cma")) {
        finding(FINE, "CMA", "not used, as osc_ext_cma is 0");
    } else if (errors.attach) {
        finding(WARNING, "CMA",
                "refused (%s): access to created and dynamic windows is slower, and needs the target's progress thread",
                strerror(errors.attach));
        remedy(errors.open ? "run a host's ranks in one user and PID namespace"
                           : "set kernel.yama.ptrace_scope to 0 or 1 (Docker: --cap-add SYS_PTRACE)");
    } else {
        finding(FINE, "CMA", "processes can copy from each other's memory");
    }
}

/* UCX says which resources it has chosen only in print. The caller frees the text. */
static ucs_status_t describe_ucx(char **text)
{
    const ucp_params_t parameters = {.field_mask = UCP_PARAM_FIELD_FEATURES,
                                     .features = UCP_FEATURE_AM | UCP_FEATURE_RMA};
    ucp_context_h context;
    size_t size;

    const ucs_status_t status = ucp_init(&parameters, NULL, &context);
    if (status != UCS_OK)
        return status;
    FILE *stream = open_memstream(text, &size);
    if (stream) {
        ucp_context_print_info(context, stream);
        (void)fclose(stream);
    }
    ucp_cleanup(context);
    return stream ? UCS_OK : UCS_ERR_NO_MEMORY;
}

static bool leaves_host(const char *resource)
{
    return !strstr(resource, "/memory") && !strstr(resource, "/cuda") && !strstr(resource, "/rocm") &&
           strcmp(resource, "tcp/lo") != 0;
}

void check_ucx(bool several_hosts)
{
    char *text = NULL, *rest, resources[512] = "";
    bool network = false;
    const ucs_status_t status = describe_ucx(&text);

    for (char *line = text ? strtok_r(text, "\n", &rest) : NULL; line; line = strtok_r(NULL, "\n", &rest)) {
        if (!strstr(line, " resource "))
            continue;
        const char *resource = strrchr(line, ' ') + 1; /* TRANSPORT/DEVICE */
        const size_t used = strlen(resources);
        (void)snprintf(resources + used, sizeof resources - used, " %s", resource);
        network |= leaves_host(resource);
    }
    free(text);

    if (status != UCS_OK)
        finding(several_hosts || !is_on("osc_ext_shared_memory") ? FAILURE : WARNING, "UCX", "does not start: %s",
                ucs_status_string(status));
    else if (!network)
        finding(several_hosts ? FAILURE : WARNING, "UCX", "no transport leads to another host:%s", resources);
    else
        finding(FINE, "UCX", "transports:%s", resources);
    if (!network)
        remedy("compare UCX_TLS and UCX_NET_DEVICES with `ucx_info -d`; TCP needs a network interface that is up");
}
