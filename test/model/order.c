/* Appends steps to the program, and the messages that order them between ranks. */
#include "generator.h"
#include "scratch.h"

static struct step *append(struct generator *g, enum step_kind kind, int rank, int window)
{
    struct step *step = scratch(sizeof *step);
    *step = (struct step){
        .number = ++g->steps, .kind = kind, .rank = rank, .window = window, .peer = NONE, .counter = NONE};
    if (window != NONE)
        step->members = g->handle[window].members;
    *g->tail = step;
    g->tail = &step->next;
    g->known[rank].steps[rank]++;
    return step;
}

static bool has_twin(enum step_kind kind)
{
    return kind == STEP_FENCE || kind == STEP_COMPLETE || kind == STEP_WAIT || kind == STEP_LOCK_SHARED ||
           kind == STEP_LOCK_EXCLUSIVE || kind == STEP_UNLOCK || kind == STEP_FLUSH || kind == STEP_FLUSH_ALL;
}

/* Any step may come late. Those that peers have to wait for without being told do so more often. */
struct step *emit(struct generator *g, enum step_kind kind, int rank, int window)
{
    const bool awaited = kind == STEP_CREATE || kind == STEP_REBIND || kind == STEP_POST || kind == STEP_FENCE;
    if (g->lag_rarity && one_in(g->random, g->lag_rarity / (awaited ? 4 : 1) / (rank == g->laggard ? 4 : 1))) {
        struct step *lag = append(g, STEP_LAG, rank, NONE);
        lag->value = between(g->random, 20, 400);
        lag->variant = one_in(g->random, 2);
    }
    struct step *step = append(g, kind, rank, window);
    step->nonblocking = has_twin(kind) && g->twin_rarity && one_in(g->random, g->twin_rarity);
    return step;
}

/* Puts all of the rank's steps so far on the clock. */
void record(const struct generator *g, struct clock *clock, int rank)
{
    clock->steps[rank] = g->known[rank].steps[rank];
}

/* Makes the rank's next step come after all those on the clock. */
void order_after(struct generator *g, int rank, const struct clock *clock)
{
    struct clock *known = &g->known[rank];
    for (int other = 0; other < g->setting->ranks; other++) {
        if (known->steps[other] >= clock->steps[other])
            continue;
        emit(g, STEP_SEND, other, NONE)->peer = rank;
        emit(g, STEP_RECEIVE, rank, NONE)->peer = other;
        for (int i = 0; i < g->setting->ranks; i++)
            if (known->steps[i] < g->known[other].steps[i])
                known->steps[i] = g->known[other].steps[i];
    }
}

/* Makes it come after every access, lock and exposure of the memory. */
void order_after_all(struct generator *g, int rank, const struct memory *memory)
{
    order_after(g, rank, &memory->accessed);
    order_after(g, rank, &memory->guarded);
    order_after(g, rank, &memory->shared);
}
