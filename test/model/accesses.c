/* Generates a batch: accesses with no synchronisation between them, whose outcome MPI still defines.
 * Each group of accesses claims bytes of one target, and only accumulates and reads overlap within a claim. */
#include <string.h>

#include "generator.h"
#include "model.h"
#include "scratch.h"

enum { FEW = 4 }; /* larger claims mostly go to calls that can fill them */

/* A claim while its accesses are generated. */
struct group {
    struct batch *batch;
    struct claim *claim;
    struct memory *memory;
    const struct promises *promises;
    unsigned origins; /* that may take part */
    int origin;       /* one of them */
    int element;
    int room; /* elements */
};

static int min(int a, int b)
{
    return a < b ? a : b;
}

/* The bounds of an attached region, or of several adjacent ones where one access may span them. */
static bool attached_range(struct generator *g, const struct memory *memory, int *low, int *high)
{
    int region = one_of(g->random, memory->attached);
    if (region == NONE)
        return false;
    *low = memory->bounds[region];
    while (!g->setting->plain && has(memory->attached, region + 1))
        region++;
    *high = memory->bounds[region + 1];
    return true;
}

/* Finds unclaimed bytes in the claim's window and target that start at a whole displacement and hold whole elements. */
bool find_room(struct generator *g, const struct batch *batch, struct claim *claim, int extent)
{
    static const int limits[] = {1, 4, 16, 128, MAX_MEMORY, MAX_MEMORY, MAX_MEMORY, MAX_MEMORY};
    const struct memory *memory = &g->handle[claim->window].memory[claim->target];
    int low = 0;
    int high = memory->size;
    if (g->program->windows[claim->window].flavor == FLAVOR_DYNAMIC && !attached_range(g, memory, &low, &high))
        return false;
    int grain = memory->unit;
    while (grain % extent)
        grain += memory->unit;
    if (!one_in(g->random, 4))
        low += between(g->random, 0, (high - low - extent) / grain) * grain;
    for (int i = 0; i < batch->claim_count; i++) {
        const struct claim *other = &batch->claims[i];
        if (other->window == claim->window && other->target == claim->target && other->offset + other->size > low)
            high = min(high, other->offset);
    }
    const int most = min((high - low) / extent, limits[between(g->random, 0, sizeof limits / sizeof *limits - 1)]);
    if (most < 1)
        return false;
    claim->offset = low;
    claim->size = extent * (one_in(g->random, 2) ? most : between(g->random, 1, most));
    return true;
}

/* Orders an access by `origin` after those of earlier batches; in an active epoch MPI does that. */
static void admit(struct generator *g, struct batch *batch, int window, int origin, int target)
{
    const struct memory *memory = &g->handle[window].memory[target];
    order_after(g, origin, &memory->attachments);
    if (batch->passive)
        order_after(g, origin, &memory->accessed);
    batch->used[window][origin] |= bit(target);
}

static bool is_atomic(enum call call)
{
    return call == CALL_FETCH_AND_OP || call == CALL_COMPARE_AND_SWAP;
}

static struct layout buffer_layout(struct generator *g, const struct layout *target)
{
    if (one_in(g->random, 4) && target->shift == 0)
        return *target;
    struct layout layout = layout_random(g->random, target->element, target->count, 3 * target->count + 8);
    if (layout.count && one_in(g->random, 10))
        layout.shift = between(g->random, -4, 4) * MAX_EXTENT;
    return layout;
}

