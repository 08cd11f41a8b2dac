/* Counts what windows cost on a ring of any number of ranks: bytes, or the messages that ext sends.
 *
 *   census create|allocate|dynamic|shared   the first window of a process and each further one, in bytes per rank
 *   census process                          what a process keeps for itself, and for each peer that it has reached
 *   census messages                         the messages of the busiest rank in one step of each kind
 */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 8, GROUP = 16, MAX_WINDOWS = 2048, STEPS = 10 };
enum { WARM_UPS = 20 }; /* Open MPI sets up buffers for a peer after 16 sends */
static const double enough_seconds = 1.5;
static const char usage[] = "usage: census create|allocate|dynamic|shared|process|messages";

struct window {
    MPI_Win win;
    long *memory;
    long own[WORDS];
};

static int rank, ranks, left, right;
static MPI_Group left_group, right_group;

static void require(int condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "census: %s\n", what);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

/* A shared page counts in equal parts for the processes that have touched it, so the sum over ranks is exact. */
static long resident_bytes(const char *key)
{
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    char line[128];
    long kibibytes = -1;

    require(file != NULL, "cannot open /proc/self/smaps_rollup");
    while (fgets(line, sizeof line, file) != NULL)
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtol(line + strlen(key), NULL, 10);
    fclose(file);
    require(kibibytes >= 0, "the kernel does not report Pss_Shmem and Pss_Anon");
    return kibibytes * 1024;
}

/* PRIVATE is the touched part of the heap and of private mappings, such as UCX's pools. */
enum { HEAP, SHARED, PRIVATE, KINDS };

struct usage {
    double bytes[KINDS];
};

