/* A door is a datagram socket with an abstract name, so it leaves nothing behind, needs no common file system, and
 * keeps nothing for those who knock. Any process can see the name. The key is known only to the launcher's clients,
 * and is what tells users apart in a user namespace that maps none of them. */
#include "transport/shm/door.h"

#include "base/report.h"
#include "base/system.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum { KNOCK_AGAIN_MS = 50 };

struct ext_door {
    pthread_t thread;
    int socket, file;
    uint64_t key;
    atomic_bool closing;
};

typedef struct {
    struct sockaddr_un name;
    socklen_t size;
} address;

/* ---- Who needs one ---- */

uint64_t ext_namespace(const char *path)
{
    struct stat space;
    return stat(path, &space) == 0 ? space.st_ino : 0;
}

bool ext_proc_knows_own_number(void)
{
    char number[16] = "";
    return readlink("/proc/self", number, sizeof number - 1) > 0 && strtol(number, NULL, 10) == getpid();
}

uint64_t ext_circle(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct rights[2] = {{0}};

    if (prctl(PR_GET_DUMPABLE) != 1 || !ext_proc_knows_own_number())
        return 0;
    syscall(SYS_capget, &header, rights);
    const uint64_t traits[] = {ext_namespace("/proc/self/ns/pid"),
                               ext_namespace("/proc/self/ns/user"),
                               geteuid(),
                               getegid(),
                               (uint64_t)rights[1].permitted << 32 | rights[0].permitted,
                               (uint64_t)rights[1].effective << 32 | rights[0].effective};
    uint64_t circle = 0;
    for (size_t i = 0; i < EXT_LENGTH(traits); i++)
        circle = ext_mix(circle + traits[i]);
    return circle | 1;
}

static address address_of(const ext_segment_card *card)
{
    address at = {.name.sun_family = AF_UNIX};
    const int length = snprintf(at.name.sun_path + 1, sizeof at.name.sun_path - 1, "osc-ext-%016" PRIx64, card->door);
    at.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    return at;
}

/* ---- The owner's side ---- */

/* An answer without the file is a refusal. One that can't be sent is asked for again. */
static void answer(const struct ext_door *door, address *to, bool with_file)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct cmsghdr *enclosure = (struct cmsghdr *)control;
    const struct msghdr message = {.msg_name = &to->name,
                                   .msg_namelen = to->size,
                                   .msg_control = control,
                                   .msg_controllen = with_file ? sizeof control : 0};

    *enclosure = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(enclosure), &door->file, sizeof(int));
    sendmsg(door->socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* False if the application has closed the socket. The credentials fill all the room for enclosures, so nobody can make
 * this process take a descriptor. */
static bool serve_knock(const struct ext_door *door)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
    uint64_t key = 0;
    address from;
    struct ucred sender;
    struct msghdr message = {.msg_name = &from.name,
                             .msg_namelen = sizeof from.name,
                             .msg_iov = &(struct iovec){&key, sizeof key},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};

    const ssize_t size = recvmsg(door->socket, &message, 0);
    if (size != sizeof key || key != door->key || !CMSG_FIRSTHDR(&message))
        return size >= 0 || (errno != EBADF && errno != ENOTSOCK);
    memcpy(&sender, CMSG_DATA((struct cmsghdr *)control), sizeof sender);
    from.size = message.msg_namelen;
    answer(door, &from, sender.uid == getuid());
    return true;
}

static void *keep(void *argument)
{
    const struct ext_door *door = argument;

    prctl(PR_SET_NAME, "osc-ext-door");
    ext_wake_promptly();
    while (!door->closing && serve_knock(door))
        continue;
    return NULL;
}

static int start_keeper(struct ext_door *door)
{
    sigset_t all, previous;

    sigfillset(&all); /* the application's signals are not ours to take */
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const int error = pthread_create(&door->thread, NULL, keep, door);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}

int ext_door_open(void)
{
    ext_segment_card *card = &ext.segment->card;
    const address at = address_of(card);
    const int on = 1, fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return errno;
    struct ext_door *door = ext_alloc(sizeof *door);
    *door = (struct ext_door){.socket = fd, .file = card->fd, .key = card->key};
    const int error = setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0 ||
                              bind(fd, (const struct sockaddr *)&at.name, at.size) != 0
                          ? errno
                          : start_keeper(door);
    if (error) {
        close(fd);
        free(door);
        return error;
    }
    ext.segment->door = door;
    card->has_door = true;
    return 0;
}

/* The shutdown wakes the thread, and also refuses for a forked child's copy of the socket. */
void ext_door_close(void)
{
    struct ext_door *door = ext.segment->door;

    if (!door)
        return;
    door->closing = true;
    shutdown(door->socket, SHUT_RD);
    pthread_join(door->thread, NULL);
    close(door->socket);
    free(door);
    ext.segment->door = NULL;
}

/* ---- Another process's side ---- */

static int take_answer(int line, int *fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_LEN(sizeof(int))];
    struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};

    if (recvmsg(line, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0)
        return errno;
    if (!CMSG_FIRSTHDR(&message))
        return message.msg_flags & MSG_CTRUNC ? EMFILE : EACCES;
    memcpy(fd, CMSG_DATA((struct cmsghdr *)control), sizeof *fd);
    return 0;
}

/* Knocking again also finds out that the owner has died meanwhile. A signal ends a wait early, and a full door takes
 * no knock. */
static int await_answer(int line, uint64_t key, int *fd)
{
    int error = EAGAIN;

    for (uint64_t knock_at = 0; error == EAGAIN; error = take_answer(line, fd)) {
        if (ext_now_ns() >= knock_at) {
            if (send(line, &key, sizeof key, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
                knock_at = ext_now_ns() + KNOCK_AGAIN_MS * (uint64_t)1000000;
            else if (errno != EAGAIN)
                return errno;
        }
        poll(&(struct pollfd){line, ext_now_ns() < knock_at ? POLLIN : POLLIN | POLLOUT, 0}, 1, KNOCK_AGAIN_MS);
    }
    return error;
}

int ext_door_knock(const ext_segment_card *card, int *fd)
{
    const address at = address_of(card);
    const struct sockaddr any_name = {.sa_family = AF_UNIX};
    const int line = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    if (line < 0)
        return errno;
    const int error = bind(line, &any_name, sizeof any_name.sa_family) != 0 ||
                              connect(line, (const struct sockaddr *)&at.name, at.size) != 0
                          ? errno
                          : await_answer(line, card->key, fd);
    close(line);
    return error == EPIPE || error == ECONNRESET ? ECONNREFUSED : error;
}
