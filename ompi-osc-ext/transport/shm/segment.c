/* Making, growing and mapping segments. */
#include "transport/shm/segment.h"

#include "base/list.h"
#include "base/report.h"
#include "base/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { IDLE_VIEWS = 16, HUGE_PAGE = 2 * 1024 * 1024 };

struct ext_view {
    ext_list idle;
    uint64_t key;
    char *address;
    size_t size;
    unsigned users;
};

_Static_assert(sizeof(ext_header) <= EXT_GRANULE, "the header takes the first granule");

struct ext_mappings {
    uint64_t end_of_file; /* of the own segment */
    /* Unused views stay mapped for a while, since owners reuse their large blocks. */
    ext_map views;
    ext_list idle_views;
    unsigned idle_view_count;
};

void ext_segments_open(void)
{
    ext.segment = ext_zalloc(sizeof *ext.segment);
    ext.segment->card.fd = -1;
    ext.mappings = ext_zalloc(sizeof *ext.mappings);
    ext_list_init(&ext.mappings->idle_views);
}

void ext_segments_close(void)
{
    ext_segment_destroy();
    free(ext.mappings);
    free(ext.segment);
}

static int map_file(int fd, uint64_t reference, size_t size, int flags, char **address)
{
    void *wanted = flags & MAP_FIXED ? *address : NULL;
    void *mapped = mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_SHARED | flags, fd, (off_t)(reference & ~EXT_LARGE));
    if (mapped == MAP_FAILED)
        return errno;
    if (size >= HUGE_PAGE)
        madvise(mapped, size, MADV_HUGEPAGE);
    *address = mapped;
    return 0;
}

/* Growing the file past this limit would end the process with SIGXFSZ. */
static int check_file_size(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur ? EFBIG : 0;
}

int ext_segment_create(void)
{
    ext_segment_card *card = &ext.segment->card;
    char *address = NULL;

    card->pid = getpid();
    card->fd = ext_settings.shared_memory ? open("/dev/shm", O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0)
                                          : memfd_create("osc-ext", MFD_CLOEXEC);
    int error = card->fd < 0 || fchmod(card->fd, 0600) < 0 ? errno : check_file_size(sizeof(ext_header));
    if (!error)
        error = ext_segment_commit(0, sizeof(ext_header));
    if (!error && getrandom(&card->salt, sizeof card->salt, 0) < 0)
        error = errno;
    if (!error)
        error = map_file(card->fd, 0, sizeof(ext_header), MAP_POPULATE, &address);
    if (!address) {
        ext_segment_destroy();
        return error;
    }
    ext.mappings->end_of_file = EXT_GRANULE;
    card->address = (uintptr_t)address;
    ext.segment->header = (ext_header *)address;
    ext.segment->header->salt = card->salt;
    ext.segment->header->has_progress_thread = ext_settings.progress_thread;
    return 0;
}

const char *ext_segment_advice(int error)
{
    switch (error) {
    case EMFILE:
    case ENFILE:
        return "Close some files, or raise `ulimit -n`";
    case ENOMEM:
        return "Check `ulimit -v`, the job's memory limit and vm.max_map_count";
    case EFBIG:
        return "Raise `ulimit -f`";
    case ENOSPC:
        return "Make room in /dev/shm, or run with --mca osc_ext_shared_memory 0";
    default:
        return "Ranks on a host need a writable /dev/shm and each other's /proc/PID/fd. Where they can't have these, "
               "as in separate containers, run with --mca osc_ext_shared_memory 0";
    }
}

static void unmap_view(ext_view *view)
{
    ext_list_remove(&view->idle);
    ext.mappings->idle_view_count--;
    ext_map_erase(&ext.mappings->views, view->key);
    munmap(view->address, view->size);
    free(view);
}

void ext_segment_destroy(void)
{
    EXT_LIST_FOREACH (node, &ext.mappings->idle_views)
        unmap_view(EXT_CONTAINER(node, ext_view, idle));
    ext_map_clear(&ext.mappings->views);
    ext_segment_close(ext.segment);
    if (ext.segment->card.fd >= 0)
        close(ext.segment->card.fd);
    ext.segment->card.fd = -1;
}

int ext_segment_extend(size_t size, uint64_t *reference, char **address)
{
    *reference = ext_round_up(ext.mappings->end_of_file, size >= HUGE_PAGE ? HUGE_PAGE : EXT_GRANULE);
    int error = check_file_size(*reference + size);
    if (!error)
        error = map_file(ext.segment->card.fd, *reference, size, 0, address);
    if (!error)
        ext.mappings->end_of_file = *reference + size;
    return error;
}

