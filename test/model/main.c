/* The model-based random test: generates valid one-sided programs from seeds, runs them, and compares memory and
 * fetched results with a sequential model. program.h describes a program, generator.h how it is kept valid. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "run.h"
#include "scratch.h"

static const char usage[] = "usage: mpirun -n RANKS model [OPTION...]     (1 to 8 ranks)\n"
                            "  --seeds FIRST COUNT  the programs to run (default: 1 100)\n"
                            "  --plain              use MPI-3.1 alone, which any component can run\n"
                            "  --threads            issue some operations from a second thread\n"
                            "  --verbose            print each program before it runs\n"
                            "  --timeout SECONDS    a program that takes longer hangs (default: 60; 0: never)\n";

struct options {
    uint64_t first, count, timeout;
    bool plain, threads, verbose;
};

static bool parse_number(const char *text, uint64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno;
}

static bool parse_options(int argc, char **argv, struct options *options)
{
    bool valid = true;
    for (int i = 1; valid && i < argc; i++) {
        if (strcmp(argv[i], "--plain") == 0) {
            options->plain = true;
        } else if (strcmp(argv[i], "--threads") == 0) {
            options->threads = true;
        } else if (strcmp(argv[i], "--verbose") == 0) {
            options->verbose = true;
        } else if (strcmp(argv[i], "--timeout") == 0 && i + 1 < argc) {
            valid = parse_number(argv[++i], &options->timeout);
        } else if (strcmp(argv[i], "--seeds") == 0 && i + 2 < argc) {
            valid = parse_number(argv[i + 1], &options->first) && parse_number(argv[i + 2], &options->count);
            i += 2;
        } else {
            valid = false;
        }
    }
    return valid && options->count > 0;
}

static void find_hosts(int rank, int host_of[])
{
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &host);
    MPI_Bcast(&rank, 1, MPI_INT, 0, host);
    MPI_Allgather(&rank, 1, MPI_INT, host_of, 1, MPI_INT, MPI_COMM_WORLD);
    MPI_Comm_free(&host);
}

static void run_seeds(const struct options *options, const struct setting *setting, int rank)
{
    static _Alignas(MAX_EXTENT) uint8_t slabs[MAX_WINDOWS * SLAB];
    MPI_Aint slabs_of[MAX_RANKS];
    MPI_Get_address(slabs, &slabs_of[rank]);
    MPI_Allgather(MPI_IN_PLACE, 1, MPI_AINT, slabs_of, 1, MPI_AINT, MPI_COMM_WORLD);

    const double start = MPI_Wtime();
    uint64_t steps = 0;
    uint64_t operations = 0;
    for (uint64_t i = 0; i < options->count; i++) {
        report_seed(options->first + i);
        const struct program *program = generate(setting, options->first + i);
        if (options->verbose && rank == 0)
            printf("seed %" PRIu64 " (ranks are those of MPI_COMM_WORLD)\n", options->first + i);
        for (const struct step *step = program->steps; step; step = step->next) {
            steps++;
            operations += step->kind == STEP_TRANSFER;
            if (options->verbose && rank == 0)
                print_step(stdout, program, step);
        }
        if (options->verbose) {
            fflush(stdout);
            MPI_Barrier(MPI_COMM_WORLD); /* no failure may cut the listing short */
        }
        run_program(&(struct run){.program = program,
                                  .rank = rank,
                                  .comms = {MPI_COMM_WORLD},
                                  .plain = setting->plain,
                                  .threads = setting->threads,
                                  .slabs = slabs,
                                  .slabs_of = slabs_of});
        scratch_release();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("model: %" PRIu64 " programs from seed %" PRIu64 " agree with the model (%d ranks, %" PRIu64
               " steps, %" PRIu64 " operations, %.1f s)\n",
               options->count, options->first, setting->ranks, steps, operations, MPI_Wtime() - start);
}

int main(int argc, char **argv)
{
    struct options options = {.first = 1, .count = 100, .timeout = 60};
    struct setting setting = {0};
    int rank = 0;
    int level = MPI_THREAD_SINGLE;
    const bool understood = parse_options(argc, argv, &options);
    if (options.threads)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &setting.ranks);
    const bool valid = understood && setting.ranks <= MAX_RANKS && (!options.threads || level == MPI_THREAD_MULTIPLE);
    if (valid) {
        setting.plain = options.plain;
        setting.threads = options.threads;
        find_hosts(rank, setting.host_of);
        report_init(argv[0], &setting, (unsigned)options.timeout);
        run_seeds(&options, &setting, rank);
        report_finalize();
    } else if (rank == 0) {
        fputs(usage, stderr);
    }
    MPI_Finalize();
    return valid ? EXIT_SUCCESS : 2;
}
