/* The command line of the two-rank benchmark. It prints the time of one iteration of each case that it is given. */
#define _POSIX_C_SOURCE 200809L
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_PAYLOAD = 1 << 28, DEFAULT_LIMIT = 60, LONGEST_LINE = 512, PROBES_PER_NAP = 3, NAP_NS = 10 * 1000 * 1000 };

static const struct bench_case *const lists[] = {
    creation_cases, transfer_cases, atomic_cases, sync_cases, datatype_cases, memory_cases, team_cases,
#ifdef WITH_MPIX
    mpix_cases,
#endif
    NULL,
};

static const char *const flavours[] = {
    [ALLOCATE] = "allocate", [CREATE] = "create", [DYNAMIC] = "dynamic", [SHARED] = "shared"};

static void usage(void)
{
    fputs("usage: mpirun -n 2 bench [multiple/][TARGET/]CASE[:BYTES[xCOUNT]][@FLAVOUR][+KEY=VALUE]... ...\n"
          "  multiple under MPI_THREAD_MULTIPLE; all cases of a launch must agree\n"
          "  TARGET   computing or sleeping: what rank 1 does for 1 ms between its MPI calls\n"
          "  BYTES    per operation, a multiple of 8 (default 8)\n"
          "  COUNT    operations, windows, regions or blocks per iteration, or threads (default 1)\n"
          "  FLAVOUR  allocate (default), create, dynamic or shared\n"
          "  KEY      an info key of the windows\n"
          "  CASE     a name below, or a cell of the sweep such as put.double.replace.new_tile.fence\n"
          "The argument - or multiple/- reads the cases from standard input, and sleeps between them.\n"
          "A case that takes over BENCH_LIMIT seconds (default 60) ends the job. The cases are:\n",
          stderr);
    for (const struct bench_case *const *list = lists; *list != NULL; list++) {
        for (const struct bench_case *c = *list; c->name != NULL; c++)
            fprintf(stderr, "  %s", c->name);
        fputc('\n', stderr);
    }
}

static const struct bench_case *find_case(const char *name)
{
    for (const struct bench_case *const *list = lists; *list != NULL; list++)
        for (const struct bench_case *c = *list; c->name != NULL; c++)
            if (strcmp(c->name, name) == 0)
                return c;
    return NULL;
}

static bool parse_keys(char *keys, struct trial *t)
{
    MPI_Info_create(&t->info);
    while (keys != NULL) {
        char *next = cut(keys, '+');
        const char *value = cut(keys, '=');

        if (value == NULL)
            return false;
        MPI_Info_set(t->info, keys, value);
        keys = next;
    }
    return true;
}

static bool parse_flavour(const char *name, struct trial *t)
{
    for (t->flavour = ALLOCATE; t->flavour <= SHARED; t->flavour++)
        if (strcmp(flavours[t->flavour], name) == 0)
            return true;
    return false;
}

static bool parse_shape(const char *text, struct trial *t)
{
    char *end;
    const long size = strtol(text, &end, 10);
    const long count = *end == 'x' ? strtol(end + 1, &end, 10) : 1;

    t->size = (int)size;
    t->count = (int)count;
    return *end == '\0' && size > 0 && size % WORD == 0 && count > 0 && count <= MAX_PAYLOAD / size;
}

static const struct bench_case *parse(char *text, struct trial *t)
{
    int level;

    MPI_Query_thread(&level);
    if (take(&text, "multiple/") != (level == MPI_THREAD_MULTIPLE))
        return NULL;
    t->target = take(&text, "computing/") ? COMPUTING : take(&text, "sleeping/") ? SLEEPING : PRESENT;

    char *keys = cut(text, '+');
    const char *flavour = cut(text, '@');
    const char *shape = cut(text, ':');
    const bool valid = (keys == NULL || parse_keys(keys, t)) && (flavour == NULL || parse_flavour(flavour, t)) &&
                       (shape == NULL || parse_shape(shape, t));

    return !valid ? NULL : strchr(text, '.') ? find_cell(text, t) : find_case(text);
}

static bool run_argument(const char *argument, int rank, MPI_Group peer_group)
{
    struct trial t = {
        .rank = rank, .peer = 1 - rank, .peer_group = peer_group, .size = WORD, .count = 1, .info = MPI_INFO_NULL};
    char *text = strdup(argument);
    const struct bench_case *c = text != NULL ? parse(text, &t) : NULL;
    const bool passed = c != NULL && trial_run(&t, c, argument);

    if (c == NULL && rank == 0) {
        printf("%s: failed: no such case\n", argument);
        usage();
    }
    if (t.info != MPI_INFO_NULL)
        MPI_Info_free(&t.info);
    free(text);
    return passed;
}

/* Other launches take their turns meanwhile, so rank 1 must not wait inside MPI. */
static bool await_case(char line[LONGEST_LINE], int rank)
{
    if (rank == 0) {
        if (fgets(line, LONGEST_LINE, stdin) == NULL)
            line[0] = '\0';
        cut(line, '\n');
        MPI_Send(line, LONGEST_LINE, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        return line[0] != '\0';
    }
    for (int tries = 1, found = 0; !found; tries++) {
        if (tries % PROBES_PER_NAP == 0)
            nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
    MPI_Recv(line, LONGEST_LINE, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return line[0] != '\0';
}

int main(int argc, char **argv)
{
    const char *limit = getenv("BENCH_LIMIT");
    MPI_Group world, peer_group;
    char *first = argv[1];
    int rank, ranks, provided;
    bool passed = true;

    if (first != NULL && take(&first, "multiple/"))
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks != 2 || first == NULL) {
        if (rank == 0)
            usage();
        MPI_Finalize();
        return 2;
    }
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_excl(world, 1, &rank, &peer_group);
    const bool reads = strcmp(first, "-") == 0;
    char line[LONGEST_LINE] = "";
    for (int i = 1; reads ? await_case(line, rank) : i < argc; i++) {
        alarm(limit != NULL ? (unsigned)strtoul(limit, NULL, 10) : DEFAULT_LIMIT);
        passed &= run_argument(reads ? line : argv[i], rank, peer_group);
        alarm(0);
    }
    MPI_Group_free(&peer_group);
    MPI_Group_free(&world);
    MPI_Finalize();
    return !passed;
}
