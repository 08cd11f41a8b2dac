/* Counters lie in the target's segment. An origin on its host adds to them itself; for others the target does. */
#include "sync/notify.h"

#include "base/spin.h"
#include "base/wait.h"
#include "origin/call.h"
#include "sync/epochs.h"
#include "sync/settle.h"

int ext_get_counter_count(ext_window *window, int rank, int *count)
{
    ext_link *link = ext_link_to(window, rank);
    EXT_WAIT_UNTIL(window->broken || ext_link_describe(link));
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
    const int error = check_counter(window, counter);
    if (error)
        return error;
    ext_sync(window);
    ext_counter *read = ext_window_counter(window, (uint32_t)counter);
    *value = reset ? atomic_exchange_explicit(&read->value, 0, memory_order_acq_rel) : ext_counter_value(read);
    ext_window_refresh(window, EXT_ALL_PARTS); /* the data that this value stands for */
    return MPI_SUCCESS;
}

/* Unless other hosts may need this rank, a round of progress is worth less than a few more looks. Looks without a pause
 * between them take the counter's cache line from an origin that is about to add to it. */
static bool has_reached(ext_counter *counter, MPI_Count threshold)
{
    enum { LOOKS = 4 };
    for (int looks = ext.guard.networked ? 0 : LOOKS; looks && ext_counter_value(counter) < threshold; looks--)
        ext_relax();
    return ext_counter_value(counter) >= threshold;
}

int ext_await_counter(ext_window *window, int counter, MPI_Count threshold)
{
    const int error = check_counter(window, counter);
    if (error)
        return error;
    ext_window_publish(window, EXT_ALL_PARTS);
    atomic_thread_fence(memory_order_seq_cst);
    ext_tick();
    ext_counter *awaited = ext_window_counter(window, (uint32_t)counter);
    EXT_WAIT_UNTIL(has_reached(awaited, threshold) || window->broken);
    ext_window_refresh(window, EXT_ALL_PARTS);
    return ext_check_usable(window, "MPIX_Win_wait_notify");
}

int ext_request_counter(ext_window *window, int counter, MPI_Count threshold, ompi_request_t **request)
{
    const int error = check_counter(window, counter);
    if (!error)
        *request = &ext_request_threshold(window, (uint32_t)counter, threshold)->super;
    return error;
}

/* The notification follows the earlier operations down their path, and so needs a flush before it only where one of
 * them has gone another way. */
int ext_flush_notify(ext_window *window, int rank, int counter)
{
    ext_link *link = ext_link_find(window, rank);

    if (window->broken)
        return ext_check_usable(window, "MPIX_Win_flush_notify");
    if (window->access != EXT_IN_LOCK_ALL && (!link || link->lock == EXT_UNLOCKED))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "MPIX_Win_flush_notify: rank %d is not locked", rank);
    if (link && ext_link_busy(link)) {
        ext_links one = {.at = &link, .count = 1};
        ext_links_await_start(&one, false);
        ext_link_push(link, false);
        ext_link_await_unordered(link);
    }
    const int refused = ext_call_notify(window, rank, counter), failed = ext_flush(window, rank, true);
    return refused ? refused : failed;
}
