/* Counts of the pages and mappings that this process holds, and what the tests of memory share. */
#ifndef MEMORY_H
#define MEMORY_H

#include "load/usage.h"
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define KIB ((MPI_Aint)1 << 10)
#define MIB ((MPI_Aint)1 << 20)

/* The most that a rank keeps of freed memory, as docs/limits.md states it. */
#define KEPT (16 * MIB)

/* This process's segment; all zeros if it has none. */
static inline struct stat segment_file(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    struct stat file = {0};

    CHECK(descriptors != NULL);
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        char target[64] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
            strstr(target, "/memfd:osc-ext"))
            CHECK_EQ(fstatat(dirfd(descriptors), entry->d_name, &file, 0), 0);
    }
    closedir(descriptors);
    return file;
}

/* The bytes of it that have pages, whoever has touched them. */
static inline MPI_Aint segment_bytes(void)
{
    return segment_file().st_blocks * 512;
}

/* The bytes of a range that have pages. */
static inline MPI_Aint resident_bytes(const void *address, MPI_Aint size)
{
    const MPI_Aint page = getpagesize(), skew = (MPI_Aint)((uintptr_t)address % page);
    const MPI_Aint pages = (skew + size + page - 1) / page;
    unsigned char *present = zeroed(pages, 1);
    MPI_Aint count = 0;

    CHECK_EQ(mincore((char *)address - skew, skew + size, present), 0);
    for (MPI_Aint i = 0; i < pages; i++)
        count += present[i] & 1;
    free(present);
    return count * page;
}

/* Whether the kernel lists a flag for the mapping at an address: " sh" for shared, " hg" for huge pages wanted. */
static inline bool mapping_has(const void *address, const char *flag)
{
    FILE *maps = fopen("/proc/self/smaps", "r");
    char line[1024], *end;
    bool inside = false, found = false;

    CHECK(maps != NULL);
    while (fgets(line, sizeof line, maps)) {
        const uintptr_t first = strtoul(line, &end, 16);
        if (*end == '-')
            inside = first <= (uintptr_t)address && (uintptr_t)address < strtoul(end + 1, NULL, 16);
        else if (inside && strncmp(line, "VmFlags:", 8) == 0)
            found = strstr(line, flag);
    }
    fclose(maps);
    return found;
}

static inline void *alloc_mem(MPI_Aint size)
{
    void *block = NULL;
    MPI_Alloc_mem(size, MPI_INFO_NULL, &block);
    return block;
}

/* Collective. An allocated or shared window that nobody has touched. */
static inline void *allocate(enum flavor flavor, MPI_Aint size, const char *hints, MPI_Comm comm, MPI_Win *win)
{
    MPI_Info info = info_from(hints);
    void *base = NULL;

    (flavor == SHARED ? MPI_Win_allocate_shared : MPI_Win_allocate)(size, 1, info, comm, &base, win);
    MPI_Info_free(&info);
    return base;
}

static inline int64_t get_word(MPI_Win win, int target, MPI_Aint displacement)
{
    int64_t word;
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
    MPI_Get(&word, 1, WORD, target, displacement, 1, WORD, win);
    MPI_Win_unlock(target, win);
    return word;
}

/* Checks that a child's store does not reach its parent and, if `both_ways`, that the parent's does not reach the
 * child. It makes no MPI call. */
static inline bool is_private_after_fork(volatile int64_t *word, bool both_ways)
{
    const int64_t before = *word;
    int ends[2], status = -1;
    char token = 0;

    if (pipe(ends) != 0)
        return false;
    const pid_t child = fork();
    if (child == 0) {
        const bool unchanged = read(ends[0], &token, 1) == 1 && *word == before;
        *word = before + 2;
        _exit(!unchanged);
    }
    *word = before + both_ways;
    const bool ran = child > 0 && write(ends[1], &token, 1) == 1 && waitpid(child, &status, 0) == child;
    const bool kept = *word == before + both_ways;
    close(ends[0]);
    close(ends[1]);
    *word = before;
    return ran && status == 0 && kept;
}

#endif
