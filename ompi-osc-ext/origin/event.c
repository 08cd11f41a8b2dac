/* The list of observers. */
#include "origin/event.h"

#include "window/set.h"

#include <stdlib.h>

enum { MOST_OBSERVERS = 12 };

struct ext_observers {
    const ext_observer *each[MOST_OBSERVERS + 1]; /* up to a NULL */
    int count;
    bool all_windows;
};

const char *ext_sync_text(enum ext_sync_name name)
{
    static const char *const texts[EXT_SYNC_NAMES] = {[EXT_SYNC_FENCE] = "MPI_Win_fence",
                                                      [EXT_SYNC_POST] = "MPI_Win_post",
                                                      [EXT_SYNC_START] = "MPI_Win_start",
                                                      [EXT_SYNC_COMPLETE] = "MPI_Win_complete",
                                                      [EXT_SYNC_WAIT] = "MPI_Win_wait",
                                                      [EXT_SYNC_TEST] = "MPI_Win_test",
                                                      [EXT_SYNC_LOCK] = "MPI_Win_lock",
                                                      [EXT_SYNC_UNLOCK] = "MPI_Win_unlock",
                                                      [EXT_SYNC_LOCK_ALL] = "MPI_Win_lock_all",
                                                      [EXT_SYNC_UNLOCK_ALL] = "MPI_Win_unlock_all",
                                                      [EXT_SYNC_FLUSH] = "MPI_Win_flush",
                                                      [EXT_SYNC_FLUSH_LOCAL] = "MPI_Win_flush_local",
                                                      [EXT_SYNC_FLUSH_ALL] = "MPI_Win_flush_all",
                                                      [EXT_SYNC_FLUSH_LOCAL_ALL] = "MPI_Win_flush_local_all",
                                                      [EXT_SYNC_MEMORY] = "MPI_Win_sync",
                                                      [EXT_SYNC_FLUSH_NOTIFY] = "MPIX_Win_flush_notify",
                                                      [EXT_SYNC_READ_COUNTER] = "MPIX_Win_get_notify_value",
                                                      [EXT_SYNC_AWAIT_COUNTER] = "MPIX_Win_wait_notify",
                                                      [EXT_SYNC_THRESHOLD] = "MPIX_Win_notify_threshold",
                                                      [EXT_SYNC_NEXT_ARRIVAL] = "MPIX_Win_next_arrival",
                                                      [EXT_SYNC_COUNT_COUNTERS] = "MPIX_Win_get_num_notify",
                                                      [EXT_SYNC_SET_COUNTERS] = "MPIX_Win_set_num_notify",
                                                      [EXT_SYNC_SET_INFO] = "MPI_Win_set_info",
                                                      [EXT_SYNC_QUERY] = "MPI_Win_shared_query",
                                                      [EXT_SYNC_CREATE] = "window creation",
                                                      [EXT_SYNC_COMBINE] = "MPIX_Win_combine",
                                                      [EXT_SYNC_FREE] = "MPI_Win_free",
                                                      [EXT_SYNC_OPERATION] = "an operation",
                                                      [EXT_SYNC_RETURN] = "the end of a call"};
    return texts[name];
}

const char *ext_sync_call(ext_sync sync)
{
    static const char *const twins[EXT_SYNC_NAMES] = {
        [EXT_SYNC_FENCE] = "MPIX_Win_ifence",        [EXT_SYNC_COMPLETE] = "MPIX_Win_icomplete",
        [EXT_SYNC_WAIT] = "MPIX_Win_iwait",          [EXT_SYNC_LOCK] = "MPIX_Win_ilock",
        [EXT_SYNC_UNLOCK] = "MPIX_Win_iunlock",      [EXT_SYNC_FLUSH] = "MPIX_Win_iflush",
        [EXT_SYNC_FLUSH_ALL] = "MPIX_Win_iflush_all"};
    return sync.nonblocking ? twins[sync.name] : ext_sync_text(sync.name);
}

void ext_observers_open(void)
{
    ext.observers = ext_zalloc(sizeof *ext.observers);
}

void ext_observers_close(void)
{
    free(ext.observers);
}

void ext_observe(const ext_observer *observer)
{
    EXT_ASSERT(ext.observers->count < MOST_OBSERVERS);
    ext.observers->each[ext.observers->count++] = observer;
    ext.observers->all_windows |= observer->all_windows;
}

bool ext_observes_all_windows(void)
{
    return ext.observers->all_windows;
}

const ext_observer *const *ext_observers(void)
{
    return ext.observers->each;
}

void ext_report_sync(const ext_sync *sync, enum ext_moment moment)
{
    EXT_SET_FOREACH (member, sync->set) {
        const int rank = sync->rank < 0 ? EXT_ALL_RANKS : ext_translate_rank(sync->set, sync->rank, member);
        if (!member->observed || (sync->rank >= 0 && rank < 0))
            continue;
        EXT_REPORT(sync, member, rank, sync, moment);
    }
}
