/* Stands in for transport/ucx/, and promises no more than UCX does. Messages, puts, gets and atomics overtake each
 * other. A buffer is read or written at any time until its completion. Nothing leaves on a new endpoint until it is
 * connected and the sender has polled again. Without RDMA, a put, get or atomic needs a poll of the target too. */
#include <poll.h>
#include <signal.h>
#include <string.h>

#include "arena.h"
#include "fakes.h"
#include "model/report.h"

/* Anything under way. It goes from step to step, each of which happens by itself or in a poll of some rank. */
struct flight {
    struct timed_event event;
    struct flight *next;
    void (*step)(struct flight *flight);
    struct rank *poller; /* NULL: the step happens by itself */

    ext_endpoint *endpoint;
    const char *header, *data;
    size_t header_size, size;
    char *remote, *result;
    const ext_key *key;
    enum ext_atomic op;
    ext_callback *callback;
    bool sent, offered;
};

struct line {
    struct flight *first, *last;
};

struct adapter {
    ext_ucx_handlers handlers;
    struct line due; /* at the next poll */
    struct traffic traffic;
    int connections;
    bool woken;
    bool unannounced; /* all that is due came before the arming, and a verbs device tells only of what comes after */
};

struct ucp_ep {
    struct rank *from, *to;
    bool connected;
    struct line held;     /* until it is connected */
    uint64_t puts_landed; /* the time by which all puts so far will have reached the target */
};

/* Registrations are never reused, so a key that has outlived its own is noticed. */
struct ucp_mem {
    ext_registration registration;
    const struct rank *owner;
    size_t size;
    bool withdrawn;
    struct ucp_mem *packed;
};

struct ucp_rkey {
    const struct ucp_mem *memory;
    bool forgotten;
};

static void join(struct line *line, struct flight *flight)
{
    flight->next = NULL;
    *(line->first ? &line->last->next : &line->first) = flight;
    line->last = flight;
}

static bool step_first(struct line *line)
{
    struct flight *first = line->first;
    if (first) {
        line->first = first->next;
        first->step(first);
    }
    return first;
}

static void happen(struct timed_event *event)
{
    struct flight *flight = (struct flight *)event;
    if (!flight->poller) {
        flight->step(flight);
        return;
    }
    join(&flight->poller->ucx->due, flight);
    flight->poller->ucx->unannounced = false;
    nudge(flight->poller);
}

static void then(struct flight *flight, uint64_t delay, struct rank *poller, void (*step)(struct flight *))
{
    flight->event.happen = happen;
    flight->poller = poller;
    flight->step = step;
    event_after(&flight->event, delay);
}

static uint64_t latency(void)
{
    return some_time(MICROSECOND / 2, job.setup.latency);
}

static struct flight *start(struct flight wanted, void (*step)(struct flight *))
{
    struct flight *flight = scratch_copy(&wanted, sizeof wanted);

    self->ucx->traffic.messages++;
    self->ucx->traffic.bytes += wanted.header_size + wanted.size;
    flight->step = step;
    if (wanted.endpoint->connected)
        step(flight);
    else
        join(&wanted.endpoint->held, flight);
    return flight;
}

/* ---- The worker and its endpoints ---- */

void ext_ucx_settle_hooks(void)
{
}

const char *ext_ucx_start(ext_ucx_handlers handlers)
{
    self->ucx = scratch(sizeof *self->ucx);
    self->ucx->handlers = handlers;
    ext.ucx->context = (struct ucp_context *)self->ucx;
    ext.ucx->worker = (struct ucp_worker *)self->ucx;
    ext.ucx->has_rdma = ext.ucx->registers = job.setup.rdma;
    return NULL;
}

void ext_ucx_open(void)
{
    ext.ucx = scratch(sizeof *ext.ucx);
}

void ext_ucx_close(void)
{
    ext.ucx = NULL;
}

const void *ext_ucx_address(size_t *size)
{
    *size = sizeof self->number;
    return &self->number;
}

int ext_ucx_poll(void)
{
    int events = 0;
    while (step_first(&self->ucx->due) && ++events && !one_in(&chance, 4)) {
    }
    return events;
}

static void become_connected(struct flight *connection)
{
    connection->endpoint->connected = true;
    while (step_first(&connection->endpoint->held)) {
    }
}

ext_endpoint *ext_ucx_connect(const void *address, bool watched, void *peer, const char **cause)
{
    struct flight *connection = scratch(sizeof *connection);

    (void)watched, (void)peer, (void)cause;
    connection->endpoint = scratch(sizeof *connection->endpoint);
    connection->endpoint->from = self;
    connection->endpoint->to = &job.ranks[*(const int *)address];
    then(connection, some_time(MICROSECOND, job.setup.contact_delay), self, become_connected);
    self->ucx->connections++;
    return connection->endpoint;
}

