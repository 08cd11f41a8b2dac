/* Generates rounds: the epochs of one kind on one window or combined handle, with batches of accesses in them. */
#include "generator.h"
#include "model.h"
#include "scratch.h"

/* The members of `handle` that have the rank and, unless it is NONE, the peer. */
static unsigned members_of(const struct generator *g, int handle, int rank, int peer)
{
    unsigned members = 0;
    EACH (window, g->handle[handle].members)
        if (!((bit(rank) | bit(peer)) & ~g->handle[window].ranks))
            members |= bit(window);
    return members;
}

/* One synchronisation call, on the handle or else on each of its members. */
static void synchronise(struct generator *g, int handle, struct step call)
{
    unsigned handles = bit(handle);
    if (call.kind != STEP_FENCE && has(g->combined, handle) && one_in(g->random, 3))
        handles = members_of(g, handle, call.rank, call.peer);
    while (handles) {
        const int chosen = one_of(g->random, handles);
        struct step *step = emit(g, call.kind, call.rank, chosen);
        step->peer = call.peer;
        step->set = call.set & g->handle[chosen].ranks;
        step->asserts = call.asserts;
        handles &= ~bit(chosen);
    }
}

static struct step call(enum step_kind kind, int rank, int peer, unsigned set, int asserts)
{
    return (struct step){.kind = kind, .rank = rank, .peer = peer, .set = set, .asserts = asserts};
}

static int sometimes(struct generator *g, int assertion)
{
    return one_in(g->random, 2) ? assertion : 0;
}

/* What a rank may assert about its own memory at a fence or post. */
static int own_asserts(struct generator *g, int handle, int rank, const struct batch *next)
{
    bool stored = false;
    EACH (window, members_of(g, handle, rank, NONE)) {
        stored |= g->handle[window].memory[rank].stored;
        g->handle[window].memory[rank].stored = false;
    }
    const int asserts = stored ? 0 : sometimes(g, MPI_MODE_NOSTORE);
    return next && has(next->read_only, rank) ? asserts | MPI_MODE_NOPUT : asserts;
}

static void before_exposure(struct generator *g, int handle, int rank)
{
    EACH (window, members_of(g, handle, rank, NONE)) {
        order_after_all(g, rank, &g->handle[window].memory[rank]);
        if (g->handle[window].memory[rank].fresh && one_in(g->random, 4))
            inspect(g, window, rank, true);
    }
}

static void after_exposure(struct generator *g, int handle, int rank)
{
    EACH (window, members_of(g, handle, rank, NONE)) {
        struct memory *memory = &g->handle[window].memory[rank];
        record(g, &memory->accessed, rank);
        record(g, &memory->guarded, rank);
        memory->fresh = true;
    }
}

static void maybe_inspect(struct generator *g, int handle, int rank)
{
    EACH (window, members_of(g, handle, rank, NONE))
        if (!one_in(g->random, 3))
            inspect(g, window, rank, false);
}

/* Between two batches, windows may get other memory: dynamic ones at the ranks `idle`, which nobody is accessing. */
static void maybe_change_memory(struct generator *g, int handle, unsigned idle)
{
    EACH (window, g->handle[handle].members) {
        const enum flavor flavor = g->program->windows[window].flavor;
        if (flavor == FLAVOR_CREATE && !g->setting->plain && one_in(g->random, 3))
            rebind(g, window);
        EACH (rank, idle & g->handle[window].ranks)
            if (flavor == FLAVOR_DYNAMIC && one_in(g->random, 4))
                change_attachments(g, window, rank);
    }
}

static void fence(struct generator *g, int handle, int common_asserts, const struct batch *next)
{
    EACH (rank, g->handle[handle].ranks) {
        synchronise(g, handle, call(STEP_FENCE, rank, NONE, 0, common_asserts | own_asserts(g, handle, rank, next)));
        after_exposure(g, handle, rank);
    }
}

