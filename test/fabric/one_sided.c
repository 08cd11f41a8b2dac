/* Once a window is in use, its puts and gets go by UCX's own: of every size and shape, in every kind of epoch. Before
 * that nothing is registered, and large ones land in place unless they go by TCP.
 * test: paths rows=hosts,hosts-rma,ucx timeout=120 */
#include "fabric.h"
#include <sys/mman.h>

enum { MOST = 1 << 17, BLOCK = 256 /* words */, WARM_UP = 3 };
enum kind { BY_FENCE, BY_LAZY_FENCE, BY_POST, BY_LOCK_ALL, BY_REQUEST, KINDS };
enum shape { CONTIGUOUS, TARGET_STRIDED, BOTH_STRIDED, SHAPES };

static int64_t data[2 * MOST], got[2 * MOST];

static void open_epoch(const struct window *w, enum kind kind)
{
    if (kind == BY_FENCE || kind == BY_LAZY_FENCE)
        MPI_Win_fence(kind == BY_FENCE ? 0 : MPI_MODE_NOPRECEDE, w->win);
    else if (kind == BY_POST)
        begin_epoch(w, PSCW);
    else
        quiesce(w);
}

static void close_epoch(const struct window *w, enum kind kind)
{
    if (kind >= BY_LOCK_ALL)
        quiesce(w);
    else
        end_epoch(w, kind == BY_POST ? PSCW : FENCE);
}

static MPI_Datatype blocks_of(int count, int block)
{
    MPI_Datatype type;
    MPI_Type_vector(count / block, block, 2 * block, WORD, &type);
    MPI_Type_commit(&type);
    return type;
}

static int place_of(int index, int block)
{
    return index / block * 2 * block + index % block;
}

/* A put to the right, and then a get of it. The two sides have blocks of different lengths. */
static void exchange(const struct window *w, enum kind kind, enum shape shape, int count)
{
    static int round;
    const int far = shape == CONTIGUOUS ? count : BLOCK, near = shape == BOTH_STRIDED ? 2 * BLOCK : count;
    MPI_Datatype there = blocks_of(count, far), here = blocks_of(count, near);
    MPI_Request request = MPI_REQUEST_NULL;

    fill(data, 2 * count, rank, ++round);
    memset(got, 0, WORDS(2 * count));
    open_epoch(w, kind);
    if (kind == BY_REQUEST)
        MPI_Rput(data, 1, here, w->right, at(w, w->right, 0), 1, there, w->win, &request);
    else
        MPI_Put(data, 1, here, w->right, at(w, w->right, 0), 1, there, w->win);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    close_epoch(w, kind);
    for (int i = 0; i < count; i++)
        CHECK_EQ(w->words[place_of(i, far)], stamp(w->left, round, place_of(i, near)));
    open_epoch(w, kind);
    if (kind == BY_REQUEST)
        MPI_Rget(got, 1, here, w->right, at(w, w->right, 0), 1, there, w->win, &request);
    else
        MPI_Get(got, 1, here, w->right, at(w, w->right, 0), 1, there, w->win);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    close_epoch(w, kind);
    for (int i = 0; i < count; i++)
        CHECK_EQ(got[place_of(i, near)], data[place_of(i, near)]);
    MPI_Type_free(&there);
    MPI_Type_free(&here);
}

static void check_in_use(enum flavor flavor, enum kind kind)
{
    static const char *const names[] = {"fence", "fence with NOPRECEDE", "post", "lock_all", "requests"};
    static const int counts[] = {1, 2 * BLOCK, MOST};
    struct window w = make_window(flavor, WORDS(2 * MOST), "");

    in_case = names[kind];
    if (kind >= BY_LOCK_ALL)
        begin_epoch(&w, LOCK_ALL);
    for (int i = 0; i < WARM_UP; i++)
        exchange(&w, kind, CONTIGUOUS, 1);
    const long long messages = count_of(OPS_MESSAGE);
    for (int i = 0; i < LENGTH(counts); i++) {
        for (enum shape shape = CONTIGUOUS; shape < (counts[i] > BLOCK ? SHAPES : 1); shape++) {
            const long long before = count_of(OPS_UCX_RMA);
            exchange(&w, kind, shape, counts[i]);
            CHECK_EQ(count_of(OPS_UCX_RMA) - before, 2);
        }
    }
    CHECK_EQ(count_of(OPS_MESSAGE), messages);
    if (kind >= BY_LOCK_ALL)
        end_epoch(&w, LOCK_ALL);
    drop_window(&w);
}

