/* UCX's context, the one worker, endpoints and active messages. */
#include "transport/ucx/ucx.h"

#include "base/compat.h"
#include "base/report.h"
#include "base/settings.h"
#include "base/system.h"
#include "base/util.h"

#include "opal/memoryhooks/memory.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucm/api/ucm.h>
#include <ucp/api/ucp.h>

enum { MESSAGE_ID = 0, CLOSE_PATIENCE_NS = 1000 * 1000 * 1000 };

static void memory_released(void *start, size_t size, void *argument, bool from_allocator)
{
    (void)argument, (void)from_allocator;
    ucm_vm_munmap(start, size);
}

/* Where Open MPI has hooked munmap, UCX's registration cache must hear of unmapping from there. */
static void forward_unmaps(void)
{
    const int needed = OPAL_MEMORY_FREE_SUPPORT | OPAL_MEMORY_MUNMAP_SUPPORT;
    ext.ucx->forwards_unmaps = (opal_mem_hooks_support_level() & needed) == needed;
    if (ext.ucx->forwards_unmaps) {
        ucm_set_external_event(UCM_EVENT_VM_UNMAPPED);
        opal_mem_hooks_register_release(memory_released, NULL);
    }
}

/* UCX emulates put, get and atomics where it must, and says what it has only in print. */
static bool has_rdma(void)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return false;
    ucp_context_print_info(ext.ucx->context, stream);
    (void)fclose(stream);
    const bool found = strstr(text, " rc_verbs/") || strstr(text, " rc_mlx5/") || strstr(text, " dc_mlx5/");
    free(text);
    return found;
}

static ucs_status_t make_context(void)
{
    ucp_config_t *config;
    const ucp_params_t parameters = {.field_mask = UCP_PARAM_FIELD_FEATURES,
                                     .features = UCP_FEATURE_AM | UCP_FEATURE_RMA | UCP_FEATURE_AMO32 |
                                                 UCP_FEATURE_AMO64 |
                                                 (ext_settings.progress_thread ? UCP_FEATURE_WAKEUP : 0)};
    ucs_status_t status = ucp_config_read(NULL, NULL, &config);
    if (status != UCS_OK)
        return status;
    /* Over TCP, UCX would copy a packet of 8 to 64 KiB into several fragments, though it can send it as one. */
    if (!getenv("UCX_ZCOPY_THRESH"))
        ucp_config_modify(config, "ZCOPY_THRESH", "6k");
    /* Its shared-memory transports would carry nothing, and take half of its start-up time. */
    if (ext_settings.shared_memory && !getenv("UCX_TLS"))
        ucp_config_modify(config, "TLS", "^sm");
    status = ucp_init(&parameters, config, &ext.ucx->context);
    ucp_config_release(config);
    return status;
}

static ucs_status_t received(void *argument, const void *header, size_t header_size, void *data, size_t size,
                             const ucp_am_recv_param_t *parameters)
{
    (void)argument, (void)parameters;
    ext.ucx->handlers.receive(header, header_size, data, size);
    return UCS_OK;
}

static void stop(void)
{
    if (ext.ucx->address)
        ucp_worker_release_address(ext.ucx->worker, ext.ucx->address);
    if (ext.ucx->worker)
        ucp_worker_destroy(ext.ucx->worker);
    if (ext.ucx->context)
        ucp_cleanup(ext.ucx->context);
    if (ext.ucx->forwards_unmaps)
        opal_mem_hooks_unregister_release(memory_released);
    *ext.ucx = (struct ext_ucx){0};
}

void ext_ucx_open(void)
{
    ext.ucx = ext_zalloc(sizeof *ext.ucx);
}

void ext_ucx_close(void)
{
    stop();
    free(ext.ucx);
}

