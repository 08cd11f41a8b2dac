/* Making, growing and mapping segments.
 *
 * A range is reached through a "tile": a mapping of an aligned stretch of the file, which serves every range in it.
 * Tiles are the first 16 MiB, the first 1 GiB, and then each 64 GiB, so a segment takes a few mappings however many
 * windows it holds. They reach past the end of the file, which costs addresses only. Under `ulimit -v` addresses are
 * scarce: tiles are then small, and a range that would fill much of one is mapped by itself. The tiles that stay mapped
 * for good are smaller still, since every rank on the host adds some. */
#include "transport/shm/segment.h"

#include "base/report.h"
#include "base/settings.h"
#include "base/system.h"
#include "transport/shm/capacity.h"
#include "transport/shm/door.h"
#include "transport/shm/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_TILE ((size_t)64 << 30)

enum {
    SMALLEST_TILE = 64 << 10,
    FIRST_TILE = 16 << 20, /* has small pages, so that a few small windows take little memory */
    TILE_STEP = 64,
    TILES_IN_LIMIT = 1024, /* under `ulimit -v` */
    RANGES_IN_TILE = 8,    /* at least, in a tile of the largest size */
    KEPT_IN_TILE = 16,     /* under `ulimit -v`: tiles that stay for good, in one of the largest size */
    IDLE_TILES = 64        /* of the largest size, or as many bytes, stay mapped while nothing uses them */
};

struct ext_view {
    ext_list in_segment, idle;
    uint64_t key, users;
    char *address;
    size_t size, weight; /* the weight counts against the leeway while it is idle */
    bool foreign;
    bool for_good; /* the segment is one of the users */
};

struct ext_mappings {
    uint64_t length; /* of the own segment's file */
    ext_capacity capacity;
    uint64_t capacity_read; /* when, or 0 */
    ext_map views;
    ext_list idle_views; /* the longest idle first */
    size_t idle_weight;
    size_t borrowed;                      /* bytes in use of the views of other segments */
    uint64_t address_limit;               /* `ulimit -v`, as of the last mapping */
    size_t largest_tile, largest_granted; /* the first is also within `ulimit -v` */
};

void ext_segments_open(void)
{
    ext.segment = ext_zalloc(sizeof *ext.segment);
    ext.segment->card.fd = -1;
    ext.mappings = ext_zalloc(sizeof *ext.mappings);
    ext.mappings->largest_tile = ext.mappings->largest_granted = LARGEST_TILE;
    ext.mappings->address_limit = RLIM_INFINITY;
    ext_list_init(&ext.mappings->idle_views);
}

void ext_segments_close(void)
{
    ext_segment_destroy();
    ext_map_clear(&ext.mappings->views);
    free(ext.mappings);
    free(ext.segment);
}

const char *ext_segment_advice(int error)
{
    switch (error) {
    case EMFILE:
    case ENFILE:
        return "Close some files, or raise `ulimit -n`";
    case ENOMEM:
    case ENOSPC:
        return "Check the host's memory, the job's memory limit, `ulimit -v` and vm.max_map_count";
    case EFBIG:
        return "Raise `ulimit -f`";
    case EOWNERDEAD:
        return "That process has died or left MPI: look for the first failure in the job's output";
    case ENETUNREACH:
        return "Ranks on a host that can't open each other's /proc/PID/fd must share a network namespace";
    default:
        return "Ranks on a host need memfd_create and one user, and must not change their credentials or stop being "
               "dumpable after their first window. Otherwise run with --mca osc_ext_shared_memory 0";
    }
}

static uint64_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

/* ---- Views ---- */

static void unmap_view(ext_view *view)
{
    if (ext_listed(&view->idle))
        ext.mappings->idle_weight -= view->weight;
    ext.mappings->borrowed -= view->users && view->foreign ? view->size : 0;
    ext_list_remove(&view->idle);
    ext_list_remove(&view->in_segment);
    ext_map_erase(&ext.mappings->views, view->key);
    if (view->users == view->for_good) /* else MPI is ending, and the application still has memory in it */
        munmap(view->address, view->size);
    free(view);
}

static void unmap_idle_views(size_t weight_left)
{
    EXT_LIST_FOREACH (node, &ext.mappings->idle_views) {
        if (ext.mappings->idle_weight <= weight_left)
            return;
        unmap_view(EXT_CONTAINER(node, ext_view, idle));
    }
}