static struct usage mean_usage(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    const struct mallinfo2 heap = mallinfo2();
    struct usage mean = {{(double)(heap.uordblks + heap.hblkhd) / ranks, (double)resident_bytes("Pss_Shmem:") / ranks,
                          (double)resident_bytes("Pss_Anon:") / ranks}};

    MPI_Allreduce(MPI_IN_PLACE, mean.bytes, KINDS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return mean;
}

static double bytes_per_rank(void)
{
    const struct usage mean = mean_usage();

    return mean.bytes[HEAP] + mean.bytes[SHARED];
}

static void put_rank(int target, MPI_Aint disp, MPI_Win win)
{
    static long value;

    value = rank + 1;
    MPI_Put(&value, 1, MPI_LONG, target, disp, 1, MPI_LONG, win);
}

/* Makes a window and uses it to reach both neighbours. */
static void open_and_use(const char *flavour, struct window *w)
{
    MPI_Aint mine, at_left = 0, at_right = 0;

    w->memory = w->own;
    if (strcmp(flavour, "allocate") == 0) {
        MPI_Win_allocate(sizeof w->own, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w->memory, &w->win);
    } else if (strcmp(flavour, "shared") == 0) {
        MPI_Info info;

        MPI_Info_create(&info);
        MPI_Info_set(info, "alloc_shared_noncontig", "true");
        MPI_Win_allocate_shared(sizeof w->own, 1, info, MPI_COMM_WORLD, &w->memory, &w->win);
        MPI_Info_free(&info);
    } else if (strcmp(flavour, "create") == 0) {
        MPI_Win_create(w->own, sizeof w->own, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w->win);
    } else {
        require(strcmp(flavour, "dynamic") == 0, usage);
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &w->win);
        MPI_Win_attach(w->win, w->own, sizeof w->own);
        MPI_Get_address(w->own, &mine);
        MPI_Sendrecv(&mine, 1, MPI_AINT, left, 0, &at_right, 1, MPI_AINT, right, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(&mine, 1, MPI_AINT, right, 0, &at_left, 1, MPI_AINT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    w->memory[0] = w->memory[1] = 0;
    MPI_Win_fence(0, w->win);
    put_rank(right, at_right, w->win);
    put_rank(left, at_left + (MPI_Aint)sizeof(long), w->win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    require(w->memory[0] == left + 1 && w->memory[1] == right + 1, "wrong data");
}

/* Pools grow in steps, so more windows give a better mean; a slow component gets as many as there is time for. */
static void count_bytes(const char *flavour)
{
    static struct window windows[MAX_WINDOWS];
    int count = 0, more = 1;

    bytes_per_rank(); /* lets the collectives make their own buffers */
    const double none = bytes_per_rank();
    open_and_use(flavour, &windows[count++]);
    const double first = bytes_per_rank();
    while (count < GROUP)
        open_and_use(flavour, &windows[count++]);

    const double before = bytes_per_rank(), start = MPI_Wtime();
    while (more) {
        for (int i = 0; i < GROUP; i++)
            open_and_use(flavour, &windows[count++]);
        more = count < MAX_WINDOWS && MPI_Wtime() - start < enough_seconds;
        MPI_Bcast(&more, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    const double after = bytes_per_rank();

    if (rank == 0)
        printf("first: %.0f bytes\nfurther: %.0f bytes\n", first - none, (after - before) / (count - GROUP));
    for (int i = 0; i < count; i++)
        MPI_Win_free(&windows[i].win);
}

/* Adds one, under a lock, to the first word of the ranks at these distances to the right. */
static void reach(struct window *w, int nearest, int farthest)
{
    static const long one = 1;

    for (int distance = nearest; distance <= farthest; distance++) {
        const int target = (rank + distance) % ranks;

        MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w->win);
        MPI_Accumulate(&one, 1, MPI_LONG, target, 0, 1, MPI_LONG, MPI_SUM, w->win);
        MPI_Win_unlock(target, w->win);
    }
}

static void print_growth(const char *label, struct usage before, struct usage after, int divisor)
{
    static const char *const kinds[KINDS] = {"heap", "shared", "private"};

    for (int kind = 0; kind < KINDS && rank == 0; kind++)
        printf("%s_%s: %.0f bytes\n", label, kinds[kind], (after.bytes[kind] - before.bytes[kind]) / divisor);
}

/* The first window and the two ring neighbours pay for all that is made once. Then every rank reaches all the rest,
 * and does so again through a second window, which finds the peers known. */
static void count_process(void)
{
    static struct window windows[2];
    const int others = ranks - 3;

    require(others > 0, "process needs four ranks or more");
    for (int i = 0; i < WARM_UPS; i++)
        mean_usage();
    const struct usage none = mean_usage();
    for (int i = 0; i < 2; i++) {
        struct window *w = &windows[i];

        MPI_Win_create(w->own, sizeof w->own, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w->win);
        reach(w, 1, 1);
        reach(w, ranks - 1, ranks - 1);
        const struct usage ring = mean_usage();
        reach(w, 2, ranks - 2);
        const struct usage all = mean_usage();

        MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, w->win);
        require(w->own[0] == ranks - 1, "wrong data");
        MPI_Win_unlock(rank, w->win);
        if (i == 0)
            print_growth("fixed", none, ring, 1);
        print_growth(i == 0 ? "peer" : "link", ring, all, others);
    }
    for (int i = 0; i < 2; i++)
        MPI_Win_free(&windows[i].win);
}

static void create_free_with(MPI_Info info)
{
    long word;
    MPI_Win win;

    MPI_Win_create(&word, sizeof word, 1, info, MPI_COMM_WORLD, &win);
    MPI_Win_free(&win);
}

static void create_free(MPI_Win unused)
{
    (void)unused;
    create_free_with(MPI_INFO_NULL);
}

static void create_free_no_locks(MPI_Win unused)
{
    MPI_Info info;

    (void)unused;
    MPI_Info_create(&info);
    MPI_Info_set(info, "no_locks", "true");
    create_free_with(info);
    MPI_Info_free(&info);
}

static void fence(MPI_Win win)
{
    MPI_Win_fence(0, win);
    put_rank(right, 0, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

static void pscw(MPI_Win win)
{
    MPI_Win_post(left_group, 0, win);
    MPI_Win_start(right_group, 0, win);
    put_rank(right, 0, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
}

static void lock_all(MPI_Win win)
{
    MPI_Win_lock_all(0, win);
    put_rank(right, 0, win);
    MPI_Win_flush_all(win);
    MPI_Win_unlock_all(win);
}

static unsigned long long messages_so_far(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    unsigned long long messages;

    MPI_Barrier(MPI_COMM_WORLD);
    require(MPI_T_pvar_read(session, handle, &messages) == MPI_SUCCESS, "cannot read osc_ext_messages");
    MPI_Barrier(MPI_COMM_WORLD);
    return messages;
}

static void count_messages(void)
{
    static const struct {
        const char *name;
        void (*run)(MPI_Win win);
    } steps[] = {{"create_free_no_locks", create_free_no_locks},
                 {"create_free", create_free},
                 {"fence", fence},
                 {"pscw", pscw},
                 {"lock_all", lock_all}};
    struct window w;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    int provided, index, count;

    open_and_use("allocate", &w);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    require(MPI_T_pvar_get_index("osc_ext_messages", MPI_T_PVAR_CLASS_COUNTER, &index) == MPI_SUCCESS,
            "no osc_ext_messages: run with --mca osc ext");
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count);
    for (size_t s = 0; s < sizeof steps / sizeof *steps; s++) {
        const unsigned long long before = messages_so_far(session, handle);

        for (int i = 0; i < STEPS; i++)
            steps[s].run(w.win);
        double most = (double)(messages_so_far(session, handle) - before) / STEPS;
        MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (rank == 0)
            printf("%s: %g messages\n", steps[s].name, most);
    }
    MPI_T_pvar_handle_free(session, &handle);
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    MPI_Win_free(&w.win);
}

int main(int argc, char **argv)
{
    MPI_Group world;

    MPI_Init(&argc, &argv);
    require(argc == 2, usage);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    left = (rank + ranks - 1) % ranks;
    right = (rank + 1) % ranks;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &left, &left_group);
    MPI_Group_incl(world, 1, &right, &right_group);

    if (strcmp(argv[1], "messages") == 0)
        count_messages();
    else if (strcmp(argv[1], "process") == 0)
        count_process();
    else
        count_bytes(argv[1]);

    MPI_Group_free(&left_group);
    MPI_Group_free(&right_group);
    MPI_Group_free(&world);
    MPI_Finalize();
    return 0;
}