static void check_used_once(enum flavor flavor, enum epoch kind, bool put, bool by_tcp)
{
    const long long registrations = count_of(REGISTRATIONS), in_place = count_of(BYTES_IN_PLACE);
    struct window w = make_window(flavor, WORDS(2 * MOST), "");

    in_case = "used once";
    fill(put ? data : w.words, 2 * MOST, rank, kind);
    begin_epoch(&w, kind);
    if (put)
        put_words(&w, data, 2 * MOST, w.right, 0);
    else
        get_words(&w, got, 2 * MOST, w.right, 0);
    end_epoch(&w, kind);
    CHECK_FILLED(put ? w.words : got, 2 * MOST, put ? w.left : w.right, kind);
    drop_window(&w);
    CHECK_EQ(count_of(REGISTRATIONS), registrations);
    if (by_tcp)
        CHECK_EQ(count_of(BYTES_IN_PLACE), in_place);
    else /* a put sends 310 KiB at most before it knows that the target is ready */
        CHECK_AT_MOST(WORDS(2 * MOST) - (count_of(BYTES_IN_PLACE) - in_place), put ? 310 * 1024 : 0);
}

static void check_memory_used_again(void)
{
    long long registrations = 0;

    in_case = "memory used again";
    for (int round = 0; round < 3; round++) {
        struct window w = make_window(ALLOCATED, WORDS(2 * BLOCK), "");
        for (int i = 0; i < WARM_UP; i++)
            exchange(&w, BY_FENCE, CONTIGUOUS, 1);
        drop_window(&w);
        CHECK(!round || count_of(REGISTRATIONS) == registrations);
        registrations = count_of(REGISTRATIONS);
    }
}

/* The target puts new pages at the address of a region that has a key, and the origin hears of it by other means. */
static void check_region_replaced(void)
{
    struct window w = make_window(DYNAMIC, 0, "");
    int64_t *region = NULL;
    MPI_Aint mine, theirs;

    in_case = "region replaced";
    begin_epoch(&w, LOCK_ALL);
    for (int round = 0; round < 3; round++) {
        region = mmap(region, WORDS(BLOCK), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | (region ? MAP_FIXED : 0), -1, 0);
        CHECK(region != MAP_FAILED);
        MPI_Win_attach(w.win, region, WORDS(BLOCK));
        MPI_Get_address(region, &mine);
        exchange_addresses(&mine, &theirs, 1);
        const long long before = count_of(OPS_UCX_RMA);
        for (int i = 0; i < 2 * WARM_UP; i++) {
            fill(data, BLOCK, rank, 10 * round + i);
            MPI_Put(data, BLOCK, WORD, right, theirs, BLOCK, WORD, w.win);
            quiesce(&w);
            CHECK_FILLED(region, BLOCK, left, 10 * round + i);
            quiesce(&w);
        }
        CHECK(count_of(OPS_UCX_RMA) - before >= WARM_UP);
        MPI_Win_detach(w.win, region);
    }
    MPI_Barrier(w.comm);
    MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
    int error = MPI_Put(got, BLOCK, WORD, right, theirs, BLOCK, WORD, w.win);
    MPI_Error_class(error ? error : MPI_Win_flush(right, w.win), &error);
    CHECK_EQ(error, MPI_ERR_RMA_RANGE);
    end_epoch(&w, LOCK_ALL);
    CHECK_FILLED(region, BLOCK, left, 20 + 2 * WARM_UP - 1);
    munmap(region, WORDS(BLOCK));
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    const bool by_tcp =
        !setting_has("OMPI_MCA_osc_ext_shared_memory", "0") && !(has_rdma_device() && gets_keys(CREATED));
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++)
        for (enum epoch kind = FENCE; kind <= LOCK_ALL; kind++)
            for (int put = 0; put < 2; put++)
                check_used_once(flavor, kind, put, by_tcp);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++) {
        if (!gets_keys(flavor))
            continue;
        for (enum kind kind = BY_FENCE; kind < KINDS; kind++)
            check_in_use(flavor, kind);
        if (flavor == ALLOCATED)
            check_memory_used_again();
        if (flavor == DYNAMIC)
            check_region_replaced();
    }
    return finish_counting();
}