size_t ext_segments_leeway(void)
{
    return IDLE_TILES * ext.mappings->largest_tile;
}

ext_view *ext_view_retain(ext_view *view)
{
    if (view)
        view->users++;
    return view;
}

void ext_view_release(ext_view **view)
{
    ext_view *released = *view;
    *view = NULL;
    if (!released || --released->users)
        return;
    ext.mappings->borrowed -= released->foreign ? released->size : 0;
    if (released->weight > ext_segments_leeway()) {
        unmap_view(released);
        return;
    }
    ext_list_add(&ext.mappings->idle_views, &released->idle);
    ext.mappings->idle_weight += released->weight;
    unmap_idle_views(ext_segments_leeway());
}

static ext_stretch with_alignment(uint64_t start, size_t size, size_t alignment)
{
    const bool aligns = alignment > (size_t)getpagesize() || size >= EXT_HUGE_PAGE;
    return (ext_stretch){start, size, aligns ? ext_max(alignment, EXT_HUGE_PAGE) : 0};
}

static ext_stretch pages_round(ext_stretch range)
{
    const size_t page = (size_t)getpagesize(), skew = range.start % page;
    return with_alignment(range.start - skew, ext_round_up(skew + range.size, page), range.alignment);
}

static ext_stretch tile_round(ext_stretch range, bool for_good)
{
    const size_t usual = ext.mappings->largest_tile;
    const size_t largest = for_good && usual < LARGEST_TILE ? ext_max(usual / KEPT_IN_TILE, SMALLEST_TILE) : usual;
    const uint64_t end = range.start + range.size;
    size_t size = FIRST_TILE;

    while (size < largest && (size < end || (size == FIRST_TILE && range.size >= EXT_HUGE_PAGE)))
        size *= TILE_STEP;
    size = ext_min(size, largest);
    const uint64_t start = range.start & ~(uint64_t)(size - 1);
    if (end > start + size || range.size > largest / RANGES_IN_TILE)
        return pages_round(range);
    return with_alignment(start, size, range.alignment);
}

static uint64_t key_of(const ext_segment *segment, ext_stretch mapped)
{
    return ext_mix(ext_mix(segment->card.salt + mapped.start) + mapped.size + mapped.alignment / EXT_HUGE_PAGE) | 1;
}

static int find_or_map(ext_segment *segment, ext_stretch wanted, bool huge, ext_view **view)
{
    struct ext_mappings *mappings = ext.mappings;
    const uint64_t key = key_of(segment, wanted);
    char *address = NULL;

    *view = ext_map_pointer(&mappings->views, key);
    if (*view)
        return 0;
    const int error = ext_file_map(segment, wanted, 0, &address);
    if (error)
        return error;
    if (huge || wanted.size > FIRST_TILE)
        madvise(address, wanted.size, MADV_HUGEPAGE);
    if (segment != ext.segment)
        madvise(address, wanted.size, MADV_DONTDUMP);
    *view = ext_alloc(sizeof **view);
    **view = (ext_view){.key = key,
                        .address = address,
                        .size = wanted.size,
                        .foreign = segment != ext.segment,
                        .weight = ext_max(wanted.size, ext_min(mappings->largest_tile, FIRST_TILE) / RANGES_IN_TILE)};
    ext_list_add(&segment->views, &(*view)->in_segment);
    ext_map_set(&mappings->views, key, (uintptr_t)*view);
    return 0;
}

EXT_OUT_OF_LINE static int add_view(ext_segment *segment, ext_stretch range, bool for_good, ext_stretch *mapped,
                                    ext_view **view)
{
    struct ext_mappings *mappings = ext.mappings;
    mappings->address_limit = limit_of(RLIMIT_AS);
    const uint64_t share = ext_max(mappings->address_limit / TILES_IN_LIMIT, SMALLEST_TILE);
    const bool huge = range.size >= EXT_HUGE_PAGE;

    mappings->largest_tile = ext_min(mappings->largest_granted, (size_t)1 << (63 - __builtin_clzll(share)));
    const ext_stretch tile = *mapped = tile_round(range, for_good);
    int error = find_or_map(segment, tile, huge, view);
    if (error != ENOMEM && error != EAGAIN && error != EINVAL) /* the second under mlockall, the third in Valgrind */
        return error;
    unmap_idle_views(0);
    *mapped = pages_round(range);
    error = find_or_map(segment, *mapped, huge, view);
    if (!error && mapped->size < tile.size)
        mappings->largest_tile = mappings->largest_granted = ext_max(tile.size / RANGES_IN_TILE, SMALLEST_TILE);
    return error;
}

