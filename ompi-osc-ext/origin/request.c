/* Completing, cancelling and freeing requests. */
#include "origin/request.h"

#include "base/guard.h"
#include "base/report.h"
#include "base/settings.h"
#include "origin/debt.h"
#include "origin/event.h"
#include "origin/pending.h"

enum { MOST_SPARES = 64 };

struct ext_requests {
    bool deferring;
    ext_list operations, thresholds, deferred;
    ext_list failed; /* those whose error the application has yet to collect */
    ext_list spares;
    unsigned spare_count;
};

void ext_requests_open(void)
{
    ext.requests = ext_zalloc(sizeof *ext.requests);
    ext_list_init(&ext.requests->operations);
    ext_list_init(&ext.requests->thresholds);
    ext_list_init(&ext.requests->deferred);
    ext_list_init(&ext.requests->failed);
    ext_list_init(&ext.requests->spares);
    ext_pendings_open();
}

void ext_requests_close(void)
{
    ext_pendings_close();
    EXT_LIST_FOREACH (node, &ext.requests->spares) {
        ext_request *spare = EXT_CONTAINER(node, ext_request, node);
        OBJ_RELEASE(spare);
    }
    free(ext.requests);
}

void ext_requests_defer(bool deferring)
{
    ext.requests->deferring = deferring;
}

static OBJ_CLASS_INSTANCE(ext_request, ompi_request_t, NULL, NULL);

static void report(ext_request *handle, enum ext_request_event event)
{
    if (EXT_UNLIKELY(ext_settings.check))
        EXT_REPORT(request, handle, event);
}

static void release(ext_request *request)
{
    ext_list_remove(&request->node);
    OMPI_REQUEST_FINI(&request->super);
    if (ext.requests->spare_count == MOST_SPARES) {
        OBJ_RELEASE(request);
        return;
    }
    ext_list_add(&ext.requests->spares, &request->node);
    ext.requests->spare_count++;
}

