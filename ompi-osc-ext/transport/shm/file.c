/* Opening and mapping a segment's file, whichever process owns it. */
#include "transport/shm/file.h"

#include "transport/shm/door.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static bool proc_knows_number(const ext_segment *segment)
{
    return ext_segment_pid_holds(segment) && ext_proc_knows_own_number();
}

/* Mounted with hidepid, /proc denies that a process exists where it would otherwise refuse. */
static bool is_hidden(pid_t pid)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/fd", pid);
    return access(path, F_OK) != 0 && kill(pid, 0) == 0;
}

/* The /proc of a process that is exiting refuses, like that of another user's; but it shows no memory any more. */
static bool has_exited(pid_t pid)
{
    char path[32], first = 0;
    (void)snprintf(path, sizeof path, "/proc/%d/statm", pid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return kill(pid, 0) != 0 && errno == ESRCH;
    const bool empty = read(fd, &first, 1) < 0 || first == '0';
    close(fd);
    return empty;
}

/* Why neither /proc, which gave `error`, nor the door has led to the file. */
static int explain(const ext_segment *segment, int error)
{
    const ext_segment_card *card = &segment->card;

    if (card->has_door && card->net_space == ext.segment->card.net_space)
        return EOWNERDEAD;
    if (proc_knows_number(segment) &&
        (((error == ENOENT || error == ESRCH) && kill(card->pid, 0) == 0) || has_exited(card->pid)))
        return EOWNERDEAD;
    return card->has_door ? ENETUNREACH : error;
}

/* Once the owner has ended, its number and its door's name may lead elsewhere. */
static int check_salt(const ext_segment_card *card, int fd)
{
    uint64_t salt = 0;

    if (pread(fd, &salt, sizeof salt, 0) == sizeof salt && salt == card->salt)
        return 0;
    close(fd);
    return ESRCH;
}

static int open_through_proc(const ext_segment *segment, int *fd)
{
    char path[64];

    if (!proc_knows_number(segment))
        return EACCES;
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", segment->card.pid, segment->card.fd);
    *fd = open(path, O_RDWR | O_CLOEXEC);
    if (*fd >= 0)
        return check_salt(&segment->card, *fd);
    const int error = errno;
    return error == ENOENT && is_hidden(segment->card.pid) ? EACCES : error;
}

/* Another process's file is opened for each mapping, so that peers cost no file descriptors. */
int ext_file_open(const ext_segment *segment, int *fd)
{
    *fd = segment->card.fd;
    if (segment == ext.segment)
        return 0;
    const int refusal = open_through_proc(segment, fd);
    if (!refusal)
        return 0;
    const int error = ext_door_knock(&segment->card, fd);
    if (error == ECONNREFUSED)
        return explain(segment, refusal);
    if (error)
        return error;
    return check_salt(&segment->card, *fd) ? EOWNERDEAD : 0;
}

void ext_file_close(const ext_segment *segment, int fd)
{
    if (segment != ext.segment)
        close(fd);
}

/* Takes addresses for MAP_FIXED. */
static char *reserve(ext_stretch wanted)
{
    char *room = mmap(NULL, wanted.size + wanted.alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return NULL;
    const size_t before = (wanted.start - (uintptr_t)room) & (wanted.alignment - 1);
    if (before)
        munmap(room, before);
    munmap(room + before + wanted.size, wanted.alignment - before);
    return room + before;
}

int ext_file_map(const ext_segment *segment, ext_stretch wanted, int flags, char **address)
{
    int fd, error = ext_file_open(segment, &fd);
    if (error)
        return error;
    char *place = wanted.alignment ? reserve(wanted) : NULL, *mapped = MAP_FAILED;
    if (place || !wanted.alignment)
        mapped = mmap(place, wanted.size, PROT_READ | PROT_WRITE, MAP_SHARED | flags | (place ? MAP_FIXED : 0), fd,
                      (off_t)wanted.start);
    if (mapped == MAP_FAILED) {
        error = errno;
        if (place)
            munmap(place, wanted.size);
    } else {
        *address = mapped;
    }
    ext_file_close(segment, fd);
    return error;
}
