/* Generates the life of communicators, windows and combined handles: all that happens to them beside epochs. */
#include <string.h>

#include "generator.h"
#include "scratch.h"

/* Splits MPI_COMM_WORLD, by host or into one or two parts, and shuffles the ranks. Returns one of the parts. */
static int split(struct generator *g, bool by_host)
{
    const unsigned world = g->program->comms[0].ranks;
    const unsigned apart = one_in(g->random, 2) ? 0 : world & ~most_of(g->random, world);
    int comm_of_colour[2 * MAX_RANKS] = {0};
    int comm = 0;
    for (unsigned left = world; left;) {
        const int rank = one_of(g->random, left);
        const int colour = (by_host ? 2 * g->setting->host_of[rank] : 0) + has(apart, rank);
        if (!comm_of_colour[colour])
            comm_of_colour[colour] = g->comms++;
        comm = comm_of_colour[colour];
        struct comm *part = &g->program->comms[comm];
        part->rank_of[rank] = __builtin_popcount(part->ranks);
        part->ranks |= bit(rank);
        g->live_comms |= bit(comm);
        emit(g, STEP_SPLIT, rank, NONE)->value = comm;
        left &= ~bit(rank);
    }
    return comm;
}

void free_comm(struct generator *g, int comm)
{
    EACH (rank, g->program->comms[comm].ranks)
        emit(g, STEP_COMM_FREE, rank, NONE)->value = comm;
    g->live_comms &= ~bit(comm);
}

static bool on_one_host(const struct generator *g, unsigned ranks)
{
    unsigned hosts = 0;
    EACH (rank, ranks)
        hosts |= bit(g->setting->host_of[rank]);
    return __builtin_popcount(hosts) == 1;
}

/* NONE if no communicator will do and no more can be made. */
static int choose_comm(struct generator *g, bool one_host)
{
    unsigned fitting = 0;
    EACH (comm, g->live_comms)
        if (!one_host || on_one_host(g, g->program->comms[comm].ranks))
            fitting |= bit(comm);
    if ((!fitting || one_in(g->random, 4)) && g->comms + g->setting->ranks <= MAX_COMMS)
        return split(g, one_host);
    return has(fitting, 0) && one_in(g->random, 3) ? 0 : one_of(g->random, fitting);
}

static int choose_size(struct generator *g, enum flavor flavor)
{
    if (one_in(g->random, 12))
        return 0;
    const int size = between(g->random, 1, one_in(g->random, 6) ? 64 : g->largest);
    /* Regions, and the parts of a shared window, follow one another and must keep elements aligned. */
    const bool aligned = flavor == FLAVOR_DYNAMIC || flavor == FLAVOR_SHARED;
    return aligned ? (size + MAX_EXTENT - 1) / MAX_EXTENT * MAX_EXTENT : size;
}

static int choose_unit(struct generator *g, enum flavor flavor)
{
    static const int units[] = {1, 1, 1, 2, 3, 4, 8, 8, 12, 16};
    return flavor == FLAVOR_DYNAMIC ? 1 : units[between(g->random, 0, sizeof units / sizeof *units - 1)];
}

/* Gives every rank of the window new memory, by creation or by a rebind. */
static void bind_memory(struct generator *g, int window, enum step_kind kind, const char *info)
{
    const enum flavor flavor = g->program->windows[window].flavor;
    struct handle *handle = &g->handle[window];
    const int size = choose_size(g, flavor);
    const int unit = choose_unit(g, flavor);
    EACH (rank, handle->ranks) {
        struct memory *memory = &handle->memory[rank];
        memory->size = handle->same_size ? size : choose_size(g, flavor);
        memory->unit = handle->same_unit ? unit : choose_unit(g, flavor);
        if (handle->only_rank != NONE && handle->only_rank != rank)
            memory->size = 0;
        memory->bytes = scratch(memory->size);
        memory->stored = memory->fresh = true;
        element_fill(&elements[handle->element], g->random, memory->bytes, memory->size);

        struct step *step = emit(g, kind, rank, window);
        step->size = memory->size;
        step->unit = memory->unit;
        step->bytes = scratch_copy(memory->bytes, memory->size);
        step->info = info;
        step->variant = flavor == FLAVOR_CREATE && one_in(g->random, 4);
    }
}

static void toggle_regions(struct generator *g, int window, int rank, unsigned regions)
{
    struct memory *memory = &g->handle[window].memory[rank];
    while (regions) {
        const int region = one_of(g->random, regions);
        const int size = memory->bounds[region + 1] - memory->bounds[region];
        regions &= ~bit(region);
        if (size == 0)
            continue;
        struct step *step = emit(g, has(memory->attached, region) ? STEP_DETACH : STEP_ATTACH, rank, window);
        step->offset = memory->bounds[region];
        step->size = size;
        memory->attached ^= bit(region);
        record(g, &memory->attachments, rank);
    }
}

static void attach_first(struct generator *g, int window, int rank)
{
    struct memory *memory = &g->handle[window].memory[rank];
    const int words = memory->size / MAX_EXTENT;
    for (int i = 1; i < REGIONS; i++)
        memory->bounds[i] = MAX_EXTENT * between(g->random, memory->bounds[i - 1] / MAX_EXTENT, words * i / REGIONS);
    memory->bounds[REGIONS] = memory->size;
    toggle_regions(g, window, rank, most_of(g->random, bit(REGIONS) - 1));
}