void ext_ucx_disconnect(ext_endpoint *endpoint)
{
    if (!job.setup.errors_expected)
        fail("misuse of UCX: rank %d would wait for rank %d, which may have exited, to acknowledge a close",
             endpoint->from->number, endpoint->to->number);
}

void ext_ucx_await_disconnects(void)
{
    ext.ucx->ending = true;
}

bool endpoint_connected(const ext_endpoint *endpoint)
{
    return endpoint->connected;
}

struct traffic traffic_so_far(void)
{
    return self->ucx ? self->ucx->traffic : (struct traffic){0};
}

int connections_so_far(void)
{
    return self->ucx ? self->ucx->connections : 0;
}

int ext_ucx_arm(void)
{
    if (job.setup.rdma)
        pause_for(some_time(MICROSECOND, 100 * MICROSECOND));
    self->ucx->unannounced = job.setup.rdma;
    return self->ucx->due.first && !job.setup.rdma ? -1 : 0;
}

void ext_ucx_wake(void)
{
    self->ucx->woken = true;
    nudge(self);
}

/* On the descriptor of ext_ucx_arm. */
int __wrap_ppoll(struct pollfd *descriptors, nfds_t count, const struct timespec *limit, const sigset_t *mask)
{
    const uint64_t end = end_of_sleep(limit);

    (void)descriptors, (void)count, (void)mask;
    while ((!self->ucx->due.first || self->ucx->unannounced) && !self->ucx->woken && now < end)
        pause_until(end);
    self->ucx->woken = false;
    return now < end;
}

/* ---- Messages ---- */

static void receive(struct flight *message)
{
    if (!ext.ucx->ending)
        self->ucx->handlers.receive(&(ext_ucx_message){message->header, message->header_size,
                                                       message->offered ? NULL : message->data, message->size,
                                                       message->offered ? message : NULL});
}

static void depart(struct flight *message)
{
    message->header = scratch_copy(message->header, message->header_size);
    if (!message->offered)
        message->data = scratch_copy(message->data, message->size);
    message->sent = !message->offered;
    then(message, latency(), message->endpoint->to, receive);
}

static void land_offer(struct flight *message)
{
    memcpy(message->result, message->data, message->size);
    message->callback->done(message->callback);
}

static void send_offer(struct flight *message)
{
    message->data = scratch_copy(message->data, message->size);
    message->sent = true;
    then(message, latency(), message->endpoint->to, land_offer);
}

/* The data needs a poll of its sender, and then one of its receiver. */
void ext_ucx_accept(void *offer, void *to, size_t size, ext_callback *callback)
{
    struct flight *message = offer;

    (void)size;
    message->result = to;
    message->callback = callback;
    then(message, latency(), message->endpoint->from, send_offer);
}

static void send_message(struct flight *message)
{
    if (one_in(&chance, 4))
        then(message, latency(), NULL, depart);
    else
        depart(message);
}

void *ext_ucx_send(ext_endpoint *endpoint, const void *header, size_t header_size, const void *data, size_t size,
                   bool offer)
{
    struct flight *message = start((struct flight){.endpoint = endpoint,
                                                   .header = header,
                                                   .header_size = header_size,
                                                   .data = data,
                                                   .size = size,
                                                   .offered = offer},
                                   send_message);
    return message->sent ? NULL : message;
}

bool ext_ucx_sent(void *handle)
{
    return ((struct flight *)handle)->sent;
}

void ext_ucx_abandon(void *handle)
{
    struct flight *message = handle;
    if (!message->sent) {
        message->header = scratch_copy(message->header, message->header_size);
        message->data = scratch_copy(message->data, message->size);
    }
}

/* ---- Memory handles ---- */

ext_registration *ext_ucx_register(void *address, size_t size)
{
    struct ucp_mem *memory = scratch(sizeof *memory);
    *memory = (struct ucp_mem){.registration = {.handle = memory,
                                                .address = address ? address : arena_take(size, 4096),
                                                .key = &memory->packed,
                                                .key_size = sizeof memory->packed},
                               .owner = self,
                               .size = size,
                               .packed = memory};
    return &memory->registration;
}

void ext_ucx_deregister(ext_registration *registration)
{
    if (registration)
        registration->handle->withdrawn = true;
}

ext_key *ext_ucx_unpack(ext_endpoint *endpoint, const void *packed)
{
    ext_key *key = scratch(sizeof *key);
    memcpy(&key->memory, packed, sizeof key->memory);
    if (key->memory->owner != endpoint->to)
        fail("misuse of UCX: a key of rank %d is unpacked for rank %d", key->memory->owner->number,
             endpoint->to->number);
    return key;
}

