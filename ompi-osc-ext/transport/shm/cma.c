/* The system calls behind cross-memory attach. */
#include "transport/shm/cma.h"

#include "base/report.h"
#include "base/thread.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum {
    BLOCKS_PER_CALL = 1024,  /* IOV_MAX */
    BYTES_PER_CALL = 1 << 30 /* a call moves less than 2 GiB */
};

void ext_cma_allow(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
}

static int copy_blocks(pid_t pid, const struct iovec *remote, size_t count, const struct iovec *local,
                       size_t local_count, bool write)
{
    ssize_t moved = (write ? process_vm_writev : process_vm_readv)(pid, local, local_count, remote, count, 0);
    if (moved < 0)
        return errno;
    for (size_t i = 0; i < local_count; i++)
        moved -= (ssize_t)local[i].iov_len;
    return moved ? EFAULT : 0;
}

static void copy_or_end(const ext_segment *segment, const struct iovec *remote, size_t count, const struct iovec *local,
                        size_t local_count, bool write)
{
    const int error = copy_blocks(segment->card.pid, remote, count, local, local_count, write);
    if (error)
        ext_fatal("cannot %s window memory at %p in process %d: %s", write ? "write" : "read", remote->iov_base,
                  segment->card.pid, strerror(error));
}

void ext_cma_copy_lists(const ext_segment *segment, const struct iovec *remote, const struct iovec *local, size_t count,
                        bool write)
{
    copy_or_end(segment, remote, count, local, count, write);
}

int ext_cma_try(pid_t pid, uintptr_t remote, void *local, size_t bytes, bool write)
{
    return copy_blocks(pid, &(struct iovec){(void *)remote, bytes}, 1, &(struct iovec){local, bytes}, 1, write);
}

bool ext_cma_is_likely(void)
{
    FILE *yama = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
    const bool only_root = yama && fgetc(yama) >= '2';

    if (yama)
        (void)fclose(yama);
    return !only_root && prctl(PR_GET_DUMPABLE) == 1 && ext_cma_probe(ext.segment) == 0;
}

int ext_cma_probe(const ext_segment *segment)
{
    const uintptr_t probe = segment->card.address + offsetof(ext_header, probe);
    uint64_t word = 0;

    if (!ext_segment_pid_holds(segment))
        return ESRCH;
    const int error = ext_cma_try(segment->card.pid, probe, &word, sizeof word, false);
    return error ? error : ext_cma_try(segment->card.pid, probe, &word, sizeof word, true);
}

/* Returns the number of blocks with the new one, which may have become part of the one before. */
static size_t list_block(struct iovec *blocks, size_t count, uintptr_t address, size_t length)
{
    if (count && (uintptr_t)blocks[count - 1].iov_base + blocks[count - 1].iov_len == address) {
        blocks[count - 1].iov_len += length;
        return count;
    }
    blocks[count] = (struct iovec){(void *)address, length};
    return count + 1;
}

void ext_cma_copy(const ext_segment *segment, ext_cursor *remote, void *packed, size_t bytes, bool write)
{
    ext_thread *me = ext_me();
    if (EXT_UNLIKELY(!me->cma_blocks))
        me->cma_blocks = ext_alloc(BLOCKS_PER_CALL * sizeof *me->cma_blocks);
    struct iovec *blocks = me->cma_blocks;
    size_t count = 0, listed = 0, done = 0;

    while (listed < bytes) {
        const ext_run piece = ext_cursor_take(remote, ext_min(bytes - listed, BYTES_PER_CALL / 2));
        for (uint64_t i = 0; i < piece.count; i++) {
            count = list_block(blocks, count, ext_run_block(&piece, i), piece.length);
            listed += piece.length;
            if (count < BLOCKS_PER_CALL && listed < bytes && listed - done < BYTES_PER_CALL / 2)
                continue;
            copy_or_end(segment, blocks, count, &(struct iovec){(char *)packed + done, listed - done}, 1, write);
            count = 0;
            done = listed;
        }
    }
}

static void free_blocks(ext_thread *thread)
{
    free(thread->cma_blocks);
    thread->cma_blocks = NULL;
}

void ext_cma_close(void)
{
    ext_threads_visit(free_blocks);
}
