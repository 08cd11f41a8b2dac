/* Cross-memory attach: the kernel copies to or from another process on this host. */
#ifndef EXT_TRANSPORT_SHM_CMA_H
#define EXT_TRANSPORT_SHM_CMA_H

#include "data/cursor.h"
#include "transport/shm/segment.h"

#include <sys/uio.h>

/* Lets other processes of this user attach to this one, where Yama would let only ancestors. */
void ext_cma_allow(void);

/* Whether, as far as this process can tell by itself, it may attach to others and they to it. */
bool ext_cma_is_likely(void);

/* 0 if the kernel lets us read and write the segment's owner, else an errno. */
int ext_cma_probe(const ext_segment *segment);

/* Copies one block to or from a process. Returns 0 or an errno. */
int ext_cma_try(pid_t pid, uintptr_t remote, void *local, size_t bytes, bool write);

/* Copies between packed memory here and the cursor's next `bytes` in the segment's owner. */
void ext_cma_copy(const ext_segment *segment, ext_cursor *remote, void *packed, size_t bytes, bool write);

/* The same between two lists of blocks, which are as long in pairs. */
void ext_cma_copy_lists(const ext_segment *segment, const struct iovec *remote, const struct iovec *local, size_t count,
                        bool write);

void ext_cma_close(void);

#endif