/* Shapes an operation within the claim, and returns its offset. */
static int shape(struct generator *g, const struct group *group, struct transfer *transfer)
{
    const struct element *element = &elements[group->element];
    const bool accumulates = transfer->call != CALL_PUT && transfer->call != CALL_GET;
    const int unit = group->memory->unit;
    int offset = group->claim->offset;

    if (is_atomic(transfer->call) || (accumulates && group->promises->single_intrinsic)) {
        transfer->origin = transfer->target = transfer->result = layout_predefined(group->element, 1);
    } else {
        const int skipped = one_in(g->random, 4) ? between(g->random, 0, group->room - 1) : 0;
        const int room = group->room - skipped;
        int count = one_in(g->random, 3) ? room : between(g->random, 1, room);
        if (room == 0 || (unit == 1 && one_in(g->random, 16)))
            count = 0;
        offset += skipped * element->extent;
        transfer->target = layout_random(g->random, group->element, count, room);
        transfer->target.shift = offset % unit;
        if (count && one_in(g->random, 10)) {
            const int shift = offset % unit + between(g->random, -2, 2) * unit;
            if (shift <= offset && offset - shift < group->memory->size)
                transfer->target.shift = shift;
        }
        transfer->origin = buffer_layout(g, &transfer->target);
        transfer->result = buffer_layout(g, &transfer->target);
    }

    uint8_t *operand = scratch(layout_size(&transfer->target));
    if (transfer->op != OP_NO_OP)
        element_fill(element, g->random, operand, layout_size(&transfer->target));
    transfer->operand = operand;
    if (transfer->op == OP_CSWAP) {
        uint8_t *compare = scratch_copy(group->memory->bytes + offset, element->extent);
        if (one_in(g->random, 3))
            compare[between(g->random, 0, element->extent - 1)] ^= 1;
        transfer->compare = compare;
    }
    return offset;
}

static void issue(struct generator *g, const struct group *group, int origin, struct transfer transfer, int offset)
{
    struct claim *claim = group->claim;
    transfer.request =
        group->batch->passive && !(is_atomic(transfer.call) && g->setting->plain) && one_in(g->random, 3);
    transfer.frees_types = one_in(g->random, 2);
    transfer.fetched = model_transfer(&transfer, group->memory->bytes + offset);
    if (transfer.race)
        g->program->race_digest += model_race_digest(&transfer, transfer.fetched);
    claim->origins |= bit(origin);

    admit(g, group->batch, claim->window, origin, claim->target);
    struct step *step = emit(g, STEP_TRANSFER, origin, claim->window);
    step->peer = claim->target;
    step->offset = offset;
    step->unit = group->memory->unit;
    step->transfer = scratch_copy(&transfer, sizeof transfer);
    if (is_atomic(transfer.call))
        claim->counter = NONE; /* these have no notified form */
    step->counter = claim->counter;
    if (step->counter != NONE) {
        group->memory->counts[step->counter]++;
        group->memory->arrivals++;
    }

    if (transfer.request && one_in(g->random, 2)) {
        step = emit(g, STEP_REQUESTS, origin, claim->window);
        step->variant = one_in(g->random, 3);
    }
}

static void operate(struct generator *g, const struct group *group, int origin, enum call call, enum op op)
{
    struct transfer transfer = {.call = call, .op = op};
    const int offset = shape(g, group, &transfer);
    issue(g, group, origin, transfer, offset);
}

/* The calls that may carry `op` on this window. */
static unsigned calls_for(const struct group *group, enum op op)
{
    unsigned calls = bit(CALL_GET_ACCUMULATE);
    const bool has_bulk = has(group->promises->calls, CALL_GET_ACCUMULATE);
    if (elements[group->element].family != FAMILY_PAIR && (group->room <= FEW || !has_bulk))
        calls |= bit(CALL_FETCH_AND_OP);
    if (op != OP_NO_OP)
        calls |= bit(CALL_ACCUMULATE);
    if (op == OP_CSWAP)
        calls = bit(CALL_COMPARE_AND_SWAP);
    return has(group->promises->ops, op) ? calls & group->promises->calls : 0;
}

/* One origin relies on the ordering of its accumulates, as far as the window has any. */
static void chain(struct generator *g, const struct group *group, enum op op)
{
    const struct promises *promises = group->promises;
    const unsigned reads = promises->same_op || promises->ordering != ORDER_ALL ? 0 : calls_for(group, OP_NO_OP);
    unsigned calls = calls_for(group, op);
    int length = between(g->random, 1, 6);
    if (promises->ordering == ORDER_WRITES && has(calls, CALL_ACCUMULATE))
        calls = bit(CALL_ACCUMULATE);
    else if (promises->ordering != ORDER_ALL)
        length = 1;
    while (length-- > 0) {
        if (reads && one_in(g->random, 4))
            operate(g, group, group->origin, one_of(g->random, reads), OP_NO_OP);
        else
            operate(g, group, group->origin, one_of(g->random, calls), op);
    }
}