static void fence_round(struct generator *g, int handle)
{
    const unsigned ranks = g->handle[handle].ranks;
    int asserts = sometimes(g, MPI_MODE_NOPRECEDE);
    EACH (rank, ranks)
        before_exposure(g, handle, rank);
    for (int epochs = between(g->random, 1, 4); epochs > 0; epochs--) {
        const unsigned idle = ranks & ~most_of(g->random, ranks);
        struct batch batch = {.windows = g->handle[handle].members};
        batch.read_only = ranks & ~most_of(g->random, ranks);
        EACH (rank, ranks)
            batch.reach[rank] = ranks & ~idle;
        fence(g, handle, asserts, &batch);
        EACH (rank, idle)
            EACH (window, members_of(g, handle, rank, NONE))
                inspect(g, window, rank, true);
        maybe_change_memory(g, handle, idle);
        generate_batch(g, &batch);
        interlude(g);
        asserts = batch.claim_count ? 0 : sometimes(g, MPI_MODE_NOPRECEDE);
    }
    fence(g, handle, asserts | sometimes(g, MPI_MODE_NOSUCCEED), NULL);
    EACH (rank, ranks)
        maybe_inspect(g, handle, rank);
}

static void pscw_epoch(struct generator *g, int handle)
{
    const unsigned ranks = g->handle[handle].ranks;
    const unsigned targets = one_in(g->random, 2) ? ranks : most_of(g->random, ranks);
    const unsigned origins = one_in(g->random, 2) ? ranks : most_of(g->random, ranks);
    const int nocheck = one_in(g->random, 4) ? MPI_MODE_NOCHECK : 0;
    struct batch batch = {.windows = g->handle[handle].members, .read_only = ranks & ~most_of(g->random, ranks)};
    struct clock posted = {{0}};

    EACH (target, targets) {
        const unsigned group = most_of(g->random, origins);
        EACH (origin, group)
            batch.reach[origin] |= bit(target);
        before_exposure(g, handle, target);
        synchronise(g, handle, call(STEP_POST, target, NONE, group, nocheck | own_asserts(g, handle, target, &batch)));
        record(g, &posted, target);
    }
    EACH (origin, origins) {
        if (nocheck)
            order_after(g, origin, &posted);
        synchronise(g, handle, call(STEP_START, origin, NONE, batch.reach[origin], nocheck));
    }
    generate_batch(g, &batch);
    interlude(g);
    EACH (origin, origins)
        synchronise(g, handle, call(STEP_COMPLETE, origin, NONE, 0, 0));
    EACH (target, targets) {
        synchronise(g, handle, call(one_in(g->random, 3) ? STEP_TEST : STEP_WAIT, target, NONE, 0, 0));
        after_exposure(g, handle, target);
        maybe_inspect(g, handle, target);
    }
}

static void pscw_round(struct generator *g, int handle)
{
    pscw_epoch(g, handle);
    while (one_in(g->random, 2)) {
        maybe_change_memory(g, handle, g->handle[handle].ranks);
        pscw_epoch(g, handle);
    }
}

/* Orders a lock after the epochs that it would conflict with. */
static void before_lock(struct generator *g, int handle, int origin, unsigned targets, bool exclusive)
{
    EACH (target, targets) {
        EACH (window, members_of(g, handle, origin, target)) {
            order_after(g, origin, &g->handle[window].memory[target].guarded);
            if (exclusive)
                order_after(g, origin, &g->handle[window].memory[target].shared);
        }
    }
}

static void after_unlock(struct generator *g, int handle, int origin, unsigned targets, bool exclusive)
{
    EACH (target, targets) {
        EACH (window, members_of(g, handle, origin, target)) {
            struct memory *memory = &g->handle[window].memory[target];
            record(g, exclusive ? &memory->guarded : &memory->shared, origin);
        }
    }
}

