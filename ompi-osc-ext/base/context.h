/* All that a process's component changes while it runs. Each part has one owner, the file named beside it, which
 * defines the part's structure and is the only one to change it. Nothing in the component points into the context, so
 * a test can run many ranks in one process by exchanging it.
 *
 * Outside it are only the settings, which are fixed at the start, and what is attached to Open MPI's own objects.
 * The guard's mutex protects all parts, and the windows and peers that are reached from them. */
#ifndef EXT_BASE_CONTEXT_H
#define EXT_BASE_CONTEXT_H

#include "base/statistics.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    struct ext_guard {     /* base/wait.c */
        bool needed;       /* under MPI_THREAD_MULTIPLE or with a progress thread */
        bool networked;    /* other hosts may be waiting for us */
        int ticks;         /* left until an idle call drives progress */
        int (*poll)(void); /* the component's own progress, called with the lock held; returns a count of events */
        pthread_mutex_t mutex;
    } guard;
    ext_statistics statistics; /* everyone adds to them */

    struct ext_segment *segment;           /* transport/shm/segment.c: this process's own */
    struct ext_mappings *mappings;         /* transport/shm/segment.c */
    struct iovec *cma_blocks;              /* transport/shm/cma.c; NULL until it is needed */
    struct ext_errand_space *errand_space; /* transport/shm/errand.c; NULL until it is needed */
    struct ext_ucx *ucx;                   /* transport/ucx/worker.c */
    struct ext_peer *self;                 /* transport/peer.c; NULL until the first window */
    struct ext_peers *peers;               /* transport/peer.c */
    struct ext_channels *channels;         /* transport/channel.c */

    struct ext_pool *pool;           /* window/pool.c */
    struct ext_heap *heap;           /* window/heap.c; NULL until the first MPI_Alloc_mem */
    pthread_mutex_t fork_mutex;      /* window/heap.c */
    struct ext_directory *directory; /* window/directory.c */
    struct ext_families *families;   /* window/family.c */
    struct ext_retired *retired;     /* window/memory.c */
    struct ext_windows *windows;     /* window/window.c */

    struct ext_ops *ops;           /* origin/op.c */
    struct ext_traffic *traffic;   /* origin/link.c */
    struct ext_requests *requests; /* origin/request.c */

    struct ext_backlogs *backlogs;   /* target/dispatch.c */
    struct ext_breakages *breakages; /* target/breakage.c */

    struct ext_threads *threads; /* component/thread.c */
    bool named, started;         /* component/component.c: by the parameter `osc`; by the first window */
    int bursts_left;             /* component/component.c */
} ext_context;

extern ext_context ext;

static inline void ext_count_op(enum ext_path path, size_t bytes)
{
    ext.statistics.path[path].ops++;
    ext.statistics.path[path].bytes += bytes;
}

#endif
