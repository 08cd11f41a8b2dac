/* Counts what the basic patterns cost a rank in a large job. Only messages between hosts count,
 * and the ranks form a ring. A pattern runs twice: the first time includes what is done once for
 * a peer or window. */
#include "calls.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>

#include "arena.h"
#include "base/settings.h"
#include "fake/fakes.h"
#include "model/report.h"
#include "scenarios.h"

int census_ranks = 64, census_hosts;

struct ring {
    MPI_Comm world;
    MPI_Win win;
    MPI_Group group;
    int neighbours[2];
};

/* Over all ranks. */
static struct tally {
    struct traffic sum, most;
} tally;

static MPI_Win allocate(MPI_Comm world, MPI_Info info)
{
    MPI_Win win = MPI_WIN_NULL;
    long *words = NULL;
    MPI_Win_allocate(8 * sizeof *words, sizeof *words, info, world, &words, &win);
    return win;
}

static MPI_Win allocate_without_locks(MPI_Comm world)
{
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "no_locks", "true");
    MPI_Win win = allocate(world, info);
    MPI_Info_free(&info);
    return win;
}

static void put_halo(const struct ring *ring)
{
    static const long word = 1;
    for (int side = 0; side < 2; side++)
        MPI_Put(&word, 1, MPI_LONG, ring->neighbours[side], side, 1, MPI_LONG, ring->win);
}

static void create_and_free_locally(const struct ring *ring)
{
    MPI_Win win = allocate_without_locks(ring->world);
    MPI_Win_free(&win);
}

static void create_and_free(const struct ring *ring)
{
    MPI_Win win = allocate(ring->world, MPI_INFO_NULL);
    MPI_Win_free(&win);
}

static void empty_fence(const struct ring *ring)
{
    MPI_Win_fence(0, ring->win);
}

static void fence(const struct ring *ring)
{
    MPI_Win_fence(MPI_MODE_NOPRECEDE, ring->win);
    put_halo(ring);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, ring->win);
}

static void post_and_start(const struct ring *ring)
{
    MPI_Win_post(ring->group, 0, ring->win);
    MPI_Win_start(ring->group, 0, ring->win);
    put_halo(ring);
    MPI_Win_complete(ring->win);
    MPI_Win_wait(ring->win);
}

static void lock_all(const struct ring *ring)
{
    MPI_Win_lock_all(0, ring->win);
    put_halo(ring);
    MPI_Win_unlock_all(ring->win);
}

/* The budget is for a rank's messages in the second run. Progress may send a put ahead of the record that it would have
 * travelled with, so one rank may exceed it by 2, and the average by a half. */
static const struct pattern {
    const char *name;
    void (*run)(const struct ring *ring);
    int budget, budget_per_round; /* a barrier has log2(hosts) rounds, for one rank of each host */
} patterns[] = {{"create and free, no_locks", create_and_free_locally, 0, 0},
                {"post, start, 2 puts, complete, wait", post_and_start, 4, 0},
                {"lock_all, 2 puts, unlock_all", lock_all, 4, 0},
                {"empty fence", empty_fence, 0, 1},
                {"fence, 2 puts, fence", fence, 3, 1},
                {"create and free", create_and_free, 0, 1}};

static struct tally measure(const struct pattern *pattern, const struct ring *ring)
{
    const struct traffic before = traffic_so_far();

    MPI_Barrier(ring->world);
    tally = (struct tally){0};
    pattern->run(ring);
    MPI_Barrier(ring->world); /* a rank that is through may still have to answer */
    const uint64_t messages = traffic_so_far().messages - before.messages;
    const uint64_t bytes = traffic_so_far().bytes - before.bytes;
    tally.sum.messages += messages;
    tally.sum.bytes += bytes;
    tally.most.messages = messages > tally.most.messages ? messages : tally.most.messages;
    MPI_Barrier(ring->world);
    return tally;
}

/* What the average rank holds of the heap, and this one of its pool. Collective. */
static double memory(MPI_Comm world)
{
    static size_t heap;

    MPI_Barrier(world);
    if (self->number == 0)
        heap = mallinfo2().uordblks + mallinfo2().hblkhd;
    MPI_Barrier(world);
    return (double)heap / census_ranks + (double)pool_bytes();
}

static void count_pattern(const struct pattern *pattern, struct ring *ring, double memory_before)
{
    const int rounds = 31 - __builtin_clz(2 * (unsigned)census_hosts - 1);
    const bool none_rides = pattern->run == fence && census_hosts < census_ranks; /* no neighbour gets a signal */
    const uint64_t budget = pattern->budget + none_rides + pattern->budget_per_round * rounds;

    ring->win = allocate(ring->world, MPI_INFO_NULL);
    const struct tally first = measure(pattern, ring), second = measure(pattern, ring);
    MPI_Win_free(&ring->win);
    const double held = memory(ring->world) - memory_before;
    if (self->number != 0)
        return;
    printf("| %s | %.2f | %.0f | %.2f | %.0f | %" PRIu64 " |\n", pattern->name,
           (double)first.sum.messages / census_ranks, (double)first.sum.bytes / census_ranks,
           (double)second.sum.messages / census_ranks, (double)second.sum.bytes / census_ranks, second.sum.messages);
    if (second.most.messages > budget + 2 || second.sum.messages > budget * census_hosts + census_hosts / 2)
        fail("too many messages in \"%s\": up to %" PRIu64 " from one rank, with a budget of %" PRIu64, pattern->name,
             second.most.messages, budget);
    if (pattern == &patterns[sizeof patterns / sizeof *patterns - 1])
        printf("\nAfter these a rank has %d connections and holds %.0f bytes.\n", connections_so_far(), held);
}

/* What a free gives back. One that sends nothing leaves the stock of spare packets as it is. */
static double memory_of_window(struct ring *ring)
{
    ring->win = allocate_without_locks(ring->world);
    post_and_start(ring);
    const double with_window = memory(ring->world);
    MPI_Win_free(&ring->win);
    return with_window - memory(ring->world);
}

static void run(int rank, MPI_Comm world)
{
    struct ring ring = {.world = world,
                        .neighbours = {(rank + census_ranks - 1) % census_ranks, (rank + 1) % census_ranks}};
    MPI_Group all = MPI_GROUP_NULL;

    MPI_Comm_group(world, &all);
    MPI_Group_incl(all, 2, ring.neighbours, &ring.group);
    MPI_Group_free(&all);
    if (rank == 0)
        printf("What each of %d ranks on %d hosts sends to other hosts, on average:\n\n"
               "| pattern | messages, first time | bytes | messages, again | bytes | all ranks' messages, again |\n"
               "|---|--:|--:|--:|--:|--:|\n",
               census_ranks, census_hosts);
    const double before = memory(world);
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        count_pattern(&patterns[i], &ring, before);
    const double each = memory_of_window(&ring);
    if (rank == 0)
        printf("A window of 64 bytes that has reached both neighbours adds %.0f bytes.\n", each);
    MPI_Group_free(&ring.group);
}

static void prepare(struct setup *setup, uint64_t seed)
{
    (void)seed;
    *setup = (struct setup){.ranks = census_ranks,
                            .hosts = census_hosts,
                            .cma = true,
                            .shared_memory = true,
                            .ucx_rma = EXT_UCX_RMA_AUTO,
                            .latency = 2 * MICROSECOND,
                            .contact_delay = 10 * MICROSECOND,
                            .lateness = MICROSECOND};
}

const struct scenario census = {"census", prepare, run};