void change_attachments(struct generator *g, int window, int rank)
{
    const struct memory *memory = &g->handle[window].memory[rank];
    order_after(g, rank, &memory->accessed);
    toggle_regions(g, window, rank, some_of(g->random, memory->attached));
    toggle_regions(g, window, rank, most_of(g->random, (bit(REGIONS) - 1) & ~memory->attached));
}

static int new_handle(struct generator *g, enum flavor flavor, int comm)
{
    const int id = g->handles++;
    g->program->windows[id] = (struct window){.flavor = flavor, .comm = comm};
    g->handle[id].ranks = g->program->comms[comm].ranks;
    g->handle[id].only_rank = NONE;
    g->live |= bit(id);
    return id;
}

void create_window(struct generator *g)
{
    const enum flavor flavor = between(g->random, FLAVOR_CREATE, FLAVOR_DYNAMIC);
    const int comm = choose_comm(g, flavor == FLAVOR_SHARED);
    if (comm == NONE || g->handles == MAX_WINDOWS)
        return;
    const int window = new_handle(g, flavor, comm);
    struct handle *handle = &g->handle[window];
    handle->members = bit(window);
    handle->element = between(g->random, 0, ELEMENTS - 1);
    bind_memory(g, window, STEP_CREATE, creation_hints(g, window));
    EACH (rank, handle->ranks) {
        if (flavor == FLAVOR_DYNAMIC)
            attach_first(g, window, rank);
        else if (flavor != FLAVOR_CREATE)
            initialise_allocated(g, window, rank);
    }
}

void combine_windows(struct generator *g)
{
    const int comm = choose_comm(g, false);
    if (g->handles == MAX_WINDOWS)
        return;
    const unsigned ranks = g->program->comms[comm].ranks;
    unsigned passed = 0;
    unsigned members = 0;
    for (unsigned left = most_of(g->random, g->live & ~g->busy); left;) {
        const int id = one_of(g->random, left);
        const struct handle *candidate = &g->handle[id];
        if (!(candidate->ranks & ~ranks) && !(candidate->members & (members | g->busy))) {
            passed |= bit(id);
            members |= candidate->members;
        }
        left &= ~bit(id);
    }
    const int combined = new_handle(g, FLAVOR_COMBINED, comm);
    g->handle[combined].members = members;
    g->combined |= bit(combined);
    EACH (rank, ranks) {
        struct step *step = emit(g, STEP_COMBINE, rank, combined);
        step->set = passed;
        step->value = between(g->random, 0, 9999);
    }
}

void free_handle(struct generator *g, int handle)
{
    const enum flavor flavor = g->program->windows[handle].flavor;
    const unsigned ranks = g->handle[handle].ranks;
    /* The user's own memory is checked after the free, which has to complete all that is still under way. */
    if (flavor == FLAVOR_ALLOCATE || flavor == FLAVOR_SHARED) {
        EACH (rank, ranks) {
            if (g->handle[handle].memory[rank].fresh)
                inspect(g, handle, rank, false);
            else
                inspect_locked(g, handle, rank);
        }
    }
    EACH (rank, g->handle[handle].no_locks ? ranks : 0) /* after a local free nobody is there to ask */
        order_after(g, rank, &g->handle[handle].memory[rank].counted);
    EACH (rank, ranks)
        emit(g, STEP_FREE, rank, handle)->bytes = g->handle[handle].memory[rank].bytes;
    g->live &= ~bit(handle);
    g->combined &= ~bit(handle);
    EACH (combined, g->combined)
        g->handle[combined].members &= ~bit(handle);
}

void set_info(struct generator *g, int handle)
{
    struct promises promises;
    const char *info = changed_hints(g, &promises);
    EACH (rank, g->handle[handle].ranks)
        emit(g, STEP_SET_INFO, rank, handle)->info = info;
    EACH (window, g->handle[handle].members)
        g->handle[window].promises = promises;
}

void set_counters(struct generator *g, int window)
{
    struct handle *handle = &g->handle[window];
    EACH (rank, handle->ranks)
        order_after(g, rank, &handle->memory[rank].accessed);
    EACH (rank, handle->ranks) {
        struct memory *memory = &handle->memory[rank];
        memory->counters = between(g->random, 0, MAX_COUNTERS);
        memset(memory->counts, 0, sizeof memory->counts);
        emit(g, STEP_SET_COUNTERS, rank, window)->value = memory->counters;
    }
    EACH (rank, handle->ranks) {
        struct step *step = emit(g, STEP_COUNT_COUNTERS, rank, window);
        step->peer = one_of(g->random, handle->ranks);
        step->value = handle->memory[step->peer].counters;
        record(g, &handle->memory[step->peer].accessed, rank);
        record(g, &handle->memory[step->peer].counted, rank);
    }
}

/* Goes on no clock: origins may be ahead of the target's rebind. */
void rebind(struct generator *g, int window)
{
    const struct handle *handle = &g->handle[window];
    EACH (rank, handle->ranks) {
        order_after(g, rank, &handle->memory[rank].accessed);
        emit(g, STEP_RETIRE, rank, window)->bytes = handle->memory[rank].bytes;
    }
    bind_memory(g, window, STEP_REBIND, NULL);
}
