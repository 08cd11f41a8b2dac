/* What this process holds of the heap, of memory, of the kernel's mappings and of file descriptors. */
#ifndef USAGE_H
#define USAGE_H

#include "fixture.h"
#include <dirent.h>
#include <malloc.h>

#define CHECK_BELOW(got, limit) check_below(got, limit, #got, __FILE__, __LINE__)

/* The limit itself passes. */
static inline void check_below(long long got, long long limit, const char *text, const char *file, int line)
{
    check_eq(got, got < limit ? got : limit, text, file, line);
}

struct usage {
    long heap_kib, shared_kib, peak_kib, mappings, descriptors;
};

static inline long status_field(const char *name)
{
    char line[256];
    long value = -1;
    FILE *file = fopen("/proc/self/status", "r");

    CHECK(file != NULL);
    while (fgets(line, sizeof(line), file))
        if (strncmp(line, name, strlen(name)) == 0)
            value = strtol(line + strlen(name), NULL, 10);
    fclose(file);
    CHECK(value >= 0);
    return value;
}

static inline struct usage usage_now(void)
{
    const struct mallinfo2 heap = mallinfo2();
    struct usage now = {.heap_kib = (long)(heap.uordblks + heap.hblkhd) / 1024,
                        .shared_kib = status_field("RssShmem:"),
                        .peak_kib = status_field("VmHWM:")};
    FILE *maps = fopen("/proc/self/maps", "r");
    DIR *descriptors = opendir("/proc/self/fd");

    CHECK(maps && descriptors);
    for (int c; (c = getc(maps)) != EOF;)
        now.mappings += c == '\n';
    while (readdir(descriptors))
        now.descriptors++;
    fclose(maps);
    closedir(descriptors);
    return now;
}

/* The allowances are for caches and for rings' pages, which fill at their own pace. */
static inline void check_no_growth(struct usage before, long heap_allowance_kib)
{
    const struct usage now = usage_now();

    printf("rank %d grew by %ld KiB of heap, %ld KiB of shared memory, %ld mappings and %ld descriptors\n", rank,
           now.heap_kib - before.heap_kib, now.shared_kib - before.shared_kib, now.mappings - before.mappings,
           now.descriptors - before.descriptors);
    CHECK_BELOW(now.heap_kib - before.heap_kib, heap_allowance_kib);
    CHECK_BELOW(now.shared_kib - before.shared_kib, 512);
    CHECK_BELOW(now.mappings - before.mappings, 8);
    CHECK_EQ(now.descriptors, before.descriptors);
}

/* Collective: the life of a window of one word, with a put round the ring if `used`. */
static inline void cycle(enum flavor flavor, MPI_Comm comm, MPI_Info info, bool used, int round)
{
    int64_t own = 0, *memory = &own, value = stamp(rank, round % 1000, 0);
    MPI_Aint mine, theirs = 0;
    MPI_Win win;

    if (flavor == CREATED) {
        MPI_Win_create(&own, WORDS(1), 1, info, comm, &win);
    } else if (flavor == ALLOCATED) {
        MPI_Win_allocate(WORDS(1), 1, info, comm, &memory, &win);
    } else {
        MPI_Win_create_dynamic(info, comm, &win);
        MPI_Win_attach(win, &own, WORDS(1));
    }
    if (used && flavor == DYNAMIC) {
        MPI_Get_address(&own, &mine);
        exchange_addresses(&mine, &theirs, 1);
    }
    if (used) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
        MPI_Put(&value, 1, WORD, right, theirs, 1, WORD, win);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
        CHECK_FILLED(memory, 1, left, round % 1000);
    }
    MPI_Win_free(&win);
}

#endif