static int map_range(ext_segment *segment, ext_stretch range, bool for_good, ext_view **view, char **address)
{
    ext_stretch mapped = tile_round(range, for_good);
    ext_view *found = ext_map_pointer(&ext.mappings->views, key_of(segment, mapped));

    const int error = found ? 0 : add_view(segment, range, for_good, &mapped, &found);
    if (error)
        return error;
    if (ext_listed(&found->idle))
        ext.mappings->idle_weight -= found->weight;
    ext_list_remove(&found->idle);
    ext.mappings->borrowed += !found->users && found->foreign ? found->size : 0;
    found->users++;
    ext_view_release(view);
    *view = found;
    *address = found->address + (range.start - mapped.start);
    return 0;
}

/* ---- This process's segment ---- */

static int map_header(ext_segment *segment)
{
    char *address = NULL;
    const int error = ext_file_map(segment, (ext_stretch){.size = sizeof(ext_header)}, MAP_POPULATE, &address);
    segment->header = (ext_header *)address;
    ext_list_init(&segment->views);
    return error;
}

/* Growing the file past `ulimit -f` would end the process with SIGXFSZ. */
static int lengthen(uint64_t length)
{
    const uint64_t limit = limit_of(RLIMIT_FSIZE);
    if (length > limit)
        return EFBIG;
    if (length <= ext.mappings->length)
        return 0;
    length = ext_min(ext_round_up(length, EXT_HUGE_PAGE), limit);
    if (ftruncate(ext.segment->card.fd, (off_t)length) != 0)
        return errno;
    ext.mappings->length = length;
    return 0;
}

