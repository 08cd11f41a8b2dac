/* Generates loads, stores and readings of counters: the steps in which a rank holds its memory against the model. */
#include "generator.h"
#include "scratch.h"

static void emit_bytes(struct generator *g, enum step_kind kind, int window, int rank, int owner, int offset, int size)
{
    if (size == 0)
        return;
    struct step *step = emit(g, kind, rank, window);
    step->peer = owner;
    step->offset = offset;
    step->size = size;
    step->bytes = scratch_copy(g->handle[window].memory[owner].bytes + offset, size);
}

void load(struct generator *g, int window, int rank, int owner, int offset, int size)
{
    emit_bytes(g, STEP_LOAD, window, rank, owner, offset, size);
}

void store(struct generator *g, int window, int rank, int owner, int offset, int size)
{
    struct memory *memory = &g->handle[window].memory[owner];
    const struct element *element = &elements[g->handle[window].element];
    element_fill(offset % element->extent ? &elements[0] : element, g->random, memory->bytes + offset, size);
    memory->stored = true;
    emit_bytes(g, STEP_STORE, window, rank, owner, offset, size);
}

void read_counter(struct generator *g, int window, int rank, int counter, enum reading reading)
{
    struct memory *memory = &g->handle[window].memory[rank];
    struct step *step = emit(g, STEP_COUNTER, rank, window);
    step->counter = counter;
    step->value = memory->counts[counter];
    step->variant = (int)reading;
    if (reading == READ_RESET || reading == READ_DRAIN)
        memory->counts[counter] = 0;
}

/* Of all notified operations so far. */
void take_arrivals(struct generator *g, int window, int rank)
{
    struct memory *memory = &g->handle[window].memory[rank];
    struct step *step = emit(g, STEP_ARRIVALS, rank, window);
    step->value = memory->arrivals;
    step->variant = one_in(g->random, 3);
    memory->arrivals = 0;
}

/* Checks all of the rank's memory and counters. It must be fresh, and a store must be published by the caller. */
void inspect(struct generator *g, int window, int rank, bool may_store)
{
    struct memory *memory = &g->handle[window].memory[rank];
    order_after(g, rank, &memory->accessed);
    load(g, window, rank, rank, 0, memory->size);
    for (int counter = 0; counter < memory->counters; counter++)
        if (one_in(g->random, 2))
            read_counter(g, window, rank, counter, one_in(g->random, 3) ? READ_RESET : READ_VALUE);
    if (g->handle[window].arrivals && one_in(g->random, 2))
        take_arrivals(g, window, rank);
    if (may_store && one_in(g->random, 2)) {
        const int offset = between(g->random, 0, memory->size / MAX_EXTENT) * MAX_EXTENT;
        store(g, window, rank, rank, offset, between(g->random, 0, memory->size - offset));
    }
    record(g, &memory->accessed, rank);
}

static void unlock(struct generator *g, int window, int rank, int owner)
{
    struct memory *memory = &g->handle[window].memory[owner];
    emit(g, STEP_UNLOCK, rank, window)->peer = owner;
    record(g, &memory->accessed, rank);
    record(g, &memory->guarded, rank);
    memory->fresh = rank == owner;
}

void inspect_locked(struct generator *g, int window, int rank)
{
    order_after_all(g, rank, &g->handle[window].memory[rank]);
    emit(g, STEP_LOCK_EXCLUSIVE, rank, window)->peer = rank;
    inspect(g, window, rank, true);
    unlock(g, window, rank, rank);
}

/* Writes the model's first contents to allocated memory. If a put does it, the owner may not have created it yet. */
void initialise_allocated(struct generator *g, int window, int rank)
{
    const struct handle *handle = &g->handle[window];
    const struct memory *memory = &handle->memory[rank];
    if (memory->size == 0)
        return;
    if (handle->no_locks) {
        emit_bytes(g, STEP_STORE, window, rank, rank, 0, memory->size);
        return;
    }
    const bool by_put = has(handle->promises.calls, CALL_PUT) && one_in(g->random, 2);
    const int origin = by_put ? one_of(g->random, handle->ranks) : rank;
    emit(g, STEP_LOCK_EXCLUSIVE, origin, window)->peer = rank;
    if (by_put) {
        const struct layout all = layout_predefined(0, memory->size);
        const struct transfer put = {.call = CALL_PUT,
                                     .op = OP_REPLACE,
                                     .origin = all,
                                     .target = all,
                                     .operand = scratch_copy(memory->bytes, memory->size)};
        struct step *step = emit(g, STEP_TRANSFER, origin, window);
        step->peer = rank;
        step->unit = memory->unit;
        step->transfer = scratch_copy(&put, sizeof put);
    } else {
        emit_bytes(g, STEP_STORE, window, rank, rank, 0, memory->size);
    }
    unlock(g, window, origin, rank);
    if (by_put)
        g->handle[window].memory[rank].fresh = false;
}
