/* All that the component asks of UCX. Only this folder includes UCX's headers. */
#ifndef EXT_TRANSPORT_UCX_UCX_H
#define EXT_TRANSPORT_UCX_UCX_H

#include "base/context.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ucp_ep ext_endpoint;
typedef struct ucp_rkey ext_key;

typedef struct ext_callback {
    void (*done)(struct ext_callback *callback); /* may be called before the starting call returns */
} ext_callback;

/* As it arrives. It has either its data, or an offer of it, which must be accepted sooner or later. */
typedef struct {
    const char *header;
    size_t header_size;
    const char *data;
    size_t size;
    void *offer;
} ext_ucx_message;

typedef struct {
    void (*receive)(const ext_ucx_message *message);
    void (*lost)(void *peer, const char *cause);
} ext_ucx_handlers;

struct ext_ucx {
    struct ucp_context *context; /* NULL until started */
    struct ucp_worker *worker;
    bool has_rdma;         /* a network device does put and get without the target's processor */
    bool registers;        /* a network device needs buffers to be registered, */
    size_t zero_copy_from; /* which UCX does for those of this size or more */
    bool forwards_unmaps, holds_hooks;
    bool quiet;  /* UCX's complaints are dropped */
    bool ending; /* nothing is handed up any more */
    ext_ucx_handlers handlers;
    struct ucp_address *address;
    size_t address_size;
    uint64_t copied_bytes; /* the generic datatype of messages */
    const void *refused;   /* the last buffer that could not be registered */
    void **closings;
    size_t closing_count;
};

/* ---- The worker and its endpoints (worker.c) ---- */

void ext_ucx_open(void);
void ext_ucx_close(void);

/* Must come first if UCX is to start before Open MPI's own transports. */
void ext_ucx_settle_hooks(void);

/* NULL, or why UCX can't be used. */
const char *ext_ucx_start(ext_ucx_handlers handlers);
/* Parts of that, in fabric.c and message.c. They return UCX's status. */
int ext_ucx_make_context(void);
int ext_ucx_start_messages(void);

const void *ext_ucx_address(size_t *size);
int ext_ucx_poll(void);

/* If `watched`, the `lost` handler hears of the failure of `peer`. Both ends must agree on that. Returns NULL and sets
 * `cause` on failure. */
ext_endpoint *ext_ucx_connect(const void *address, bool watched, void *peer, const char **cause);
/* Starts to deliver what has been sent, and then closes. Other endpoints end with the worker, and send nothing more. */
void ext_ucx_disconnect(ext_endpoint *endpoint);
/* Waits for all of those together, for a second at most: a peer may have exited already. */
void ext_ucx_await_disconnects(void);

/* For the progress thread, with the lock held: a descriptor to poll for events, or -1 if some are waiting. */
int ext_ucx_arm(void);
void ext_ucx_wake(void);

/* ---- Active messages (message.c) ---- */

/* Returns NULL if the buffers are free again, else a handle for ext_ucx_sent. */
void *ext_ucx_send(ext_endpoint *endpoint, const void *header, size_t header_size, const void *data, size_t size,
                   bool offer);
/* Once true, the handle is gone. */
bool ext_ucx_sent(void *handle);
void ext_ucx_abandon(void *handle);

void ext_ucx_accept(void *offer, void *to, size_t size, ext_callback *callback);

/* ---- Memory handles, put, get and atomics (memory.c) ---- */

typedef struct {
    struct ucp_mem *handle;
    char *address;
    void *key; /* packed */
    size_t key_size;
} ext_registration;

/* Registers memory or, if `address` is NULL, allocates it so that every transport can reach it. NULL on failure. */
ext_registration *ext_ucx_register(void *address, size_t size);
void ext_ucx_deregister(ext_registration *registration);

/* NULL on failure. */
ext_key *ext_ucx_unpack(ext_endpoint *endpoint, const void *packed);
void ext_ucx_forget(ext_key *key);

/* Whether a put or get may have this buffer. It may not if UCX would fail to register it, as for read-only memory. */
bool ext_ucx_can_use(const void *buffer, size_t size);

/* A put is done when its buffer is free; a flush when all earlier puts are at the target. */
void ext_ucx_put(ext_endpoint *endpoint, ext_key *key, uint64_t address, const void *from, size_t size,
                 ext_callback *callback);
void ext_ucx_get(ext_endpoint *endpoint, ext_key *key, uint64_t address, void *to, size_t size, ext_callback *callback);
void ext_ucx_flush(ext_endpoint *endpoint, ext_callback *callback);

enum ext_atomic { EXT_ATOMIC_ADD, EXT_ATOMIC_SWAP, EXT_ATOMIC_CSWAP };

/* On a word of 4 or 8 bytes, whose old value lands in `result`. For CSWAP, `operand` is the expected value and
 * `result` starts as the new one. */
void ext_ucx_atomic(ext_endpoint *endpoint, ext_key *key, uint64_t address, enum ext_atomic op, const void *operand,
                    void *result, size_t size, ext_callback *callback);

#endif