const char *ext_ucx_start(ext_ucx_handlers given)
{
    const ucp_worker_params_t worker = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                        .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    const ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_FLAGS,
        .id = MESSAGE_ID,
        .cb = received,
        .flags = UCP_AM_FLAG_WHOLE_MSG};
    sigset_t all, previous;

    ext.ucx->handlers = given;
    forward_unmaps();
    /* UCX starts a thread here, which would otherwise take the application's signals. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    ucs_status_t status = make_context();
    if (status == UCS_OK)
        status = ucp_worker_create(ext.ucx->context, &worker, &ext.ucx->worker);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (status == UCS_OK)
        status = ucp_worker_set_am_recv_handler(ext.ucx->worker, &handler);
    if (status == UCS_OK)
        status = ucp_worker_get_address(ext.ucx->worker, &ext.ucx->address, &ext.ucx->address_size);
    if (status != UCS_OK) {
        stop();
        return ucs_status_string(status);
    }
    ext.ucx->has_rdma = has_rdma();
    return NULL;
}

const void *ext_ucx_address(size_t *size)
{
    *size = ext.ucx->address_size;
    return ext.ucx->address;
}

int ext_ucx_poll(void)
{
    return (int)ucp_worker_progress(ext.ucx->worker);
}

static void failed(void *peer, ucp_ep_h endpoint, ucs_status_t status)
{
    (void)endpoint;
    ext.ucx->handlers.lost(peer, ucs_status_string(status));
}

ext_endpoint *ext_ucx_connect(const void *to, bool same_host, void *peer, const char **cause)
{
    ucp_ep_params_t parameters = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = to};
    ucp_ep_h endpoint = NULL;

    if (!same_host) { /* asking to hear of failures rules out UCX's shared-memory transports */
        parameters.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
        parameters.err_mode = UCP_ERR_HANDLING_MODE_PEER;
        parameters.err_handler = (ucp_err_handler_t){.cb = failed, .arg = peer};
    }
    const ucs_status_t status = ucp_ep_create(ext.ucx->worker, &parameters, &endpoint);
    *cause = ucs_status_string(status);
    return status == UCS_OK ? endpoint : NULL;
}

/* The peer may have exited already, so the wait for its acknowledgement is bounded. */
void ext_ucx_disconnect(ext_endpoint *endpoint)
{
    const ucp_request_param_t parameters = {0};
    void *request = ucp_ep_close_nbx(endpoint, &parameters);
    if (!UCS_PTR_IS_PTR(request))
        return;
    const uint64_t deadline = ext_now_ns() + CLOSE_PATIENCE_NS;
    while (ucp_request_check_status(request) == UCS_INPROGRESS && ext_now_ns() < deadline)
        if (!ext_ucx_poll())
            ext_yield();
    ucp_request_free(request);
}

static void check_send(ucs_status_t status)
{
    if (status != UCS_OK && !ext_finalizing())
        ext_note_loss("a message to another process failed in UCX: %s", ucs_status_string(status));
}

/* Eager, because the layer above cuts data into fragments and has its own flow control. */
void *ext_ucx_send(ext_endpoint *endpoint, const void *header, size_t header_size, const void *data, size_t size)
{
    const ucp_request_param_t parameters = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FIELD_MEMORY_TYPE,
                                            .flags = UCP_AM_SEND_FLAG_EAGER,
                                            .memory_type = UCS_MEMORY_TYPE_HOST};
    void *request = ucp_am_send_nbx(endpoint, MESSAGE_ID, header, header_size, data, size, &parameters);
    if (UCS_PTR_IS_PTR(request))
        return request;
    check_send(UCS_PTR_STATUS(request));
    return NULL;
}

bool ext_ucx_sent(void *handle)
{
    const ucs_status_t status = ucp_request_check_status(handle);
    if (status == UCS_INPROGRESS)
        return false;
    check_send(status);
    ucp_request_free(handle);
    return true;
}

void ext_ucx_abandon(void *handle)
{
    ucp_request_free(handle);
}

int ext_ucx_arm(void)
{
    int fd = -1;
    return ucp_worker_get_efd(ext.ucx->worker, &fd) == UCS_OK && ucp_worker_arm(ext.ucx->worker) == UCS_OK ? fd : -1;
}

void ext_ucx_wake(void)
{
    ucp_worker_signal(ext.ucx->worker);
}
