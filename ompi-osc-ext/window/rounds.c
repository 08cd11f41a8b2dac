/* Planning the rounds. Every rank works them out for itself, from the hosts that the launcher has told all of them. */
#include "window/rounds.h"

#include <stdlib.h>

enum {
    FEW_RANKS = 4, /* the plain form has two rounds, and more puts can travel with its signals */
    CHILDREN = 8,  /* of a rank in the tree of a host */
    /* The slots below these are the dissemination's. */
    RELEASE_SLOT = EXT_SPARE_SLOT - 1,
    FIRST_CHILD_SLOT = RELEASE_SLOT - CHILDREN,
    MOST_ROUNDS = 2 * CHILDREN + FIRST_CHILD_SLOT
};

/* Ranks in rising order, and where this one is among them. */
typedef struct {
    int *ranks;
    int count, place;
} team;

static void join(team *joined, const ext_window *window, int rank)
{
    if (rank == window->rank)
        joined->place = joined->count;
    joined->ranks[joined->count++] = rank;
}

/* A host's lowest rank is its leader. This host is told by its neighbours, since a process may spell its own host's
 * name otherwise than the launcher. False if the other hosts are not known, which then holds for all ranks. */
static bool form_teams(const ext_window *window, team *leaders, team *host)
{
    const ext_family *family = window->family;
    ext_map seen = {0};
    bool known = true;

    for (int rank = 0, neighbours = 0; known && rank < window->ranks; rank++) {
        const ext_name name = ext_window_name(window, rank);
        const bool is_neighbour = neighbours < family->neighbour_count && family->neighbours[neighbours] == name;
        neighbours += is_neighbour;
        if (is_neighbour || rank == window->rank) {
            if (!host->count)
                join(leaders, window, rank);
            join(host, window, rank);
            continue;
        }
        const uint64_t number = ext_host_of(name);
        known = number;
        if (known && !ext_map_get(&seen, number)) {
            ext_map_set(&seen, number, 1);
            join(leaders, window, rank);
        }
    }
    ext_map_clear(&seen);
    return known;
}

static ext_rounds *list_rounds(const team *leaders, const team *host)
{
    const int first_child = host->place * CHILDREN + 1, children = host->count - first_child;
    ext_rounds *rounds = ext_alloc(sizeof *rounds + MOST_ROUNDS * sizeof(ext_round));
    ext_round *next = rounds->each;

    for (int i = 0; i < children && i < CHILDREN; i++)
        *next++ = (ext_round){-1, host->ranks[first_child + i], 0, (uint8_t)(FIRST_CHILD_SLOT + i)};
    if (host->place) {
        const int parent = host->ranks[(host->place - 1) / CHILDREN];
        *next++ = (ext_round){parent, parent, (uint8_t)(FIRST_CHILD_SLOT + (host->place - 1) % CHILDREN), RELEASE_SLOT};
    }
    for (int i = 0; !host->place && 1 << i < leaders->count; i++) {
        const ext_round round = ext_dissemination_round(leaders->place, leaders->count, i);
        *next++ = (ext_round){leaders->ranks[round.to], leaders->ranks[round.from], round.slot, round.awaited_slot};
    }
    for (int i = 0; i < children && i < CHILDREN; i++)
        *next++ = (ext_round){host->ranks[first_child + i], -1, RELEASE_SLOT, 0};
    rounds->count = (int)(next - rounds->each);
    return ext_realloc(rounds, sizeof *rounds + (size_t)rounds->count * sizeof(ext_round));
}

/* Jobs number their hosts independently, and may disagree on who shares one. */
ext_rounds *ext_rounds_plan(const ext_window *window)
{
    if (window->ranks <= FEW_RANKS || !window->family->spans_hosts || window->family->spans_jobs)
        return NULL;
    const size_t size = (size_t)window->ranks * sizeof(int);
    team leaders = {.ranks = ext_alloc(size)}, host = {.ranks = ext_alloc(size)};

    const bool gains =
        form_teams(window, &leaders, &host) && leaders.count < window->ranks && leaders.count <= 1 << FIRST_CHILD_SLOT;
    ext_rounds *rounds = gains ? list_rounds(&leaders, &host) : NULL;
    free(leaders.ranks);
    free(host.ranks);
    return rounds;
}
