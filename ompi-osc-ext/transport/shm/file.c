/* Opening and mapping a segment's file, whichever process owns it. */
#include "transport/shm/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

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

static int explain(const ext_segment_card *card, int error)
{
    if (!card->pid_space || card->pid_space != ext.segment->card.pid_space)
        return error;
    const bool closed = (error == ENOENT || error == ESRCH) && kill(card->pid, 0) == 0;
    return closed || has_exited(card->pid) ? EOWNERDEAD : error;
}

/* Another process's file is opened for each mapping, so that peers cost no file descriptors. */
int ext_file_open(const ext_segment *segment, int *fd)
{
    char path[64];
    uint64_t salt = 0;

    *fd = segment->card.fd;
    if (segment == ext.segment)
        return 0;
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", segment->card.pid, segment->card.fd);
    *fd = open(path, O_RDWR | O_CLOEXEC);
    if (*fd < 0)
        return explain(&segment->card, errno);
    if (pread(*fd, &salt, sizeof salt, 0) == sizeof salt && salt == segment->card.salt)
        return 0;
    close(*fd); /* in another process namespace the path leads elsewhere */
    return explain(&segment->card, ESRCH);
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