/* Several origins apply a commutative operation to overlapping elements, and fetch nothing. */
static void crowd(struct generator *g, const struct group *group, enum op op)
{
    for (int n = between(g->random, 2, 8); n > 0; n--)
        operate(g, group, one_of(g->random, group->origins), CALL_ACCUMULATE, op);
}

/* Several origins issue the very same fetching operation, as when they draw tickets or contend for a flag. */
static void race(struct generator *g, const struct group *group, enum op op, unsigned calls)
{
    struct transfer transfer = {.call = one_of(g->random, calls), .op = op, .race = ++g->races};
    const int offset = shape(g, group, &transfer);
    for (int n = between(g->random, 2, 6); n > 0; n--)
        issue(g, group, one_of(g->random, group->origins), transfer, offset);
}

static void accumulate(struct generator *g, const struct group *group, bool read_only)
{
    unsigned ops = element_ops(&elements[group->element], group->memory->bytes + group->claim->offset, group->room);
    if (read_only)
        ops &= bit(OP_NO_OP);
    EACH (op, ops)
        if (!calls_for(group, op))
            ops &= ~bit(op);
    if (!ops)
        return;
    const unsigned common = ops & (bit(OP_SUM) | bit(OP_REPLACE) | (group->room <= FEW ? bit(OP_CSWAP) : 0));
    const enum op op = one_of(g->random, common && one_in(g->random, 2) ? common : ops);
    const unsigned calls = calls_for(group, op);
    const unsigned fetching = calls & ~bit(CALL_ACCUMULATE);
    if (op != OP_REPLACE && has(calls, CALL_ACCUMULATE) && one_in(g->random, 3))
        crowd(g, group, op);
    else if (fetching && one_in(g->random, 3))
        race(g, group, op, fetching);
    else
        chain(g, group, op);
}

static void load_or_store(struct generator *g, const struct group *group, int rank)
{
    struct claim *claim = group->claim;
    const bool passive = group->batch->passive;
    claim->counter = NONE;
    admit(g, group->batch, claim->window, rank, claim->target);
    if (passive)
        emit(g, STEP_SYNC, rank, claim->window);
    load(g, claim->window, rank, claim->target, claim->offset, claim->size);
    if (one_in(g->random, 2))
        store(g, claim->window, rank, claim->target, claim->offset, claim->size);
    if (passive)
        emit(g, STEP_SYNC, rank, claim->window);
}

/* Who may load and store the claim beside the batch's operations, or NONE. */
static int direct_rank(const struct generator *g, const struct group *group)
{
    const struct window *window = &g->program->windows[group->claim->window];
    const int target = group->claim->target;
    if (!group->batch->passive)
        return window->separate ? NONE : target;
    if (window->flavor == FLAVOR_SHARED)
        return group->origin;
    return has(group->origins, target) ? target : NONE;
}

static void to_nobody(struct generator *g, const struct group *group, enum call call)
{
    struct transfer transfer = {.call = call, .op = call == CALL_PUT ? OP_REPLACE : OP_NO_OP};
    shape(g, group, &transfer);
    struct step *step = emit(g, STEP_TRANSFER, group->origin, group->claim->window);
    step->unit = 1;
    step->transfer = scratch_copy(&transfer, sizeof transfer);
}

static void fill_claim(struct generator *g, const struct group *group)
{
    const bool read_only = has(group->batch->read_only, group->claim->target);
    const unsigned copies = group->promises->calls & (bit(CALL_GET) | (read_only ? 0 : bit(CALL_PUT)));
    const int direct = direct_rank(g, group);
    if (group->room && direct != NONE && one_in(g->random, 8)) {
        load_or_store(g, group, direct);
    } else if (group->room && (!copies || one_in(g->random, 2))) {
        accumulate(g, group, read_only);
    } else if (copies && one_in(g->random, 40)) {
        to_nobody(g, group, one_of(g->random, copies));
    } else if (has(copies, CALL_PUT) && (!has(copies, CALL_GET) || !one_in(g->random, 3))) {
        operate(g, group, group->origin, CALL_PUT, OP_REPLACE);
    } else if (copies) {
        do
            operate(g, group, one_of(g->random, group->origins), CALL_GET, OP_NO_OP);
        while (one_in(g->random, 3));
    }
}

