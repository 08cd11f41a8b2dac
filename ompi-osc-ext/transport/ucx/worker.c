/* The one worker, and its endpoints. */
#include "transport/ucx/ucx.h"

#include "base/compat.h"
#include "base/report.h"
#include "base/system.h"
#include "base/util.h"

#include "opal/mca/memory/base/base.h"
#include "opal/memoryhooks/memory.h"

#include <signal.h>
#include <stdlib.h>
#include <ucm/api/ucm.h>
#include <ucp/api/ucp.h>
#include <ucs/debug/log_def.h>

enum { CLOSE_PATIENCE_NS = 1000 * 1000 * 1000 };

static void memory_released(void *start, size_t size, void *argument, bool from_allocator)
{
    (void)argument, (void)from_allocator;
    ucm_vm_munmap(start, size);
}

/* Open MPI's own transports open this framework as they start, and its hooks would then replace UCX's. */
void ext_ucx_settle_hooks(void)
{
    ext.ucx->holds_hooks = mca_base_framework_open(&opal_memory_base_framework, 0) == OPAL_SUCCESS;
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

/* A registration that fails is no error, since the data then goes another way. */
static ucs_log_func_rc_t filter_log(const char *file, unsigned line, const char *function, ucs_log_level_t level,
                                    const ucs_log_component_config_t *component, const char *format, va_list arguments)
{
    (void)file, (void)line, (void)function, (void)component, (void)format, (void)arguments;
    return ext.ucx->quiet && level == UCS_LOG_LEVEL_ERROR ? UCS_LOG_FUNC_RC_STOP : UCS_LOG_FUNC_RC_CONTINUE;
}

static void stop(void)
{
    if (ext.ucx->address)
        ucp_worker_release_address(ext.ucx->worker, ext.ucx->address);
    if (ext.ucx->worker)
        ucp_worker_destroy(ext.ucx->worker);
    if (ext.ucx->copied_bytes)
        ucp_dt_destroy(ext.ucx->copied_bytes);
    if (ext.ucx->context) {
        ucs_log_pop_handler();
        ucp_cleanup(ext.ucx->context);
    }
    if (ext.ucx->forwards_unmaps)
        opal_mem_hooks_unregister_release(memory_released);
    if (ext.ucx->holds_hooks)
        mca_base_framework_close(&opal_memory_base_framework);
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
    sigset_t all, previous;

    ext.ucx->handlers = given;
    forward_unmaps();
    /* UCX starts a thread here, which would otherwise take the application's signals. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    ucs_status_t status = ext_ucx_make_context();
    if (status == UCS_OK) {
        ucs_log_push_handler(filter_log);
        status = ucp_worker_create(ext.ucx->context, &worker, &ext.ucx->worker);
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (status == UCS_OK)
        status = ext_ucx_start_messages();
    if (status == UCS_OK)
        status = ucp_worker_get_address(ext.ucx->worker, &ext.ucx->address, &ext.ucx->address_size);
    if (status != UCS_OK) {
        stop();
        return ucs_status_string(status);
    }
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

ext_endpoint *ext_ucx_connect(const void *to, bool watched, void *peer, const char **cause)
{
    ucp_ep_params_t parameters = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = to};
    ucp_ep_h endpoint = NULL;

    if (watched) {
        parameters.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
        parameters.err_mode = UCP_ERR_HANDLING_MODE_PEER;
        parameters.err_handler = (ucp_err_handler_t){.cb = failed, .arg = peer};
    }
    const ucs_status_t status = ucp_ep_create(ext.ucx->worker, &parameters, &endpoint);
    *cause = ucs_status_string(status);
    return status == UCS_OK ? endpoint : NULL;
}

void ext_ucx_disconnect(ext_endpoint *endpoint)
{
    const ucp_request_param_t parameters = {0};
    struct ext_ucx *ucx = ext.ucx;
    void *request = ucp_ep_close_nbx(endpoint, &parameters);

    if (!UCS_PTR_IS_PTR(request))
        return;
    ucx->closings = ext_realloc(ucx->closings, (ucx->closing_count + 1) * sizeof request);
    ucx->closings[ucx->closing_count++] = request;
}

void ext_ucx_await_disconnects(void)
{
    const uint64_t deadline = ext_now_ns() + CLOSE_PATIENCE_NS;
    struct ext_ucx *ucx = ext.ucx;

    ucx->ending = true;
    for (size_t i = 0; i < ucx->closing_count; i++) {
        while (ucp_request_check_status(ucx->closings[i]) == UCS_INPROGRESS && ext_now_ns() < deadline)
            if (!ext_ucx_poll())
                ext_yield();
        ucp_request_free(ucx->closings[i]);
    }
    free(ucx->closings);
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
