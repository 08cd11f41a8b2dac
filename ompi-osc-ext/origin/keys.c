/* A key costs its target a registration, so an origin asks for one only when it comes back to a window that it has used
 * before. The question travels with that use's messages.
 *
 * Two things can keep an origin from using a key that it has. The target may not have finished the fence that opens the
 * epoch. And it may have detached the region, and attached other memory at the same address. The origin learns of both
 * by a "look": it reads the target's beacon by UCX's get. In a dynamic window every operation waits for a look that
 * began after its call, and one look serves all that are waiting. */
#include "origin/keys.h"

#include "base/settings.h"
#include "window/registry.h"

#include <search.h>
#include <stdlib.h>

enum {
    ONE_USE = 256, /* a use counts as much as so many operations, so that a long epoch is several */
    IN_USE = 2 * ONE_USE,
    WORTH_WAITING = 64 * 1024, /* a transfer from this size on waits a round trip to go by its key */
    FIRST_QUESTIONS = 8,       /* under way about the regions of a dynamic window; two more for each that is known, */
    MOST_QUESTIONS = 4096,     /* up to this */
    MOST_AREAS = 16 * 1024,
    MOST_MISSES = 64 /* looks at a target that is late, before it is asked to answer when it gets there */
};

typedef struct area {
    uint64_t start, end;
    ext_key *key;
    bool refused;      /* the target has no key to give */
    struct area *next; /* among the expired */
} area;

struct ext_keys {
    void *areas; /* a search tree */
    size_t count;
    area *expired; /* whose keys transfers may still be using */

    ext_link *link;
    ext_key *beacon_key;
    uint64_t beacon;
    uint64_t fences, detaches; /* as at the last look */
    ext_beacon seen;
    ext_callback looked;
    ext_tally looks;
    unsigned misses;
};

bool ext_link_may_have_keys(const ext_link *link)
{
    if (link->control || ext_settings.ucx_rma == EXT_UCX_RMA_NEVER)
        return false;
    return ext_settings.ucx_rma == EXT_UCX_RMA_ALWAYS || link->peer->rdma ||
           (link->peer->same_host && link->window->flavor == MPI_WIN_FLAVOR_ALLOCATE);
}

/* ---- Areas ---- */

/* Those that overlap are equal. */
static int compare(const void *one, const void *other)
{
    const area *first = one, *second = other;
    return first->end <= second->start ? -1 : first->start >= second->end;
}

static area *overlapping(struct ext_keys *keys, uint64_t start, uint64_t end)
{
    area **found = keys ? tfind(&(area){.start = start, .end = end}, &keys->areas, compare) : NULL;
    return found ? *found : NULL;
}

static void expire(struct ext_keys *keys, area *old)
{
    tdelete(old, &keys->areas, compare);
    keys->count--;
    old->next = keys->expired;
    keys->expired = old;
}

static void expire_all(struct ext_keys *keys)
{
    while (keys->areas)
        expire(keys, *(area **)keys->areas);
}

static void destroy_expired(struct ext_keys *keys)
{
    for (area *next; keys->expired; keys->expired = next) {
        next = keys->expired->next;
        ext_ucx_forget(keys->expired->key);
        free(keys->expired);
    }
}

static area *add_area(struct ext_keys *keys, uint64_t start, uint64_t end)
{
    area *added = ext_alloc(sizeof *added);

    if (keys->count == MOST_AREAS)
        expire_all(keys);
    for (area *old; (old = overlapping(keys, start, end));)
        expire(keys, old);
    *added = (area){.start = start, .end = end};
    if (!tsearch(added, &keys->areas, compare))
        ext_fatal("out of memory for UCX's keys");
    keys->count++;
    return added;
}

/* The beacon's oldest entry may have been overwritten during the look. Bounds are kept, so that a region's next use
 * asks for its key at once. */
