/* UCX's memory handles and one-sided operations. */
#include "transport/ucx/ucx.h"

#include "base/compat.h"
#include "base/report.h"

#include <stdlib.h>
#include <ucp/api/ucp.h>

static bool map(void *address, size_t size, ucp_mem_h *handle)
{
    const ucp_mem_map_params_t parameters = {
        .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH | UCP_MEM_MAP_PARAM_FIELD_FLAGS,
        .address = address,
        .length = size,
        .flags = address ? 0 : UCP_MEM_MAP_ALLOCATE};

    ext.ucx->quiet = address;
    const ucs_status_t status = ucp_mem_map(ext.ucx->context, &parameters, handle);
    ext.ucx->quiet = false;
    if (status != UCS_OK)
        *handle = NULL;
    return status == UCS_OK;
}

ext_registration *ext_ucx_register(void *address, size_t size)
{
    ucp_mem_attr_t attributes = {.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS};
    ext_registration *registration = ext_zalloc(sizeof *registration);

    if (!map(address, size, &registration->handle) || ucp_mem_query(registration->handle, &attributes) != UCS_OK ||
        ucp_rkey_pack(ext.ucx->context, registration->handle, &registration->key, &registration->key_size) != UCS_OK) {
        ext_ucx_deregister(registration);
        return NULL;
    }
    registration->address = attributes.address;
    ext.statistics.registrations += address != NULL;
    return registration;
}

void ext_ucx_deregister(ext_registration *registration)
{
    if (!registration)
        return;
    if (registration->key)
        ucp_rkey_buffer_release(registration->key);
    if (registration->handle)
        ucp_mem_unmap(ext.ucx->context, registration->handle);
    free(registration);
}

ext_key *ext_ucx_unpack(ext_endpoint *endpoint, const void *packed)
{
    ucp_rkey_h key = NULL;
    return ucp_ep_rkey_unpack(endpoint, packed, &key) == UCS_OK ? key : NULL;
}

void ext_ucx_forget(ext_key *key)
{
    if (key)
        ucp_rkey_destroy(key);
}

/* UCX keeps a registration in its cache, so the trial saves the transfer as much as it costs. */
bool ext_ucx_can_use(const void *buffer, size_t size)
{
    struct ext_ucx *ucx = ext.ucx;
    ucp_mem_h handle;

    if (!ucx->registers || size < ucx->zero_copy_from)
        return true;
    if (buffer == ucx->refused || !map((void *)buffer, size, &handle)) {
        ucx->refused = buffer;
        return false;
    }
    ucp_mem_unmap(ucx->context, handle);
    return true;
}

static void finish(ucs_status_t status, ext_callback *callback)
{
    if (status != UCS_OK && !ext_finalizing())
        ext_note_loss("a one-sided transfer failed in UCX: %s", ucs_status_string(status));
    if (!ext.ucx->ending)
        callback->done(callback);
}

static void completed(void *request, ucs_status_t status, void *callback)
{
    ucp_request_free(request);
    finish(status, callback);
}

static ucp_request_param_t calling(ext_callback *callback)
{
    return (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                 .cb.send = completed,
                                 .user_data = callback};
}

static void started(void *request, ext_callback *callback)
{
    if (!UCS_PTR_IS_PTR(request))
        finish(UCS_PTR_STATUS(request), callback);
}

void ext_ucx_put(ext_endpoint *endpoint, ext_key *key, uint64_t address, const void *from, size_t size,
                 ext_callback *callback)
{
    const ucp_request_param_t parameters = calling(callback);
    started(ucp_put_nbx(endpoint, from, size, address, key, &parameters), callback);
}

void ext_ucx_get(ext_endpoint *endpoint, ext_key *key, uint64_t address, void *to, size_t size, ext_callback *callback)
{
    const ucp_request_param_t parameters = calling(callback);
    started(ucp_get_nbx(endpoint, to, size, address, key, &parameters), callback);
}

void ext_ucx_flush(ext_endpoint *endpoint, ext_callback *callback)
{
    const ucp_request_param_t parameters = calling(callback);
    started(ucp_ep_flush_nbx(endpoint, &parameters), callback);
}

void ext_ucx_atomic(ext_endpoint *endpoint, ext_key *key, uint64_t address, enum ext_atomic op, const void *operand,
                    void *result, size_t size, ext_callback *callback)
{
    static const ucp_atomic_op_t codes[] = {[EXT_ATOMIC_ADD] = UCP_ATOMIC_OP_ADD,
                                            [EXT_ATOMIC_SWAP] = UCP_ATOMIC_OP_SWAP,
                                            [EXT_ATOMIC_CSWAP] = UCP_ATOMIC_OP_CSWAP};
    ucp_request_param_t parameters = calling(callback);

    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER;
    parameters.datatype = ucp_dt_make_contig(size);
    parameters.reply_buffer = result;
    started(ucp_atomic_op_nbx(endpoint, codes[op], operand, 1, address, key, &parameters), callback);
}
