/* All that a process's component changes while it runs. Each part has one owner, the file named beside it, which
 * defines the part's structure and is the only one to change it. Nothing in the component points into the context, so
 * a test can run many ranks in one process by exchanging it.
 *
 * Outside it are only the settings, which are fixed at the start, and what is attached to Open MPI's own objects.
 * The guard protects all parts, and the windows and peers that are reached from them. What the fast paths read without
 * it is atomic. */
#ifndef EXT_BASE_CONTEXT_H
#define EXT_BASE_CONTEXT_H

#include "base/statistics.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    struct ext_guard { /* base/guard.c */
        _Atomic(struct ext_thread *) owner;
        atomic_bool locked;         /* the mutex; only a hint */
        atomic_uint waiting;        /* threads that sleep on the mutex */
        struct ext_thread *holder;  /* the owner, if it has entered as such; NULL if the mutex is held */
        struct ext_thread *deposed; /* a former owner that may still be inside */
        struct ext_thread *last;    /* the last to take the mutex, `streak` times in a row */
        unsigned streak;
        bool may_be_owned;
        atomic_bool prepared;
        pthread_mutex_t mutex;
    } guard;
    struct ext_threads *threads; /* base/thread.c; not under the guard */
    ext_statistics statistics;   /* everyone adds to them */
    int (*poll)(void);           /* component/component.c: one round of the component's own progress */
    void (*on_leaving)(void);    /* component/thread.c: for the end of a call, if there is a progress thread */
    struct { /* target/progress.c: what the progress threads see of the application's rounds, without the guard */
        _Atomic(uint64_t) when;
        atomic_uint events;
        atomic_int giving_way;  /* waiting threads that may have yielded their core; changed under the guard */
        unsigned rounds, draws; /* the application's alone; and the coins that anyone has tossed */
    } polling;
    char *loss;         /* base/report.c: the first loss of a peer, which is to end the job */
    bool lacks_cma;     /* transport/peer.c: CMA to or from this process is off or refused */
    bool accelerated;   /* base/accelerator.c: a pointer may be a device's */
    bool serves_device; /* life/: some window has had such memory */
    bool networked;     /* transport/channel.c: other hosts may be waiting for us */

    struct ext_segment *segment;   /* transport/shm/segment.c: this process's own */
    struct ext_mappings *mappings; /* transport/shm/segment.c */
    struct ext_ucx *ucx;           /* transport/ucx/worker.c */
    struct ext_peer *self;         /* transport/peer.c; NULL until the first window */
    struct ext_peers *peers;       /* transport/peer.c */
    struct ext_channels *channels; /* transport/channel.c */
    struct ext_intake *intake;     /* transport/intake.c */

    struct ext_pool *pool;             /* window/pool.c */
    struct ext_heap *heap;             /* window/heap.c; NULL until the first MPI_Alloc_mem */
    struct ext_chunks *favoured;       /* window/chunks.c: the pool's or the heap's, if they may keep a large spare */
    pthread_mutex_t fork_mutex;        /* window/heap.c */
    struct ext_directory *directory;   /* window/directory.c */
    struct ext_families *families;     /* window/family.c */
    struct ext_retired *retired;       /* window/memory.c */
    struct ext_quarantine *quarantine; /* window/quarantine.c; NULL unless a memory checker watches */
    struct ext_windows *windows;       /* window/window.c */

    struct ext_ops *ops;             /* origin/op.c */
    struct ext_traffic *traffic;     /* origin/link.c */
    struct ext_debts *debts;         /* origin/debt.c */
    struct ext_observers *observers; /* origin/event.c */
    struct ext_requests *requests;   /* origin/request.c */
    struct ext_pendings *pendings;   /* origin/pending.c */

    struct ext_backlogs *backlogs;   /* target/dispatch.c */
    struct ext_breakages *breakages; /* target/breakage.c */
    struct ext_probes *probes;       /* target/deadlock.c */

    struct ext_sites *sites;         /* report/site.c */
    struct ext_labels *labels;       /* report/label.c */
    struct ext_stalls *stalls;       /* report/stall.c */
    struct ext_inquiries *inquiries; /* report/inquiry.c */
    struct ext_profiles *profiles;   /* report/profile.c */
    uint64_t summary_began;          /* report/summary.c */
    struct ext_trace *trace;         /* report/trace.c */
    struct {                         /* the files of these names in report/check/ */
        struct ext_clocks *clock;
        struct ext_letters *letters;
        struct ext_issued *issue;
        struct ext_buffers *buffers;
        struct ext_races *races;
        struct ext_stores *stores;
        struct ext_leaks *leaks;
        struct ext_findings *findings;
        size_t ledger;
    } check;

    struct ext_helpers *helpers; /* component/thread.c */
    bool named, started;         /* component/component.c: by the parameter `osc`; by the first window */
    int bursts_left;             /* component/component.c */
} ext_context;

extern ext_context ext;

#endif
