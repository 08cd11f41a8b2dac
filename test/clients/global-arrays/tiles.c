/* A matrix product on Global Arrays, organised as NWChem's contractions are: a rank draws a task from a shared counter,
 * gets a tile of each factor, multiplies them, and accumulates the result into a tile of the product.
 *
 *   tiles ORDERxTILE...   as in 512x32: the order of the matrices, and that of a tile
 *
 * For each argument it checks every element of the product, and prints the median time of one product. */
#include <ga.h>
#include <macdecls.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRODUCTS = 3, MAX_ORDER = 4096 };

struct problem {
    int order, tile, tiles; /* `tiles` along one side; the last may be smaller than the others */
    int a, b, c, counter;   /* handles of global arrays */
    double *left, *right, *result;
};

/* Global Arrays includes both bounds. A tile's buffer has no gaps, so `columns` is also its leading dimension. */
struct patch {
    int low[2], high[2];
    int rows, columns;
};

static void require(int condition, const char *complaint)
{
    if (condition)
        return;
    fprintf(stderr, "tiles: %s\n", complaint);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

/* All elements and sums are integers below 2^53, so the product is exact in any order of accumulation. */
static double element_of_a(double i, double k)
{
    return i + 2 * k + 1;
}

static double element_of_b(double k, double j)
{
    return 3 * k + j + 2;
}

static double element_of_product(double i, double j, double order)
{
    const double sum = order * (order - 1) / 2, sum_of_squares = (order - 1) * order * (2 * order - 1) / 6;

    return 6 * sum_of_squares + (3 * (i + 1) + 2 * (j + 2)) * sum + (i + 1) * (j + 2) * order;
}

static struct patch patch_of(const struct problem *p, int row, int column)
{
    struct patch patch = {.low = {row * p->tile, column * p->tile}};

    for (int d = 0; d < 2; d++)
        patch.high[d] = (patch.low[d] + p->tile < p->order ? patch.low[d] + p->tile : p->order) - 1;
    patch.rows = patch.high[0] - patch.low[0] + 1;
    patch.columns = patch.high[1] - patch.low[1] + 1;
    return patch;
}

static struct problem make_problem(const char *name)
{
    char *end;
    const long order = strtol(name, &end, 10), tile = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    require(!*end && tile > 0 && tile <= order && order <= MAX_ORDER, "usage: tiles ORDERxTILE...");

    struct problem p = {.order = (int)order, .tile = (int)tile, .tiles = (int)((order + tile - 1) / tile)};
    p.a = NGA_Create(C_DBL, 2, (int[]){p.order, p.order}, "a", NULL);
    p.b = GA_Duplicate(p.a, "b");
    p.c = GA_Duplicate(p.a, "c");
    p.counter = NGA_Create(C_LONG, 1, (int[]){1}, "counter", NULL);
    p.left = calloc(3 * tile * tile, sizeof *p.left);
    require(p.a && p.b && p.c && p.counter && p.left, "out of memory");
    p.right = p.left + tile * tile;
    p.result = p.right + tile * tile;
    return p;
}

static void drop_problem(const struct problem *p)
{
    free(p->left);
    GA_Destroy(p->counter);
    GA_Destroy(p->c);
    GA_Destroy(p->b);
    GA_Destroy(p->a);
}

/* Tiles are dealt out in turn, whoever holds them, so that many of these puts go to other ranks. */
static void fill(const struct problem *p, int array, double (*element)(double, double))
{
    for (int t = GA_Nodeid(); t < p->tiles * p->tiles; t += GA_Nnodes()) {
        struct patch patch = patch_of(p, t / p->tiles, t % p->tiles);
        for (int i = 0; i < patch.rows; i++)
            for (int j = 0; j < patch.columns; j++)
                p->left[i * patch.columns + j] = element(patch.low[0] + i, patch.low[1] + j);
        NGA_Put(array, patch.low, patch.high, p->left, &patch.columns);
    }
}

static void multiply(const struct problem *p, size_t rows, size_t inner, size_t columns)
{
    for (size_t i = 0; i < rows; i++) {
        double *restrict row = p->result + i * columns;
        for (size_t j = 0; j < columns; j++)
            row[j] = 0;
        for (size_t k = 0; k < inner; k++) {
            const double factor = p->left[i * inner + k];
            for (size_t j = 0; j < columns; j++)
                row[j] += factor * p->right[k * columns + j];
        }
    }
}

/* Consecutive tasks add to the same tile, so that the accumulates of different ranks meet. */
static void run_task(const struct problem *p, long task)
{
    const int k = (int)(task % p->tiles), j = (int)(task / p->tiles % p->tiles), i = (int)(task / p->tiles / p->tiles);
    struct patch a = patch_of(p, i, k), b = patch_of(p, k, j), c = patch_of(p, i, j);
    double one = 1;

    NGA_Get(p->a, a.low, a.high, p->left, &a.columns);
    NGA_Get(p->b, b.low, b.high, p->right, &b.columns);
    multiply(p, a.rows, a.columns, b.columns);
    NGA_Acc(p->c, c.low, c.high, p->result, &c.columns, &one);
}

static double time_product(const struct problem *p)
{
    const long tasks = (long)p->tiles * p->tiles * p->tiles;

    GA_Zero(p->c);
    GA_Zero(p->counter);
    GA_Sync();
    const double start = MPI_Wtime();
    for (long task; (task = NGA_Read_inc(p->counter, (int[]){0}, 1)) < tasks;)
        run_task(p, task);
    GA_Sync();
    return MPI_Wtime() - start;
}

/* Every task adds a positive amount, so one that was lost or drawn twice shows here. */
static void check_product(const struct problem *p)
{
    for (int t = GA_Nodeid(); t < p->tiles * p->tiles; t += GA_Nnodes()) {
        struct patch patch = patch_of(p, t / p->tiles, t % p->tiles);
        NGA_Get(p->c, patch.low, patch.high, p->result, &patch.columns);
        for (int i = 0; i < patch.rows; i++)
            for (int j = 0; j < patch.columns; j++)
                require(p->result[i * patch.columns + j] ==
                            element_of_product(patch.low[0] + i, patch.low[1] + j, p->order),
                        "wrong answer in the product");
    }
    GA_Sync();
}

static int compare_times(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;

    return (first > second) - (first < second);
}

static void measure(const char *name)
{
    const struct problem p = make_problem(name);
    double seconds[PRODUCTS];

    fill(&p, p.a, element_of_a);
    fill(&p, p.b, element_of_b);
    for (int i = 0; i < PRODUCTS; i++) {
        seconds[i] = time_product(&p);
        check_product(&p);
    }
    qsort(seconds, PRODUCTS, sizeof *seconds, compare_times);
    if (GA_Nodeid() == 0)
        printf("%s: %.0f us\n", name, seconds[PRODUCTS / 2] * 1e6);
    fflush(stdout);
    drop_problem(&p);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    GA_Initialize();
    if (GA_Nodeid() == 0)
        printf("ranks: %d\n", GA_Nnodes());
    for (int i = 1; i < argc; i++)
        measure(argv[i]);
    GA_Terminate();
    MPI_Finalize();
    return 0;
}
