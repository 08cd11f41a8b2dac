/* Active messages.
 *
 * Where zero copy would need a registration, their data goes to UCX as a generic datatype, which it copies straight
 * between the buffer and its own registered memory. So a message never pays for a registration, and never fails for
 * want of one, as it would on read-only memory. */
#include "transport/ucx/ucx.h"

#include "base/compat.h"
#include "base/report.h"
#include "base/util.h"

#include <stdlib.h>
#include <ucp/api/ucp.h>

enum { MESSAGE_ID = 0, INLINE_BYTES = 256 /* UCX writes so little into the device's queue, without a datatype */ };

/* ---- The generic datatype ---- */

typedef struct {
    char *bytes;
    size_t size;
} block;

static void *start_unpacking(void *unused, void *bytes, size_t size)
{
    (void)unused;
    return memcpy(ext_alloc(sizeof(block)), &(block){bytes, size}, sizeof(block));
}

static void *start_packing(void *unused, const void *bytes, size_t size)
{
    return start_unpacking(unused, (void *)bytes, size);
}

static size_t size_of(void *state)
{
    return ((const block *)state)->size;
}

static size_t pack(void *state, size_t offset, void *to, size_t room)
{
    const block *from = state;
    const size_t size = ext_min(room, from->size - offset);
    memcpy(to, from->bytes + offset, size);
    return size;
}

static ucs_status_t unpack(void *state, size_t offset, const void *from, size_t size)
{
    memcpy(((block *)state)->bytes + offset, from, size);
    return UCS_OK;
}

static ucp_request_param_t for_data(size_t size)
{
    const bool copied = ext.ucx->registers && size > INLINE_BYTES;
    return (ucp_request_param_t){.op_attr_mask =
                                     UCP_OP_ATTR_FIELD_MEMORY_TYPE | (copied ? UCP_OP_ATTR_FIELD_DATATYPE : 0),
                                 .datatype = ext.ucx->copied_bytes,
                                 .memory_type = UCS_MEMORY_TYPE_HOST};
}

/* ---- Receiving ---- */

static ucs_status_t received(void *argument, const void *header, size_t header_size, void *data, size_t size,
                             const ucp_am_recv_param_t *parameters)
{
    const bool offered = parameters->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV;

    (void)argument;
    if (ext.ucx->ending)
        return UCS_OK;
    ext.ucx->handlers.receive(
        &(ext_ucx_message){header, header_size, offered ? NULL : data, size, offered ? data : NULL});
    return offered ? UCS_INPROGRESS : UCS_OK;
}

static void check(ucs_status_t status)
{
    if (status != UCS_OK && !ext_finalizing())
        ext_note_loss("a message between processes failed in UCX: %s", ucs_status_string(status));
}

static void landed(void *request, ucs_status_t status, size_t size, void *argument)
{
    ext_callback *callback = argument;

    (void)size;
    if (request)
        ucp_request_free(request);
    check(status);
    if (status == UCS_OK && !ext.ucx->ending)
        callback->done(callback);
}

void ext_ucx_accept(void *offer, void *to, size_t size, ext_callback *callback)
{
    ucp_request_param_t parameters = for_data(size);

    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
    parameters.cb.recv_am = landed;
    parameters.user_data = callback;
    void *request = ucp_am_recv_data_nbx(ext.ucx->worker, offer, to, size, &parameters);
    if (!UCS_PTR_IS_PTR(request))
        landed(NULL, UCS_PTR_STATUS(request), size, callback);
}

int ext_ucx_start_messages(void)
{
    static const ucp_generic_dt_ops_t copying = {start_packing, start_unpacking, size_of, pack, unpack, free};
    const ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_FLAGS,
        .id = MESSAGE_ID,
        .cb = received,
        .flags = UCP_AM_FLAG_WHOLE_MSG};
    const ucs_status_t status = ucp_dt_create_generic(&copying, NULL, &ext.ucx->copied_bytes);

    return status == UCS_OK ? ucp_worker_set_am_recv_handler(ext.ucx->worker, &handler) : status;
}

/* ---- Sending ---- */

void *ext_ucx_send(ext_endpoint *endpoint, const void *header, size_t header_size, const void *data, size_t size,
                   bool offer)
{
    ucp_request_param_t parameters = for_data(size);

    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
    parameters.flags = offer ? UCP_AM_SEND_FLAG_RNDV : UCP_AM_SEND_FLAG_EAGER;
    void *request = ucp_am_send_nbx(endpoint, MESSAGE_ID, header, header_size, data, size, &parameters);
    if (UCS_PTR_IS_PTR(request))
        return request;
    check(UCS_PTR_STATUS(request));
    return NULL;
}

bool ext_ucx_sent(void *handle)
{
    const ucs_status_t status = ucp_request_check_status(handle);
    if (status == UCS_INPROGRESS)
        return false;
    check(status);
    ucp_request_free(handle);
    return true;
}

void ext_ucx_abandon(void *handle)
{
    ucp_request_free(handle);
}