static void note_detaches(struct ext_keys *keys)
{
    const area *older = keys->expired;

    if (keys->seen.detaches <= keys->detaches)
        return;
    if (keys->seen.detaches - keys->detaches >= EXT_BEACON_REGIONS) {
        expire_all(keys);
    } else {
        for (uint64_t i = keys->detaches; i < keys->seen.detaches; i++) {
            const uint64_t start = keys->seen.detached[i % EXT_BEACON_REGIONS];
            area *gone = overlapping(keys, start, start + 1);
            if (gone)
                expire(keys, gone);
        }
    }
    keys->detaches = keys->seen.detaches;
    for (const area *old = keys->expired; old != older; old = old->next)
        if (old->key)
            add_area(keys, old->start, old->end);
}

static struct ext_keys *keys_of(ext_link *link)
{
    if (!link->keys) {
        link->keys = ext_zalloc(sizeof *link->keys);
        link->keys->link = link;
    }
    return link->keys;
}

void ext_keys_learn(ext_link *link, const ext_message *answer)
{
    ext_area told;

    ext_link_work(link)->sent.questions--;
    if (!answer->head.data_size || answer->body.answer.descriptor.version != link->descriptor.version)
        return;
    memcpy(&told, answer->data, sizeof told);
    struct ext_keys *keys = keys_of(link);
    area *known = overlapping(keys, told.start, told.end);
    if (!known || known->start != told.start || known->end != told.end)
        known = add_area(keys, told.start, told.end);
    if (known->key || !(answer->head.flags & EXT_WANT_KEY))
        return;
    const char *packed = answer->data + sizeof told;
    if (told.key_size && !keys->beacon_key) {
        keys->beacon_key = ext_ucx_unpack(link->peer->endpoint, packed + told.key_size);
        keys->beacon = told.beacon;
        keys->detaches = told.detaches;
    }
    if (told.key_size && told.detaches < keys->detaches) /* a look has overtaken the answer */
        return;
    known->key = told.key_size && keys->beacon_key ? ext_ucx_unpack(link->peer->endpoint, packed) : NULL;
    known->refused = !known->key;
}

ext_key *ext_keys_own(ext_link *link)
{
    const ext_descriptor *part = &link->descriptor;
    area *own = overlapping(link->keys, part->address, part->address + part->size);

    if (!own) {
        own = add_area(keys_of(link), part->address, part->address + part->size);
        ext_peer_connect_self();
        own->key = ext_ucx_unpack(ext.self->endpoint, ext_register_part(link->window, false)->key);
    }
    return own->key;
}

void ext_keys_expire(ext_link *link)
{
    if (link->keys)
        expire_all(link->keys);
}

void ext_keys_destroy(ext_link *link)
{
    if (!link->keys)
        return;
    expire_all(link->keys);
    destroy_expired(link->keys);
    ext_ucx_forget(link->keys->beacon_key);
    free(link->keys);
}

/* ---- Looks ---- */

static void looked(ext_callback *callback)
{
    struct ext_keys *keys = EXT_CONTAINER(callback, struct ext_keys, looked);

    keys->looks.ended++;
    keys->link->fences = ext_max(keys->link->fences, keys->seen.fences);
    keys->fences = keys->seen.fences;
    note_detaches(keys);
    ext_link_work(keys->link)->transfers--;
}

uint32_t ext_keys_looks(const ext_link *link)
{
    return link->keys ? link->keys->looks.begun : 0;
}

/* A target may detach until it enters the fence, so a look from before that says nothing. */
static bool knows_of_detaches(const ext_op *op)
{
    const struct ext_keys *keys = op->link->keys;
    const ext_window *window = op->link->window;
    return ext_reached(keys->looks.ended, op->looks + 1) && (!window->gated || keys->fences >= window->fences);
}

static bool has_looked(const ext_op *op)
{
    ext_link *link = op->link;
    struct ext_keys *keys = link->keys;
    const bool past_fence = ext_link_past_fence(link);

    keys->misses = past_fence ? 0 : keys->misses;
    if (past_fence && (!link->window->regions || knows_of_detaches(op)))
        return true;
    if (keys->looks.begun != keys->looks.ended)
        return false;
    if (keys->misses == MOST_MISSES) {
        ext_link_seek_confirmation(link);
        return false;
    }
    keys->misses++;
    keys->looks.begun++;
    keys->looked.done = looked;
    ext_link_work(link)->transfers++;
    ext_ucx_get(link->peer->endpoint, keys->beacon_key, keys->beacon, &keys->seen, sizeof keys->seen, &keys->looked);
    return false;
}