/* The origin's operations of this batch are complete at their targets. */
static void completed(struct generator *g, const struct batch *batch, int origin)
{
    EACH (window, batch->windows) {
        EACH (target, batch->used[window][origin]) {
            record(g, &g->handle[window].memory[target].accessed, origin);
            g->handle[window].memory[target].fresh = false;
        }
    }
}

static void flush(struct generator *g, int handle, const struct batch *batch, int origin, bool local)
{
    unsigned targets = 0;
    bool all_in_epoch = true;
    EACH (window, members_of(g, handle, origin, NONE)) {
        targets |= batch->used[window][origin];
        all_in_epoch &= (batch->reach[origin] & g->handle[window].ranks) != 0;
    }
    if (all_in_epoch && one_in(g->random, 2)) {
        synchronise(g, handle, call(local ? STEP_FLUSH_LOCAL_ALL : STEP_FLUSH_ALL, origin, NONE, 0, 0));
        return;
    }
    EACH (target, targets)
        synchronise(g, handle, call(local ? STEP_FLUSH_LOCAL : STEP_FLUSH, origin, target, 0, 0));
}

/* The locks that ranks hold together through a round. None conflicts with another. */
struct locks {
    unsigned lock_all;  /* origins */
    unsigned exclusive; /* targets */
};

static struct locks take_locks(struct generator *g, int handle, struct batch *batch)
{
    const unsigned ranks = g->handle[handle].ranks;
    struct locks locks = {0};
    if (one_in(g->random, 2))
        locks.lock_all = most_of(g->random, ranks);
    else
        locks.exclusive = some_of(g->random, ranks);
    EACH (target, ranks) {
        const unsigned origins =
            has(locks.exclusive, target) ? bit(one_of(g->random, ranks)) : some_of(g->random, ranks);
        EACH (origin, origins | locks.lock_all)
            batch->reach[origin] |= bit(target);
    }
    EACH (origin, locks.lock_all) {
        before_lock(g, handle, origin, ranks, false);
        synchronise(g, handle, call(STEP_LOCK_ALL, origin, NONE, 0, one_in(g->random, 4) ? MPI_MODE_NOCHECK : 0));
    }
    EACH (origin, ranks & ~locks.lock_all) {
        EACH (target, batch->reach[origin]) {
            const bool exclusive = has(locks.exclusive, target);
            const int asserts = one_in(g->random, 6) ? MPI_MODE_NOCHECK : 0;
            before_lock(g, handle, origin, bit(target), exclusive);
            synchronise(g, handle,
                        call(exclusive ? STEP_LOCK_EXCLUSIVE : STEP_LOCK_SHARED, origin, target, 0, asserts));
        }
    }
    return locks;
}

static void lock_round(struct generator *g, int handle)
{
    const unsigned ranks = g->handle[handle].ranks;
    struct batch batch = {.windows = g->handle[handle].members, .passive = true};
    const struct locks locks = take_locks(g, handle, &batch);
    for (int batches = between(g->random, 1, 4);;) {
        generate_batch(g, &batch);
        EACH (origin, ranks)
            if (batch.reach[origin] && one_in(g->random, 4))
                flush(g, handle, &batch, origin, true);
        interlude(g);
        if (--batches == 0)
            break;
        EACH (origin, ranks) {
            if (batch.reach[origin])
                flush(g, handle, &batch, origin, false);
            completed(g, &batch, origin);
        }
        maybe_change_memory(g, handle, ranks);
    }
    EACH (origin, ranks) {
        if (has(locks.lock_all, origin))
            synchronise(g, handle, call(STEP_UNLOCK_ALL, origin, NONE, 0, 0));
        else
            EACH (target, batch.reach[origin])
                synchronise(g, handle, call(STEP_UNLOCK, origin, target, 0, 0));
        completed(g, &batch, origin);
        after_unlock(g, handle, origin, batch.reach[origin] & locks.exclusive, true);
        after_unlock(g, handle, origin, batch.reach[origin] & ~locks.exclusive, false);
    }
}