void ext_ucx_forget(ext_key *key)
{
    if (key)
        key->forgotten = true;
}

bool ext_ucx_can_use(const void *buffer, size_t size)
{
    (void)buffer, (void)size;
    return !job.setup.rdma || !one_in(&chance, 16);
}

/* ---- Put, get and atomics ---- */

static void complete(struct flight *flight)
{
    if (flight->key && flight->key->forgotten)
        fail("misuse of UCX: a key is destroyed while a transfer uses it");
    flight->callback->done(flight->callback);
}

static char *target_of(const struct flight *flight)
{
    const struct ucp_mem *memory = flight->key->memory;
    const char *base = memory->registration.address;

    /* A program that gets errors may free a window while others still access it. */
    if (memory->withdrawn && job.setup.errors_expected)
        return scratch(flight->size);
    if (memory->withdrawn || flight->remote < base || flight->remote + flight->size > base + memory->size)
        fail("misuse of UCX: rank %d accesses memory of rank %d that is not registered", flight->endpoint->from->number,
             memory->owner->number);
    return flight->remote;
}

/* Returns how long the way takes. */
static uint64_t go_to_target(struct flight *flight, uint64_t least, void (*step)(struct flight *))
{
    const uint64_t delay = least + latency();
    then(flight, delay, job.setup.rdma ? NULL : flight->endpoint->to, step);
    return delay;
}

static void come_back(struct flight *flight)
{
    if (flight->result)
        memcpy(flight->result, flight->data, flight->size);
    complete(flight);
}

static void answer(struct flight *flight)
{
    then(flight, latency(), flight->endpoint->from, come_back);
}

static void land_put(struct flight *put)
{
    memcpy(target_of(put), put->data, put->size);
    nudge(put->endpoint->to);
}

static void send_put(struct flight *put)
{
    struct flight *copy = scratch_copy(put, sizeof *put);

    copy->data = scratch_copy(put->data, put->size);
    const uint64_t arrival = now + go_to_target(copy, 0, land_put);
    if (arrival > put->endpoint->puts_landed)
        put->endpoint->puts_landed = arrival;
    if (one_in(&chance, 2))
        complete(put);
    else
        answer(put);
}

void ext_ucx_put(ext_endpoint *endpoint, ext_key *key, uint64_t address, const void *from, size_t size,
                 ext_callback *callback)
{
    start((struct flight){.endpoint = endpoint,
                          .key = key,
                          .remote = (char *)address,
                          .data = from,
                          .size = size,
                          .callback = callback},
          send_put);
}

static void send_flush(struct flight *flush)
{
    const uint64_t landed = flush->endpoint->puts_landed;
    go_to_target(flush, landed > now ? landed - now : 0, answer);
}

void ext_ucx_flush(ext_endpoint *endpoint, ext_callback *callback)
{
    start((struct flight){.endpoint = endpoint, .callback = callback}, send_flush);
}

static void land_get(struct flight *get)
{
    get->data = scratch_copy(target_of(get), get->size);
    answer(get);
}

static void send_get(struct flight *get)
{
    go_to_target(get, 0, land_get);
}

void ext_ucx_get(ext_endpoint *endpoint, ext_key *key, uint64_t address, void *to, size_t size, ext_callback *callback)
{
    start((struct flight){.endpoint = endpoint,
                          .key = key,
                          .remote = (char *)address,
                          .result = to,
                          .size = size,
                          .callback = callback},
          send_get);
}

static void land_atomic(struct flight *atomic)
{
    char *word = target_of(atomic);
    const char *operand = atomic->data;

    atomic->data = scratch_copy(word, atomic->size);
    if (atomic->op == EXT_ATOMIC_SWAP)
        memcpy(word, operand, atomic->size);
    else if (atomic->op == EXT_ATOMIC_ADD && atomic->size == sizeof(uint32_t))
        *(uint32_t *)word += *(const uint32_t *)operand;
    else if (atomic->op == EXT_ATOMIC_ADD)
        *(uint64_t *)word += *(const uint64_t *)operand;
    else if (memcmp(word, operand, atomic->size) == 0)
        memcpy(word, atomic->result, atomic->size);
    answer(atomic);
}

static void send_atomic(struct flight *atomic)
{
    go_to_target(atomic, 0, land_atomic);
}

void ext_ucx_atomic(ext_endpoint *endpoint, ext_key *key, uint64_t address, enum ext_atomic op, const void *operand,
                    void *result, size_t size, ext_callback *callback)
{
    start((struct flight){.endpoint = endpoint,
                          .key = key,
                          .remote = (char *)address,
                          .op = op,
                          .data = operand,
                          .result = result,
                          .size = size,
                          .callback = callback},
          send_atomic);
}
