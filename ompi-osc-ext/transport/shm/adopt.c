/* Pages move by a copy into the segment's file, which is then mapped over them. A store between the two would be lost,
 * so the range is frozen first: a userfaultfd that nobody serves puts to sleep every thread that would change it, and
 * when they wake, they repeat their stores on the new pages. */
#include "transport/shm/adopt.h"

#include "base/report.h"
#include "transport/shm/segment.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef UFFD_USER_MODE_ONLY
#define UFFD_USER_MODE_ONLY 1
#endif

enum { STEP = 1024 }; /* pages that exist twice at a time */

/* A device writes to the pages that were pinned for it, whatever is mapped at their address by then. */
static bool has_pinned_pages(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    char line[128];
    bool pinned = !status;

    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "VmPin:", 6) || !strncmp(line, "VmLck:", 6))
            pinned |= strtoul(line + 6, NULL, 10) != 0;
    if (status)
        (void)fclose(status);
    return pinned;
}

/* Returns the descriptor, or -1. */
static int freeze(ext_pages pages, int flags)
{
    const struct uffdio_range range = {(uintptr_t)pages.address, pages.size};
    struct uffdio_api api = {.api = UFFD_API};
    struct uffdio_register watch = {.range = range, .mode = UFFDIO_REGISTER_MODE_MISSING | UFFDIO_REGISTER_MODE_WP};
    struct uffdio_writeprotect protect = {.range = range, .mode = UFFDIO_WRITEPROTECT_MODE_WP};
    const int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC | flags);

    if (fd < 0 || (!ioctl(fd, UFFDIO_API, &api) && !ioctl(fd, UFFDIO_REGISTER, &watch) &&
                   !ioctl(fd, UFFDIO_WRITEPROTECT, &protect)))
        return fd;
    close(fd);
    return -1;
}

/* Past the hooks of Open MPI and UCX, which take locks that a sleeping thread may hold. */
static bool map_over(ext_pages pages, int flags)
{
    return syscall(SYS_mmap, pages.address, pages.size, PROT_READ | PROT_WRITE, flags | MAP_FIXED,
                   flags & MAP_ANONYMOUS ? -1 : ext.segment->card.fd, pages.reference) != -1;
}

/* Reading a page that does not exist would put this thread to sleep too. */
static bool move_step(ext_pages pages, int page_map, uint64_t entries[STEP])
{
    const uint64_t present_or_swapped = (uint64_t)3 << 62;
    const size_t page = (size_t)getpagesize(), count = pages.size / page;
    const off_t first_entry = (off_t)((uintptr_t)pages.address / page * sizeof *entries);

    if (pread(page_map, entries, count * sizeof *entries, first_entry) != (ssize_t)(count * sizeof *entries))
        return false;
    for (size_t first = 0, end = 0; first < count; first = ++end) {
        while (end < count && entries[end] & present_or_swapped)
            end++;
        const size_t bytes = (end - first) * page;
        if (bytes && pwrite(ext.segment->card.fd, pages.address + first * page, bytes,
                            (off_t)(pages.reference + first * page)) != (ssize_t)bytes)
            return false;
    }
    return map_over(pages, MAP_SHARED);
}

/* Sets `*done` to the bytes that have moved. */
static const char *move_frozen(ext_pages pages, ext_writers writers, int page_map, uint64_t entries[STEP], size_t *done)
{
    const size_t step = STEP * (size_t)getpagesize();
    int frozen = freeze(pages, 0);

    /* Without privilege only instructions can be put to sleep: a system call that would write there fails. */
    if (frozen < 0 && !(writers.threads && writers.neighbours))
        frozen = freeze(pages, UFFD_USER_MODE_ONLY);
    if (frozen < 0 && writers.threads)
        return "other threads may write to its pages, and the kernel refuses userfaultfd";
    while (*done < pages.size &&
           move_step((ext_pages){pages.address + *done, ext_min(step, pages.size - *done), pages.reference + *done},
                     page_map, entries))
        *done += ext_min(step, pages.size - *done);
    if (frozen >= 0)
        close(frozen);
    return *done < pages.size ? "the kernel has no memory or mapping left" : NULL;
}

const char *ext_adopt(ext_pages pages, ext_writers writers)
{
    sigset_t all, before;
    size_t done = 0;

    if ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)pages.address < pages.size + (size_t)getpagesize())
        return "its pages hold the caller's stack";
    if (writers.neighbours && has_pinned_pages())
        return "a device may be writing to other bytes of its pages";
    const int page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (page_map < 0)
        return "/proc/self/pagemap cannot be opened";
    uint64_t *entries = ext_alloc(STEP * sizeof *entries);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const char *obstacle = move_frozen(pages, writers, page_map, entries, &done);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(entries);
    close(page_map);
    if (done)
        ext_pages_unregister(pages.address, done);
    if (done >= EXT_HUGE_PAGE)
        madvise(pages.address, done, MADV_HUGEPAGE);
    return obstacle;
}

bool ext_disown(ext_pages pages)
{
    ext_pages_unregister(pages.address, pages.size);
    return map_over(pages, MAP_PRIVATE | MAP_ANONYMOUS);
}

void ext_disown_lazily(ext_pages pages)
{
    map_over(pages, MAP_PRIVATE | MAP_NORESERVE);
}

void *ext_snapshot_take(ext_pages pages)
{
    void *copy = mmap(NULL, pages.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return NULL;
    if (pread(ext.segment->card.fd, copy, pages.size, (off_t)pages.reference) == (ssize_t)pages.size)
        return copy;
    munmap(copy, pages.size);
    return NULL;
}

void ext_snapshot_restore(ext_pages pages, void *snapshot)
{
    syscall(SYS_mremap, snapshot, pages.size, pages.size, MREMAP_MAYMOVE | MREMAP_FIXED, pages.address);
}

void ext_snapshot_drop(ext_pages pages, void *snapshot)
{
    munmap(snapshot, pages.size);
}
