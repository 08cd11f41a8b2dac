/* A rank that is not dumpable hands its memory only to a process that has both its key and its user, and takes no
 * descriptor from anyone. The test learns its neighbour's socket and key from ext's own first knock.
 * test: rows=two mca=btl_vader_single_copy_mechanism=none mca=smsc=^cma,knem,xpmem */
#include "faults/faults.h"
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

enum { NOBODY = 65534, SHORT_MS = 200, LONG_MS = 30000 };
enum outcome { SILENCE, REFUSAL, FILE_GIVEN, NO_SUCH_USER };

static struct sockaddr_un door;
static socklen_t door_size;
static uint64_t key;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
ssize_t send(int fd, const void *bytes, size_t size, int flags)
{
    struct sockaddr_un to = {0};
    socklen_t to_size = sizeof(to);

    if (size == sizeof(key) && getpeername(fd, (struct sockaddr *)&to, &to_size) == 0 && to.sun_family == AF_UNIX &&
        strncmp(to.sun_path + 1, "osc-ext-", 8) == 0) {
        door = to;
        door_size = to_size;
        memcpy(&key, bytes, size);
    }
    return sendto(fd, bytes, size, flags, NULL, 0);
}

/* The knock encloses a descriptor. */
static enum outcome knock(uint64_t with, size_t size, int patience_ms)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct cmsghdr *enclosure = (struct cmsghdr *)control;
    struct msghdr message = {.msg_iov = &(struct iovec){&with, size},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof(control)};
    const int line = socket(AF_UNIX, SOCK_DGRAM, 0);
    enum outcome outcome = SILENCE;

    *enclosure = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(enclosure), &(int){STDERR_FILENO}, sizeof(int));
    CHECK_EQ(bind(line, &(struct sockaddr){.sa_family = AF_UNIX}, sizeof(sa_family_t)), 0);
    CHECK_EQ(connect(line, (struct sockaddr *)&door, door_size), 0);
    CHECK_EQ(sendmsg(line, &message, 0), size);
    message.msg_controllen = 0; /* a descriptor in the answer is then dropped, and reported as cut off */
    if (poll(&(struct pollfd){line, POLLIN, 0}, 1, patience_ms) == 1 && recvmsg(line, &message, 0) >= 0)
        outcome = message.msg_flags & MSG_CTRUNC ? FILE_GIVEN : REFUSAL;
    close(line);
    return outcome;
}

static int open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < 1024; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

int main(int argc, char **argv)
{
    int order[2], status;
    struct {
        struct sockaddr_un door;
        socklen_t size;
        uint64_t key;
    } told;

    /* The stranger is made while this process may still change its user. */
    CHECK_EQ(pipe(order), 0);
    const pid_t stranger = fork();
    if (stranger == 0) {
        close(order[1]);
        if (read(order[0], &told, sizeof(told)) != sizeof(told) || setuid(NOBODY) != 0)
            _exit(NO_SUCH_USER);
        door = told.door;
        door_size = told.size;
        _exit(knock(told.key, sizeof(key), LONG_MS));
    }
    start(&argc, &argv);
    stop_being_dumpable();
    check_every_flavor();
    CHECK(door_size > 0);

    MPI_Barrier(MPI_COMM_WORLD);
    const int descriptors = open_descriptors();
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(knock(key ^ 1, sizeof(key), SHORT_MS), SILENCE);
    CHECK_EQ(knock(key, 0, SHORT_MS), SILENCE);
    CHECK_EQ(knock(key, sizeof(key), LONG_MS), FILE_GIVEN);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(open_descriptors(), descriptors);

    told = (typeof(told)){door, door_size, key};
    CHECK_EQ(write(order[1], &told, sizeof(told)), sizeof(told));
    CHECK_EQ(waitpid(stranger, &status, 0), stranger);
    CHECK(WIFEXITED(status));
    CHECK_EQ(prctl(PR_SET_DUMPABLE, 1), 0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (WEXITSTATUS(status) == NO_SUCH_USER)
        return skip("only root can act as another user");
    CHECK_EQ(WEXITSTATUS(status), REFUSAL);
    return finish();
}
