/* Reads the host's memory, and the limits of the process's control group and of those above it. */
#include "transport/shm/capacity.h"

#include "base/util.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define NO_LIMIT (UINT64_MAX / 2)

static uint64_t number_in(const char *path)
{
    char text[32] = "", *end;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return NO_LIMIT;
    const bool got = read(fd, text, sizeof text - 1) > 0;
    close(fd);
    const uint64_t number = strtoull(text, &end, 10);
    return got && end != text ? number : NO_LIMIT;
}

/* In a container the upper part of the group's path may be missing, and its limit is at the root. */
static uint64_t least_above(const char *root, const char *group, const char *file)
{
    const size_t room = strlen(root) + strlen(group) + strlen(file) + 2;
    char *path = malloc(room);
    uint64_t least = NO_LIMIT;

    for (int length = (int)strlen(group); path && length >= 0; length--)
        if (group[length] == '/' || !group[length]) {
            (void)snprintf(path, room, "%s%.*s/%s", root, length, group, file);
            least = ext_min(least, number_in(path));
        }
    free(path);
    return least;
}

/* A line is NUMBER:CONTROLLERS:GROUP. Version 2 of control groups names no controllers. */
static uint64_t limit_in(char *line, uint64_t swap)
{
    static const char first[] = "/sys/fs/cgroup/memory", second[] = "/sys/fs/cgroup";
    char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;

    if (!group)
        return NO_LIMIT;
    *group++ = '\0';
    group[strcspn(group, "\n")] = '\0';
    if (!*controllers)
        return least_above(second, group, "memory.max") + ext_min(swap, least_above(second, group, "memory.swap.max"));
    if (!strstr(controllers, "memory"))
        return NO_LIMIT;
    return ext_min(least_above(first, group, "memory.limit_in_bytes") + swap,
                   least_above(first, group, "memory.memsw.limit_in_bytes"));
}

ext_capacity ext_capacity_read(void)
{
    struct sysinfo host = {0};
    char *line = NULL;
    size_t room = 0;

    sysinfo(&host);
    const uint64_t swap = (uint64_t)host.totalswap * host.mem_unit;
    ext_capacity capacity = {.bytes = (uint64_t)host.totalram * host.mem_unit + swap,
                             .strict = number_in("/proc/sys/vm/overcommit_memory") == 2};
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return capacity;
    while (getline(&line, &room, groups) > 0) {
        const uint64_t limit = limit_in(line, swap);
        capacity.of_job |= limit < capacity.bytes;
        capacity.bytes = ext_min(capacity.bytes, limit);
    }
    free(line);
    (void)fclose(groups);
    return capacity;
}