/* A critical section. It waits for no other rank, and holds one lock, so sections may run in any order. */
static void section(struct generator *g, int handle, const struct claim *words, struct step access)
{
    const int origin = access.rank;
    const bool writes = access.kind == STEP_INCREMENT;
    const bool all = !writes && one_in(g->random, 3);
    const int via = one_in(g->random, 3) ? words->window : handle;
    const int peer = all ? NONE : words->target;
    const unsigned locked = all ? g->handle[via].ranks : bit(peer);
    const bool reachable = origin == words->target || g->program->windows[words->window].flavor == FLAVOR_SHARED;
    struct memory *memory = &g->handle[words->window].memory[words->target];

    const enum step_kind reader = all ? STEP_LOCK_ALL : STEP_LOCK_SHARED;
    emit(g, writes ? STEP_LOCK_EXCLUSIVE : reader, origin, via)->peer = peer;
    struct step *step = emit(g, access.kind, origin, words->window);
    step->peer = words->target;
    step->offset = words->offset;
    step->size = words->size;
    step->unit = memory->unit;
    step->bytes = access.bytes;
    step->value = access.value;
    step->variant = reachable && one_in(g->random, 2);
    emit(g, all ? STEP_UNLOCK_ALL : STEP_UNLOCK, origin, via)->peer = peer;

    if (writes)
        model_increment(memory->bytes + words->offset, words->size);
    memory->stored = true;
    memory->fresh = false;
    record(g, &memory->accessed, origin);
    after_unlock(g, via, origin, locked, writes);
}

/* Ranks contend for locks, which alone keep their updates apart. */
static void contention_round(struct generator *g, int handle)
{
    const unsigned copies = bit(CALL_PUT) | bit(CALL_GET);
    const int window = one_of(g->random, g->handle[handle].members);
    if (window == NONE || (g->handle[window].promises.calls & copies) != copies)
        return;
    const unsigned origins = g->handle[window].ranks;
    struct claim words = {.window = window, .target = one_of(g->random, origins)};
    if (!find_room(g, &(struct batch){0}, &words, sizeof(uint64_t)))
        return;
    const struct memory *memory = &g->handle[window].memory[words.target];
    EACH (origin, origins) {
        before_lock(g, handle, origin, g->handle[handle].ranks, false);
        before_lock(g, handle, origin, bit(words.target), true);
        order_after(g, origin, &memory->accessed);
        order_after(g, origin, &memory->attachments);
    }
    const uint8_t *before = scratch_copy(memory->bytes + words.offset, words.size);
    const int sections = between(g->random, 2, 10);
    for (int i = 0; i < sections; i++) {
        struct step access = {.kind = STEP_SNAPSHOT, .rank = one_of(g->random, origins), .bytes = before};
        access.value = sections;
        if (!one_in(g->random, 3)) {
            access.kind = STEP_INCREMENT;
            access.value = one_in(g->random, 4) ? between(g->random, 1, 100) : 0;
        }
        section(g, handle, &words, access);
    }
}

void generate_round(struct generator *g, int handle)
{
    const unsigned held = bit(handle) | g->handle[handle].members;
    bool locks = true;
    EACH (window, g->handle[handle].members)
        locks &= !g->handle[window].no_locks;

    g->busy |= held;
    const int kind = between(g->random, 0, locks ? 7 : 3);
    if (kind < 2)
        fence_round(g, handle);
    else if (kind < 4)
        pscw_round(g, handle);
    else if (kind < 7)
        lock_round(g, handle);
    else
        contention_round(g, handle);
    EACH (window, g->handle[handle].members)
        EACH (rank, g->handle[window].ranks)
            if (!g->handle[window].memory[rank].fresh && one_in(g->random, 3))
                inspect_locked(g, window, rank);
    g->busy &= ~held;
}
