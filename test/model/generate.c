/* Generates a whole program from a seed: chooses what happens next, and to which handle. */
#include "generator.h"
#include "scratch.h"

enum { MAX_DEPTH = 2 };

/* A handle with no epoch open on it or on any member, or NONE. */
static int idle_handle(struct generator *g)
{
    unsigned idle = g->live & ~g->busy;
    EACH (handle, idle)
        if (g->handle[handle].members & g->busy)
            idle &= ~bit(handle);
    return one_of(g->random, (idle & g->combined) && one_in(g->random, 3) ? idle & g->combined : idle);
}

static void change(struct generator *g, int handle)
{
    const enum flavor flavor = g->program->windows[handle].flavor;
    const bool extended = !g->setting->plain;
    const int choice = between(g->random, 0, 5);
    if (choice == 0)
        free_handle(g, handle);
    else if (choice == 1 && extended && flavor != FLAVOR_COMBINED)
        set_counters(g, handle);
    else if (choice > 2 && extended && flavor == FLAVOR_CREATE)
        rebind(g, handle);
    else if (choice > 2 && flavor == FLAVOR_DYNAMIC)
        change_attachments(g, handle, one_of(g->random, g->handle[handle].ranks));
    else
        set_info(g, handle);
}

static void act(struct generator *g)
{
    const int handle = idle_handle(g);
    const int choice = between(g->random, 0, 19);
    const unsigned splits = g->live_comms & ~bit(0);
    if (handle == NONE || choice < 2)
        create_window(g);
    else if (choice < 4 && !g->setting->plain)
        combine_windows(g);
    else if (choice == 4 && splits)
        free_comm(g, one_of(g->random, splits)); /* its windows live on */
    else if (choice >= 5 && choice < 9)
        change(g, handle);
    else
        generate_round(g, handle);
}

/* Now and then, does something to other handles while the caller's epochs are open. */
void interlude(struct generator *g)
{
    if (g->depth == MAX_DEPTH || !one_in(g->random, 6))
        return;
    g->depth++;
    act(g);
    g->depth--;
}

const struct program *generate(const struct setting *setting, uint64_t seed)
{
    static const int largest[] = {128, 256, 512, 1024, 1024, 2048, 4096, 4096, 8192, 16384, 65536, MAX_MEMORY};
    struct random random = {mix(seed)};
    struct program *program = scratch(sizeof *program);
    struct generator *g = scratch(sizeof *g);
    g->setting = setting;
    g->program = program;
    g->random = &random;
    g->tail = &program->steps;
    g->largest = largest[between(&random, 0, sizeof largest / sizeof *largest - 1)];
    if (setting->small && !one_in(&random, 16))
        g->largest = largest[between(&random, 0, 2)];
    g->laggard = between(&random, 0, setting->ranks - 1);
    g->lag_rarity = one_in(&random, 3) ? 0 : between(&random, 40, 160) * setting->ranks;
    g->twin_rarity = setting->plain || one_in(&random, 2) ? 0 : between(&random, 1, 3);

    g->comms = 1;
    g->live_comms = bit(0);
    program->comms[0].ranks = bit(setting->ranks) - 1;
    EACH (rank, program->comms[0].ranks)
        program->comms[0].rank_of[rank] = rank;

    for (int n = between(&random, 1, setting->small ? 2 : 4); n > 0; n--)
        create_window(g);
    if (!setting->plain && one_in(&random, 3))
        combine_windows(g);
    for (int n = setting->small ? between(&random, 1, 3) : between(&random, 3, 10); n > 0; n--)
        act(g);
    while (g->live)
        free_handle(g, one_of(&random, g->live));
    EACH (comm, g->live_comms & ~bit(0))
        free_comm(g, comm);
    return program;
}