static void add_claim(struct generator *g, struct batch *batch, int window)
{
    struct handle *handle = &g->handle[window];
    unsigned targets = 0;
    EACH (origin, handle->ranks)
        targets |= batch->reach[origin] & handle->ranks;
    if (!targets)
        return;
    struct claim claim = {.window = window, .target = one_of(g->random, targets), .counter = NONE};
    struct group group = {
        .batch = batch, .claim = &claim, .memory = &handle->memory[claim.target], .promises = &handle->promises};
    EACH (origin, handle->ranks)
        if (has(batch->reach[origin], claim.target))
            group.origins |= bit(origin);
    group.origin = one_of(g->random, group.origins);
    group.element = one_in(g->random, 3) ? between(g->random, 0, ELEMENTS - 1) : handle->element;

    const int extent = elements[group.element].extent;
    /* With no room, an operation of no elements is still possible, except where there is no address to give. */
    if (!find_room(g, batch, &claim, extent) &&
        (g->program->windows[window].flavor == FLAVOR_DYNAMIC || !one_in(g->random, 3)))
        return;
    group.room = claim.size / extent;
    if (group.memory->counters && one_in(g->random, 2))
        claim.counter = between(g->random, 0, group.memory->counters - 1);
    fill_claim(g, &group);
    batch->claims[batch->claim_count++] = claim;
}

/* One notification for all the claims that this one's only origin has to itself at the same target. */
static void flush_notify(struct generator *g, struct batch *batch, const struct claim *claim)
{
    struct memory *memory = &g->handle[claim->window].memory[claim->target];
    if (!memory->counters || __builtin_popcount(claim->origins) != 1)
        return;
    struct step *step = emit(g, STEP_FLUSH_NOTIFY, next_member(claim->origins, -1), claim->window);
    step->peer = claim->target;
    step->counter = between(g->random, 0, memory->counters - 1);
    memory->counts[step->counter]++;
    memory->arrivals++;
    for (int i = 0; i < batch->claim_count; i++) {
        struct claim *other = &batch->claims[i];
        if (other->window == claim->window && other->target == claim->target && other->origins == claim->origins)
            other->counter = step->counter;
    }
}

/* The target waits for a counter or for arrivals, and at once uses bytes that are not yet flushed or closed. */
static void consume(struct generator *g, struct batch *batch, const struct claim notified)
{
    const int window = notified.window;
    const int rank = notified.target;
    if (g->handle[window].arrivals && one_in(g->random, 2))
        take_arrivals(g, window, rank);
    else
        read_counter(g, window, rank, notified.counter, between(g->random, READ_WAIT, READ_DRAIN));
    for (int i = 0; i < batch->claim_count; i++) {
        struct claim *claim = &batch->claims[i];
        if (claim->window != window || claim->target != rank || claim->counter != notified.counter || !claim->origins)
            continue;
        claim->counter = NONE;
        load(g, window, rank, rank, claim->offset, claim->size);
        if (!g->program->windows[window].separate && one_in(g->random, 2)) {
            store(g, window, rank, rank, claim->offset, claim->size);
            read_counter(g, window, rank, notified.counter, READ_VALUE); /* as MPI_Win_sync */
        }
    }
    record(g, &g->handle[window].memory[rank].accessed, rank);
}

void generate_batch(struct generator *g, struct batch *batch)
{
    memset(batch->used, 0, sizeof batch->used);
    batch->claim_count = 0;
    if (!batch->windows)
        return;
    for (int n = between(g->random, 1, one_in(g->random, 4) ? MAX_CLAIMS : 4 + g->setting->ranks); n > 0; n--)
        add_claim(g, batch, one_of(g->random, batch->windows));
    for (int i = 0; i < batch->claim_count; i++)
        if (batch->passive && one_in(g->random, 6))
            flush_notify(g, batch, &batch->claims[i]);
    for (int i = 0; i < batch->claim_count; i++)
        if (batch->claims[i].counter != NONE && batch->claims[i].origins && !one_in(g->random, 3))
            consume(g, batch, batch->claims[i]);
}
