/* osc_ext_summary: a rank's counts, and the hints that would have helped it. */
#include "report/observers.h"

#include "base/settings.h"
#include "base/thread.h"
#include "origin/call.h"
#include "origin/completion.h"

#include <stdlib.h>

struct ext_summary {
    unsigned long long lockless_frees; /* synchronising frees of windows that this rank never locked */
    unsigned long long locked_atomics; /* single-element atomics that took the accumulate lock */
};

static void on_operation(const ext_link *link, const ext_call *call)
{
    ext.summary->locked_atomics += call->name >= EXT_CALL_ACCUMULATE && call->target.count == 1 &&
                                   ompi_datatype_is_predefined(call->target.type) && link->base &&
                                   !link->window->regions && link->descriptor.domain == EXT_DOMAIN_LOCK;
}

static void on_sync(ext_window *window, int rank, const ext_sync *sync, enum ext_moment moment)
{
    (void)rank;
    window->ever_locked |= sync->name == EXT_SYNC_LOCK || sync->name == EXT_SYNC_LOCK_ALL;
    ext.summary->lockless_frees += sync->name == EXT_SYNC_FREE && moment == EXT_ENTERING && !window->ever_locked &&
                                   !window->hints.of[EXT_HINT_NO_LOCKS];
}

void ext_summary_open(void)
{
    static const ext_observer observer = {.all_windows = true, .operation = on_operation, .sync = on_sync};
    ext.summary = ext_zalloc(sizeof *ext.summary);
    ext_observe(&observer);
}

static void print_advice(void)
{
    enum { MANY = 100 };

    if (ext.summary->lockless_frees >= MANY)
        ext_verbose(-1, "hint: %llu windows were never locked; with the info key no_locks their free is local",
                    ext.summary->lockless_frees);
    if (ext_counted_on(EXT_CMA).ops >= MANY)
        ext_verbose(-1, "hint: memory from MPI_Win_allocate or MPI_Alloc_mem is reached by load and store");
    if (ext.summary->locked_atomics >= MANY)
        ext_verbose(-1,
                    "hint: %llu single atomics took a lock; the info key acc_single_intrinsic or osc_ext_ops "
                    "lets them use the hardware's",
                    ext.summary->locked_atomics);
    if (!ext_settings.progress_thread && ext_counted_on(EXT_MESSAGE).ops && ext.statistics.wait_ns > 1000000000)
        ext_verbose(-1, "hint: if targets compute while origins wait, leave osc_ext_progress_thread at auto");
}

static void print_summary(void)
{
    const ext_statistics *counted = &ext.statistics;

    ext_verbose(-1, "%llu windows, %llu messages, %llu descriptor fetches, %.3f s waiting", counted->windows,
                ext_counted_messages(), counted->descriptor_fetches, (double)counted->wait_ns * 1e-9);
    for (enum ext_path path = 0; path < EXT_PATHS; path++) {
        const ext_path_count count = ext_counted_on(path);
        if (count.ops)
            ext_verbose(-1, "%llu operations and %llu bytes by %s", count.ops, count.bytes, ext_path_text(path));
    }
    print_advice();
}

void ext_summary_close(void)
{
    if (ext.started)
        print_summary();
    free(ext.summary);
}
