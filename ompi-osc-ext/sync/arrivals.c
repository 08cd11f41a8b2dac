/* Taking an arrival, and waiting for one. */
#include "sync/arrivals.h"

#include "base/system.h"
#include "base/wait.h"
#include "origin/completion.h"

#define LONGEST_TIMEOUT 1e9 /* seconds; a longer one is for ever, and could not be counted in nanoseconds */

typedef struct {
    ext_completion completion;
    uint64_t deadline; /* or 0 */
    int source;        /* or -1 */
    ext_notice *notice;
} taking;

/* Unless other hosts may need this rank, a round of progress is worth less than a few more looks. */
static bool has_taken(ext_completion *completion)
{
    enum { LOOKS = 8 };
    taking *own = (taking *)completion;
    ext_window *window = completion->sync.set;

    for (int looks = ext.networked ? 0 : LOOKS; (own->source = ext_inbox_take(window->inbox, own->notice)) < 0;
         ext_relax())
        if (!looks--)
            return window->broken || (own->deadline && ext_now_ns() >= own->deadline) ||
                   ext_blocked(completion, EXT_AWAITS_ARRIVAL, window, EXT_ALL_RANKS);
    return true;
}

static int await_arrival(const ext_sync *sync, double timeout, ext_notice *notice)
{
    static const ext_stage stages[] = {{.once = has_taken}, EXT_END_OF_STAGES};
    taking own;

    own.deadline = timeout > 0 && timeout < LONGEST_TIMEOUT ? ext_now_ns() + (uint64_t)(timeout * 1e9) : 0;
    own.notice = notice;
    ext_completion_start(&own.completion, *sync, stages);
    ext_await(&own.completion);
    return own.source;
}

/* The application is about to load the data, which may lie in its origin's cache. Asked for together, the lines come
 * in the time of one. */
static void prefetch_data(const ext_window *window, const ext_notice *notice)
{
    enum { MOST_BYTES = 1024 };
    const uintptr_t start = window->own.address + (uint64_t)notice->displacement * window->own.disp_unit;

    for (size_t at = 0; at < ext_min(notice->bytes, MOST_BYTES); at += EXT_CACHE_LINE)
        __builtin_prefetch((const void *)(start + at));
}

int ext_next_arrival(ext_window *window, double timeout, bool *found, ext_arrival *arrival)
{
    static const char call[] = "MPIX_Win_next_arrival";
    ext_sync sync = {.name = EXT_SYNC_NEXT_ARRIVAL, .set = window, .rank = EXT_ALL_RANKS};
    ext_notice notice;

    *found = false;
    if (EXT_UNLIKELY(!window->inbox))
        return EXT_ERROR(MPI_ERR_UNSUPPORTED_OPERATION, "%s: the window was not created with osc_ext_arrivals=true",
                         call);
    ext_on_sync(&sync, EXT_ENTERING);
    atomic_thread_fence(memory_order_seq_cst);
    ext_tick(); /* so that origins on other hosts get their turn, however much lies ready */
    int source = ext_inbox_take(window->inbox, &notice);
    if (source < 0 && timeout == 0) {
        ext.poll();
        source = ext_inbox_take(window->inbox, &notice);
    } else if (source < 0) {
        source = await_arrival(&sync, timeout, &notice);
    }
    sync.value = source;
    ext_on_sync(&sync, EXT_LEAVING);
    if (source < 0)
        return ext_check_usable(window, call);
    prefetch_data(window, &notice);
    *arrival = (ext_arrival){source, notice.counter, (MPI_Aint)notice.displacement, (MPI_Count)notice.bytes};
    *found = true;
    return MPI_SUCCESS;
}