static int free_request(ompi_request_t **handle)
{
    ext_request *request = (ext_request *)*handle;
    ext_enter();
    report(request, EXT_REQUEST_FREED);
    if (request->done || request->window)
        release(request);
    else
        request->freed = true;
    ext_leave();
    *handle = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

static void cancel_threshold(ext_request *request)
{
    request->super.req_status._cancelled = true;
    ext_request_complete(request);
}

/* An operation or a synchronisation can't be taken back, so cancelling it has no effect. */
static int cancel_request(ompi_request_t *handle, int complete)
{
    ext_request *request = (ext_request *)handle;
    (void)complete;
    ext_enter();
    if (request->window && !request->done)
        cancel_threshold(request);
    ext_leave();
    return MPI_SUCCESS;
}

static ext_request *blank_request(void)
{
    ext_request *request;

    if (!ext.requests->spare_count) {
        request = ext_zalloc(sizeof *request);
        OBJ_CONSTRUCT(request, ext_request);
        return request;
    }
    request = EXT_CONTAINER(ext.requests->spares.prev, ext_request, node);
    ext_list_remove(&request->node);
    ext.requests->spare_count--;
    request->done = request->freed = false;
    request->window = NULL;
    return request;
}

ext_request *ext_request_new(ompi_win_t *handle)
{
    ext_request *request = blank_request();
    OMPI_REQUEST_INIT(&request->super, false);
    request->super.req_type = OMPI_REQUEST_WIN;
    request->super.req_state = OMPI_REQUEST_ACTIVE;
    request->super.req_status = ompi_status_empty;
    request->super.req_free = free_request;
    request->super.req_cancel = cancel_request;
    request->super.req_mpi_object.win = handle;
    request->link = NULL;
    request->noticed = 0;
    report(request, EXT_REQUEST_MADE);
    return request;
}

ext_request *ext_request_for(ext_link *link, enum ext_call_name call, bool notifies)
{
    ext_request *request = ext_request_new(link->window->handle);
    request->link = link;
    request->call = call;
    request->notifies = notifies;
    ext_list_add(&ext.requests->operations, &request->node);
    return request;
}

static void hand_over(ext_request *request)
{
    ext_list_remove(&request->node);
    if (request->freed) {
        release(request);
        return;
    }
    if (EXT_UNLIKELY(request->super.req_status.MPI_ERROR))
        ext_list_add(&ext.requests->failed, &request->node);
    request->done = true;
    report(request, EXT_REQUEST_COMPLETE);
    ompi_request_complete(&request->super, true);
}

/* The checker watches an operation's buffers until its request is complete, so that waits for a round of progress. */
void ext_request_complete(ext_request *request)
{
    if (ext.requests->deferring || (EXT_UNLIKELY(ext_settings.check) && request->link)) {
        ext_list_remove(&request->node);
        ext_list_add(&ext.requests->deferred, &request->node);
    } else {
        hand_over(request);
    }
}

void ext_request_conclude(ext_request *request, int error)
{
    request->super.req_status.MPI_ERROR = error;
    ext_request_complete(request);
}

bool ext_requests_owe_error(const ext_window *window)
{
    EXT_LIST_FOREACH (node, &ext.requests->failed) {
        const ext_request *request = EXT_CONTAINER(node, ext_request, node);
        if (!request->window && request->super.req_mpi_object.win == window->handle)
            return true;
    }
    return false;
}

int ext_requests_hand_over(void)
{
    int completed = 0;
    EXT_LIST_FOREACH (node, &ext.requests->deferred) {
        hand_over(EXT_CONTAINER(node, ext_request, node));
        completed++;
    }
    return completed;
}

static bool reached(const ext_request *request)
{
    const ext_window *window = request->window;
    return request->counter < window->own.counter_count &&
           ext_counter_value(ext_window_counter(window, request->counter)) >= request->threshold;
}

static void complete_threshold(ext_request *request)
{
    const ext_sync sync = {.name = EXT_SYNC_THRESHOLD,
                           .set = request->window,
                           .rank = EXT_ALL_RANKS,
                           .counter = (int)request->counter,
                           .value = request->threshold};
    ext_on_sync(&sync, EXT_ENTERING);
    ext_on_sync(&sync, EXT_LEAVING);
    ext_request_complete(request);
}

ext_request *ext_request_threshold(ext_window *window, uint32_t counter, int64_t threshold)
{
    ext_request *request = ext_request_new(window->handle);
    request->window = window;
    request->counter = counter;
    request->threshold = threshold;
    if (reached(request))
        complete_threshold(request);
    else
        ext_list_add(&ext.requests->thresholds, &request->node);
    return request; /* NOLINT(clang-analyzer-unix.Malloc): only a request that was freed is released on completion */
}

void ext_requests_cancel(const ext_window *window)
{
    EXT_LIST_FOREACH (node, &ext.requests->thresholds)
        if (EXT_CONTAINER(node, ext_request, node)->window == window)
            cancel_threshold(EXT_CONTAINER(node, ext_request, node));
    /* The core would raise their error on the handle, which goes now. */
    EXT_LIST_FOREACH (node, &ext.requests->failed) {
        ext_request *request = EXT_CONTAINER(node, ext_request, node);
        if (request->super.req_mpi_object.win != window->handle)
            continue;
        ext_list_remove(node);
        request->super.req_status.MPI_ERROR = MPI_SUCCESS;
        request->super.req_status._cancelled = true;
    }
}

bool ext_requests_incomplete(void)
{
    return !ext_list_empty(&ext.requests->operations) || !ext_list_empty(&ext.requests->thresholds);
}

void ext_requests_visit(void (*each)(ext_request *request, void *argument), void *argument)
{
    EXT_LIST_FOREACH (node, &ext.requests->operations)
        each(EXT_CONTAINER(node, ext_request, node), argument);
    EXT_LIST_FOREACH (node, &ext.requests->thresholds)
        each(EXT_CONTAINER(node, ext_request, node), argument);
}

bool ext_requests_waiting(void)
{
    return !ext_list_empty(&ext.requests->thresholds) || !ext_list_empty(&ext.requests->deferred);
}

int ext_requests_poll(void)
{
    if (ext.requests->deferring)
        return 0;
    int completed = ext_requests_hand_over();
    EXT_LIST_FOREACH (node, &ext.requests->thresholds) {
        ext_request *request = EXT_CONTAINER(node, ext_request, node);
        if (reached(request) && !ext_in_debt()) /* MPI_Wait pays none, and a notified get's result may be one */
            complete_threshold(request);
        else if (request->window->broken)
            ext_request_conclude(request, ext_check_usable(request->window, "MPIX_Win_notify_threshold"));
        else
            continue;
        completed++;
    }
    return completed;
}