/* ---- Admission ---- */

/* A use is the operations from one completion to the next. A rebind starts the count again. */
static void note_use(ext_op *op)
{
    ext_link *link = op->link;

    if (link->version_used != (uint8_t)link->window->own.version)
        link->uses = 0;
    link->version_used = (uint8_t)link->window->own.version;
    link->uses = (uint16_t)ext_min(link->uses + (link->work->used ? 1 : ONE_USE), IN_USE);
    ext_link_work(link)->used = op->counted = true;
}

/* The area that holds the operation's first byte, which is `*first`. `*holds` says whether it holds all. */
static const area *area_of(const ext_op *op, uint64_t *first, bool *holds)
{
    int64_t low = 0, high = 0;
    uint64_t last;

    *holds = ext_layout_bounds(op->layout, op->bytes, &low, &high);
    *first = op->address + (uint64_t)low;
    last = op->address + (uint64_t)high;
    const area *found = ext_link_described(op->link) ? overlapping(op->link->keys, *first, *first + 1) : NULL;
    *holds = *holds && found && found->start <= *first && *first < last && last <= found->end;
    return found;
}

static void ask(ext_link *link, unsigned flag, uint64_t address)
{
    const size_t known = link->keys ? link->keys->count : 0;

    if (link->work->sent.questions >=
        (link->window->regions ? ext_min(FIRST_QUESTIONS + 2 * known, MOST_QUESTIONS) : 1))
        return;
    ext_link_work(link)->sent.questions++;
    ext_link_ask_about(link, EXT_GATED | flag, address);
}

static enum ext_verdict without_key(ext_op *op, bool needs, bool is_known, uint64_t first)
{
    ext_link *link = op->link;
    const bool dynamic = link->window->regions;
    const bool wants_key = needs || (link->uses == IN_USE && (is_known || !dynamic));

    if ((wants_key || dynamic) && (needs || !op->has_asked))
        ask(link, wants_key ? EXT_WANT_KEY : EXT_WANT_AREA, first);
    op->has_asked = true;
    if (!wants_key || (!needs && op->bytes < WORTH_WAITING) || !link->work->sent.questions)
        return EXT_BY_MESSAGE;
    ext_channel_send(link->peer);
    return EXT_NOT_NOW;
}

static enum ext_verdict admit(ext_op *op, bool needs)
{
    ext_link *link = op->link;
    uint64_t first;
    bool holds;

    if (!op->counted && !needs)
        note_use(op);
    if (link->keys && !link->work->transfers) /* nor is any operation half started, since this one is next */
        destroy_expired(link->keys);
    const area *found = area_of(op, &first, &holds);
    if (holds && found->refused)
        return needs ? EXT_BY_KEY : EXT_BY_MESSAGE;
    if (!holds || !found->key)
        return without_key(op, needs, holds, first);
    if (link->lock == EXT_LOCK_SENT && !needs && op->bytes < WORTH_WAITING) {
        ext_lock_seek_grant(link);
        return EXT_BY_MESSAGE;
    }
    if (link->lock == EXT_LOCK_SENT)
        ext_link_seek_confirmation(link);
    if (link->lock == EXT_LOCK_SENT || !has_looked(op))
        return EXT_NOT_NOW;
    op->key = found->key;
    return EXT_BY_KEY;
}

/* A notification must leave at once, so what is queued ahead of one waits for neither a key nor a look. */
enum ext_verdict ext_keys_admit(ext_op *op, bool needs)
{
    const enum ext_verdict verdict = admit(op, needs);
    const ext_op *last = op->link->work->queue.last;
    return verdict == EXT_NOT_NOW && !needs && last && last->counter != EXT_NO_COUNTER ? EXT_BY_MESSAGE : verdict;
}
