/* Runs the model test's random programs, with its own generator and runner. */
#include "arena.h"
#include "model/run.h"
#include "scenarios.h"

static const struct program *program;
static MPI_Aint slabs_of[MAX_RANKS];

static void prepare(const struct setup *setup, uint64_t seed, bool small)
{
    struct setting setting = {.ranks = setup->ranks, .small = small};

    for (int rank = 0; rank < setup->ranks; rank++) {
        while (host_of(setup, setting.host_of[rank]) != host_of(setup, rank))
            setting.host_of[rank]++;
        slabs_of[rank] = (MPI_Aint)arena_take((size_t)MAX_WINDOWS * SLAB, MAX_EXTENT);
    }
    program = generate(&setting, seed);
    for (const struct step *step = program->steps; job.verbose && step; step = step->next)
        print_step(stdout, program, step);
}

static void prepare_small(struct setup *setup, uint64_t seed)
{
    prepare(setup, seed, true);
}

static void prepare_large(struct setup *setup, uint64_t seed)
{
    prepare(setup, seed, false);
}

static void run(int rank, MPI_Comm world)
{
    run_program(&(struct run){.program = program,
                              .rank = rank,
                              .threads = job.setup.thread_multiple,
                              .comms = {world},
                              .slabs = (uint8_t *)slabs_of[rank],
                              .slabs_of = slabs_of});
}

const struct scenario small_programs = {"small", prepare_small, run}, large_programs = {"large", prepare_large, run};