int ext_segment_commit(uint64_t reference, size_t size)
{
    /* A signal undoes a whole call, so a large range is taken in steps that a profiler's timer lets finish. */
    enum { STEP = 16 * 1024 * 1024 };
    const int fd = ext.segment->card.fd;
    struct statvfs space;

    if (size > STEP && fstatvfs(fd, &space) == 0 && space.f_blocks && size / space.f_frsize > space.f_bavail)
        return ENOSPC;
    for (size_t done = 0; done < size;) {
        const size_t step = ext_min(size - done, STEP);
        if (fallocate(fd, 0, (off_t)((reference & ~EXT_LARGE) + done), (off_t)step) == 0)
            done += step;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

void ext_segment_discard(uint64_t reference, char *address, size_t size)
{
    munmap(address, size);
    fallocate(ext.segment->card.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)(reference & ~EXT_LARGE),
              (off_t)size);
}

bool ext_segment_has_plenty(size_t size)
{
    struct statvfs space;
    return fstatvfs(ext.segment->card.fd, &space) == 0 && space.f_bavail > space.f_blocks / 2 + size / space.f_frsize;
}

/* The file is opened for each mapping, so that peers cost no file descriptors. */
static int map_foreign(const ext_segment *segment, uint64_t reference, size_t size, int flags, char **address)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", segment->card.pid, segment->card.fd);
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return errno;
    uint64_t salt = 0; /* in another process namespace the path leads elsewhere */
    const bool genuine = pread(fd, &salt, sizeof salt, 0) == sizeof salt && salt == segment->card.salt;
    const int error = genuine ? map_file(fd, reference, size, flags, address) : ESRCH;
    close(fd);
    return error;
}

int ext_segment_open(ext_segment *segment)
{
    char *address = NULL;
    const int error = map_foreign(segment, 0, sizeof(ext_header), MAP_POPULATE, &address);
    segment->header = (ext_header *)address;
    return error;
}

void ext_segment_close(ext_segment *segment)
{
    EXT_MAP_FOREACH (slot, &segment->granules)
        munmap((void *)(uintptr_t)slot->value, EXT_GRANULE);
    ext_map_clear(&segment->granules);
    if (segment->header)
        munmap(segment->header, sizeof(ext_header));
    segment->header = NULL;
}

/* Takes an aligned range of addresses, for MAP_FIXED. */
static int reserve(size_t size, size_t alignment, char **address)
{
    size = ext_round_up(size, (size_t)getpagesize());
    char *room = mmap(NULL, size + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return errno;
    *address = (char *)ext_round_up((uintptr_t)room, alignment);
    if (*address != room)
        munmap(room, (size_t)(*address - room));
    munmap(*address + size, alignment - (size_t)(*address - room));
    return 0;
}

static char *must_map(const ext_segment *segment, uint64_t reference, size_t size, size_t alignment)
{
    char *address = NULL;
    int error = alignment > (size_t)getpagesize() ? reserve(size, alignment, &address) : 0;
    if (!error)
        error = map_foreign(segment, reference, size, address ? MAP_FIXED : 0, &address);
    if (error)
        ext_fatal("cannot map %zu bytes of the shared memory of process %d: %s. %s", size, segment->card.pid,
                  strerror(error), ext_segment_advice(error));
    return address;
}

static void *map_small(ext_segment *segment, uint64_t reference)
{
    const uint64_t start = reference - reference % EXT_GRANULE;
    char *granule = ext_map_pointer(&segment->granules, start);
    if (!granule) {
        granule = must_map(segment, start, EXT_GRANULE, 1);
        ext_map_set(&segment->granules, start, (uintptr_t)granule);
    }
    return granule + reference % EXT_GRANULE;
}

void *ext_segment_map(ext_segment *segment, uint64_t reference, size_t size, ext_view **view)
{
    return ext_segment_map_aligned(segment, reference, size, 1, view);
}

void *ext_segment_map_aligned(ext_segment *segment, uint64_t reference, size_t size, size_t alignment, ext_view **view)
{
    if (!(reference & EXT_LARGE)) {
        ext_view_release(view);
        return map_small(segment, reference);
    }
    const size_t skew = reference % (size_t)getpagesize();
    const uint64_t key = ext_mix(ext_mix(ext_mix(segment->card.salt + reference) + size) + alignment) | 1;
    ext_view *found = ext_map_pointer(&ext.mappings->views, key);
    if (!found) {
        found = ext_zalloc(sizeof *found);
        found->key = key;
        found->size = skew + size;
        found->address = must_map(segment, reference - skew, found->size, alignment);
        ext_map_set(&ext.mappings->views, key, (uintptr_t)found);
    } else if (!found->users) {
        ext_list_remove(&found->idle);
        ext.mappings->idle_view_count--;
    }
    found->users++;
    ext_view_release(view);
    *view = found;
    return found->address + skew;
}

void ext_view_release(ext_view **view)
{
    ext_view *released = *view;
    *view = NULL;
    if (!released || --released->users)
        return;
    ext_list_add(&ext.mappings->idle_views, &released->idle);
    if (++ext.mappings->idle_view_count > IDLE_VIEWS)
        unmap_view(EXT_CONTAINER(ext.mappings->idle_views.next, ext_view, idle));
}
