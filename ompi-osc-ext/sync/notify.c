/* Counters lie in the target's segment. An origin on its host adds to them itself, unless the target has arrivals.
 * In all other cases the target does. */
#include "sync/notify.h"

#include "base/system.h"
#include "base/wait.h"
#include "origin/call.h"
#include "origin/lock.h"
#include "origin/request.h"
#include "origin/stages.h"
#include "sync/epochs.h"

int ext_get_counter_count(ext_window *window, int rank, int *count)
{
    if (window->hints.of[EXT_HINT_SAME_COUNTERS]) {
        *count = (int)window->own.counter_count;
        return ext_check_usable(window, "MPIX_Win_get_num_notify");
    }
    ext_link *link = ext_link_to(window, rank);
    ext_await_link(EXT_SYNC_COUNT_COUNTERS, link, ext_stage_described);
    *count = (int)link->descriptor.counter_count;
    if (link->descriptor.version == EXT_GONE_DESCRIPTOR.version)
        return EXT_ERROR(MPI_ERR_WIN, "MPIX_Win_get_num_notify: rank %d has freed the window", rank);
    return ext_check_usable(window, "MPIX_Win_get_num_notify");
}

static int check_counter(const ext_window *window, int counter)
{
    if (EXT_UNLIKELY((uint32_t)counter >= window->own.counter_count))
        return EXT_ERROR(EXT_ERR_COUNTER, "there is no counter %d: this rank has %u", counter,
                         window->own.counter_count);
    return MPI_SUCCESS;
}

int ext_read_counter(ext_window *window, int counter, bool reset, MPI_Count *value)
{
    ext_sync sync = {
        .name = EXT_SYNC_READ_COUNTER, .set = window, .rank = EXT_ALL_RANKS, .resets = reset, .counter = counter};
    const int error = check_counter(window, counter);
    if (error)
        return error;
    ext_on_sync(&sync, EXT_ENTERING);
    ext.poll();
    atomic_thread_fence(memory_order_seq_cst);
    ext_tick();
    ext_counter *read = ext_window_counter(window, (uint32_t)counter);
    *value = reset ? atomic_exchange_explicit(&read->value, 0, memory_order_acq_rel) : ext_counter_value(read);
    sync.value = *value;
    ext_on_sync(&sync, EXT_LEAVING);
    return MPI_SUCCESS;
}

/* Unless other hosts may need this rank, a round of progress is worth less than a few more looks. Looks without a pause
 * between them take the counter's cache line from an origin that is about to add to it. */
static bool has_reached(ext_completion *completion)
{
    enum { LOOKS = 8 };
    const ext_sync *sync = &completion->sync;
    ext_window *window = sync->set;

    for (int looks = ext.networked ? 0 : LOOKS;
         ext_counter_value(ext_window_counter(window, (uint32_t)sync->counter)) < sync->value; ext_relax())
        if (!looks--)
            return window->broken || ext_blocked(completion, EXT_AWAITS_COUNTER, window, sync->counter);
    return true;
}

int ext_await_counter(ext_window *window, int counter, MPI_Count threshold)
{
    static const ext_stage stages[] = {{.once = has_reached}, EXT_END_OF_STAGES};
    const int error = check_counter(window, counter);
    ext_completion completion;

    if (error)
        return error;
    ext_completion_start(&completion,
                         (ext_sync){.name = EXT_SYNC_AWAIT_COUNTER,
                                    .set = window,
                                    .rank = EXT_ALL_RANKS,
                                    .counter = counter,
                                    .value = threshold},
                         stages);
    ext_on_sync(&completion.sync, EXT_ENTERING);
    atomic_thread_fence(memory_order_seq_cst);
    ext_tick();
    ext_await(&completion);
    ext_on_sync(&completion.sync, EXT_LEAVING);
    return ext_check_usable(window, "MPIX_Win_wait_notify");
}

int ext_request_counter(ext_window *window, int counter, MPI_Count threshold, ompi_request_t **request)
{
    const int error = check_counter(window, counter);
    if (!error)
        *request = &ext_request_threshold(window, (uint32_t)counter, threshold)->super;
    return error;
}

static bool push(ext_completion *completion, ext_link *link)
{
    (void)completion;
    ext_link_push(link, EXT_ASK_NEVER);
    return true;
}

/* The notification follows the earlier operations down their path, and so needs a flush before it only where one of
 * them has gone another way. */
int ext_flush_notify(ext_window *window, int rank, int counter)
{
    static const ext_stage before[] = {
        {.each = ext_stage_started}, {.each = push}, {.each = ext_stage_in_order}, EXT_END_OF_STAGES};
    const ext_sync sync = {.name = EXT_SYNC_FLUSH_NOTIFY, .set = window, .rank = rank};
    ext_link *link = ext_link_find(window, rank);
    ext_completion completion;

    if (window->broken)
        return ext_check_usable(window, "MPIX_Win_flush_notify");
    if (!ext_lock_covers(window, link))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "MPIX_Win_flush_notify: rank %d is not locked", rank);
    ext_on_sync(&sync, EXT_ENTERING);
    if (link && link->busy) {
        ext_completion_start(&completion, sync, before);
        ext_completion_add(&completion, link);
        ext_await(&completion);
    }
    /* The window may have broken meanwhile, and nothing would ever take the notification. */
    const int refused =
        window->broken ? ext_check_usable(window, "MPIX_Win_flush_notify") : ext_call_notify(window, rank, counter);
    ext_on_sync(&sync, EXT_LEAVING);
    const int failed = ext_flush_at_once(window, rank, true) ? MPI_SUCCESS : ext_flush(window, rank, true);
    return refused ? refused : failed;
}