/* A signal undoes a whole call, so a large range is taken in steps that a profiler's timer lets finish. */
static int commit(uint64_t reference, size_t size)
{
    enum { STEP = 16 << 20 };
    for (size_t done = 0; done < size;) {
        const size_t step = ext_min(size - done, STEP);
        if (fallocate(ext.segment->card.fd, 0, (off_t)(reference + done), (off_t)step) == 0)
            done += step;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

int ext_segment_create(void)
{
    ext_segment_card *card = &ext.segment->card;
    uint64_t random[3];

    card->pid = getpid();
    card->pid_space = ext_namespace("/proc/self/ns/pid");
    card->net_space = ext_namespace("/proc/self/ns/net");
    card->fd = memfd_create("osc-ext", MFD_CLOEXEC);
    int error = card->fd < 0 || fchmod(card->fd, 0600) < 0 ? errno : lengthen(sizeof(ext_header));
    if (!error)
        error = commit(0, sizeof(ext_header));
    if (!error && getrandom(random, sizeof random, 0) < 0)
        error = errno;
    if (!error)
        error = map_header(ext.segment);
    if (error) {
        ext_segment_destroy();
        return error;
    }
    card->salt = random[0];
    card->door = random[1];
    card->key = random[2];
    card->address = (uintptr_t)ext.segment->header;
    ext.segment->header->salt = card->salt;
    return 0;
}

void ext_segment_destroy(void)
{
    ext_door_close();
    ext_segment_close(ext.segment);
    if (ext.segment->card.fd >= 0)
        close(ext.segment->card.fd);
    ext.segment->card.fd = -1;
    ext.mappings->length = 0;
}

/* Reading it takes several files, and it seldom changes. */
static ext_capacity capacity(void)
{
    enum { LIFE_NS = 1000000000 };
    struct ext_mappings *mappings = ext.mappings;
    const uint64_t now = ext_now_ns();

    if (!mappings->capacity_read || now - mappings->capacity_read > LIFE_NS) {
        mappings->capacity = ext_capacity_read();
        mappings->capacity_read = now;
    }
    return mappings->capacity;
}

int ext_segment_check_size(size_t size)
{
    return size >= EXT_HUGE_PAGE && size > capacity().bytes ? ENOMEM : 0;
}

int ext_segment_provide(uint64_t reference, size_t size)
{
    int error = lengthen(reference + size);
    if (error)
        return error;
    ext_segment_discard(ext.segment, reference,
                        size); /* a peer's late access to an earlier block may have left a page */
    /* Strict accounting answers a page fault beyond its limit with SIGBUS. */
    if (size >= EXT_HUGE_PAGE && capacity().strict && (error = commit(reference, size)))
        ext_segment_discard(ext.segment, reference, size);
    return error;
}

int ext_segment_map_own(uint64_t reference, size_t size, size_t alignment, ext_view **view, char **address)
{
    return map_range(ext.segment, (ext_stretch){reference, size, alignment}, false, view, address);
}

/* ---- Other processes' segments ---- */

int ext_segment_open(ext_segment *segment)
{
    return map_header(segment);
}

void ext_segment_close(ext_segment *segment)
{
    if (!segment->header)
        return;
    EXT_LIST_FOREACH (node, &segment->views)
        unmap_view(EXT_CONTAINER(node, ext_view, in_segment));
    munmap(segment->header, sizeof(ext_header));
    segment->header = NULL;
    segment->front_size = 0;
}

static _Noreturn void cannot_map(const ext_segment *segment, size_t size, int error)
{
    ext_fatal("cannot map %zu bytes of the shared memory of process %d: %s. %s", size, segment->card.pid,
              strerror(error), ext_segment_advice(error));
}

void *ext_segment_map_aligned(ext_segment *segment, uint64_t reference, size_t size, size_t alignment, ext_view **view)
{
    char *address = NULL;
    const int error = map_range(segment, (ext_stretch){reference, size, alignment}, false, view, &address);
    if (error)
        cannot_map(segment, size, error);
    return address;
}

void *ext_segment_map(ext_segment *segment, uint64_t reference, size_t size, ext_view **view)
{
    if (reference + size > segment->front_size || size >= EXT_HUGE_PAGE)
        return ext_segment_map_aligned(segment, reference, size, 1, view);
    ext_view_release(view);
    return segment->front + reference;
}

/* Under `ulimit -v`, most of the address space is left to the application. */
void *ext_segment_map_if_room(ext_segment *segment, uint64_t reference, size_t size, ext_view **view)
{
    const struct ext_mappings *mappings = ext.mappings;
    char *address = NULL;

    if (reference + size <= segment->front_size)
        return ext_segment_map(segment, reference, size, view);
    ext_view_release(view);
    if (mappings->borrowed + size > mappings->address_limit / 2)
        return NULL;
    const int error = map_range(segment, (ext_stretch){reference, size, 1}, false, view, &address);
    if (error && error != ENOMEM)
        cannot_map(segment, size, error);
    return address;
}

EXT_OUT_OF_LINE static void *keep_mapped(ext_segment *segment, uint64_t reference, size_t size)
{
    ext_view *view = NULL;
    char *address = NULL;

    const int error = map_range(segment, (ext_stretch){reference, size, 1}, true, &view, &address);
    if (error)
        cannot_map(segment, size, error);
    view->users -= view->for_good;
    view->for_good = true;
    if (address == view->address + reference) {
        segment->front = view->address;
        segment->front_size = view->size;
    }
    return address;
}

void *ext_segment_map_for_good(ext_segment *segment, uint64_t reference, size_t size)
{
    return EXT_LIKELY(reference + size <= segment->front_size) ? segment->front + reference
                                                               : keep_mapped(segment, reference, size);
}

/* ---- Pages ---- */

void ext_segment_discard(const ext_segment *segment, uint64_t reference, size_t size)
{
    int fd;
    if (ext_file_open(segment, &fd) != 0)
        return;
    fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)reference, (off_t)size);
    ext_file_close(segment, fd);
}

size_t ext_pages_in_a_row(char *address, size_t most)
{
    const size_t page = (size_t)getpagesize();
    unsigned char present[256];
    size_t found = 0;

    while (found < most) {
        const size_t count = ext_min(sizeof present, (most - found) / page);
        if (mincore(address + found, count * page, present) != 0)
            return found;
        for (size_t i = 0; i < count; i++, found += page)
            if (!(present[i] & 1))
                return found;
    }
    return found;
}

/* Open MPI and UCX both intercept this call. */
void ext_pages_unregister(void *address, size_t size)
{
    const size_t skew = (uintptr_t)address % (size_t)getpagesize();
    madvise((char *)address - skew, skew + size, MADV_DONTNEED);
}
