/* No call needs 8 KiB of stack, on any flavour, in any kind of epoch, and so on any path that the row offers. The calls
 * run in a thread whose stack is painted before each and inspected after it. The first round is not measured: in it the
 * dynamic linker resolves symbols, and UCX and PMIx make contact.
 * test: rows=two,hosts,no-cma,ucx,hosts-rma launch=2 */
#include "fixture.h"
#include <pthread.h>

enum { LIMIT = 8 << 10, STACK = 1 << 20, PAINTED = 96 << 10, PAINT = 0x5a, LARGE = 40000, SLOTS = 8 };

static bool measuring;
static int too_deep;
static volatile unsigned char *top; /* of the painted part: the frame that a measured call is about to get */

__attribute__((noinline)) static void paint(void)
{
    enum { OWN_FRAME = 256 };

    top = __builtin_frame_address(0);
    for (int depth = OWN_FRAME; measuring && depth <= PAINTED; depth++)
        top[-depth] = PAINT;
}

__attribute__((noinline)) static void inspect(const char *call)
{
    int depth = measuring ? PAINTED : 0;

    while (depth >= LIMIT && top[-depth] == PAINT)
        depth--;
    if (depth >= LIMIT && too_deep++ < 20)
        fprintf(stderr, "rank %d: %d bytes of stack for %.*s; window: %s; epoch: %s; case: %s\n", rank, depth,
                (int)strcspn(call, "("), call, in_flavor, in_epoch, in_case);
}

#define MEASURE(call) (paint(), (void)(call), inspect(#call))

static int64_t source[2 * LARGE], result[2 * LARGE];

static void transfer(const struct window *w, int count, MPI_Datatype type, bool passive)
{
    const MPI_Aint disp = at(w, w->right, SLOTS);
    MPI_Request request;

    MEASURE(MPI_Accumulate(source, count, type, w->right, disp, count, type, MPI_SUM, w->win));
    MEASURE(MPI_Get_accumulate(source, count, type, result, count, type, w->right, disp, count, type, MPI_MAX, w->win));
    if (!passive)
        return;
    MEASURE(MPI_Win_flush(w->right, w->win));
    MEASURE(MPI_Put(source, count, type, w->right, disp, count, type, w->win));
    MEASURE(MPI_Win_flush_all(w->win));
    MEASURE(MPI_Get(result, count, type, w->right, disp, count, type, w->win));
    MEASURE(MPI_Win_flush_local(w->right, w->win));
    MEASURE(MPI_Rget(result, count, type, w->right, disp, count, type, w->win, &request));
    MEASURE(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MEASURE(MPI_Raccumulate(source, count, type, w->right, disp, count, type, MPI_REPLACE, w->win, &request));
    MEASURE(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MEASURE(MPI_Win_flush(w->right, w->win));
    MEASURE(MPIX_Put_notify(source, count, type, w->right, disp, count, type, 0, w->win));
    MEASURE(MPI_Win_flush_local_all(w->win));
    MEASURE(MPIX_Win_flush_notify(w->right, 0, w->win));
    MEASURE(MPI_Win_flush(w->right, w->win));
}

static void use_words(const struct window *w)
{
    static int64_t got[3];

    MEASURE(MPI_Put(source, 1, WORD, w->right, at(w, w->right, 0), 1, WORD, w->win));
    MEASURE(MPI_Get(&got[0], 1, WORD, w->right, at(w, w->right, 1), 1, WORD, w->win));
    MEASURE(MPI_Fetch_and_op(source, &got[1], WORD, w->right, at(w, w->right, 2), MPI_SUM, w->win));
    MEASURE(MPI_Compare_and_swap(source, source, &got[2], WORD, w->right, at(w, w->right, 3), w->win));
}

/* The datatype is new each time, so that it is flattened and sent within the measured calls. */
static void run_epoch(const struct window *w, MPI_Win handle, enum epoch kind, int count, bool strided)
{
    static const char *const names[] = {"fence", "pscw", "lock_all", "", "exclusive lock"};
    MPI_Datatype type;

    in_epoch = names[kind];
    in_case = count == LARGE ? strided ? "large and strided" : "large" : strided ? "small and strided" : "small";
    MPI_Type_vector(count, 1, 2, WORD, &type);
    MPI_Type_commit(&type);
    MPI_Barrier(w->comm);
    if (kind == FENCE) {
        MEASURE(MPI_Win_fence(0, handle));
    } else if (kind == PSCW) {
        MEASURE(MPI_Win_post(w->group, 0, handle));
        MEASURE(MPI_Win_start(w->group, 0, handle));
    } else if (kind == LOCK_ALL) {
        MEASURE(MPI_Win_lock_all(0, handle));
        MEASURE(MPI_Win_sync(handle));
    } else {
        MEASURE(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->right, 0, handle));
    }
    use_words(w);
    transfer(w, strided ? 1 : count, strided ? type : WORD, kind >= LOCK_ALL);
    if (kind == FENCE) {
        MEASURE(MPI_Win_fence(MPI_MODE_NOSUCCEED, handle));
    } else if (kind == PSCW) {
        MEASURE(MPI_Win_complete(handle));
        MEASURE(MPI_Win_wait(handle));
    } else if (kind == LOCK_ALL) {
        MEASURE(MPI_Win_unlock_all(handle));
    } else {
        MEASURE(MPI_Win_unlock(w->right, handle));
    }
    MPI_Type_free(&type);
}

static void run_window(enum flavor flavor, const char *hints)
{
    static const enum epoch kinds[] = {FENCE, PSCW, LOCK_ALL, EXCLUSIVE};
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    MPI_Info info = info_from("acc_single_intrinsic=true");
    MPI_Win combined;
    MPI_Aint size;
    void *base;
    int unit;

    in_epoch = "";
    in_case = hints;
    MEASURE(create_planned(&w, WORDS(SLOTS + 2 * LARGE), hints));
    share_addresses(&w);
    MEASURE(MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 1));
    MEASURE(MPIX_Win_combine(1, &w.win, w.comm, &combined));
    for (int i = 0; i < LENGTH(kinds); i++)
        for (int way = 0; way < 4; way++)
            run_epoch(&w, way == i ? combined : w.win, kinds[i], way / 2 ? LARGE : 4, way % 2);
    in_epoch = in_case = "";
    MEASURE(MPIX_Win_wait_notify(w.win, 0, 1));
    MPI_Barrier(w.comm);
    MEASURE(MPI_Win_set_info(w.win, info));
    run_epoch(&w, w.win, LOCK_ALL, 1, false);
    MPI_Barrier(w.comm);
    if (flavor == CREATED)
        MEASURE(MPIX_Win_rebind(w.win, w.bytes, w.length, 1));
    if (flavor == DYNAMIC)
        MEASURE(MPI_Win_detach(w.win, w.bytes));
    else
        MEASURE(MPI_Win_shared_query(w.win, w.right, &size, &unit, &base));
    MEASURE(MPI_Win_free(&combined));
    MEASURE(MPI_Win_free(&w.win));
    MPI_Info_free(&info);
    drop_window(&w);
}

/* A message is printed only the first few times, so each round makes one mistake of each kind. */
static void make_mistakes(void)
{
    struct window w = make_window(CREATED, WORDS(1), "");

    in_case = "mistakes";
    record_errors(w.win);
    MEASURE(MPI_Win_unlock_all(w.win));
    CHECK_RAISED(MPI_ERR_RMA_SYNC);
    MPI_Win_lock_all(0, w.win);
    MEASURE(MPI_Put(source, 1, WORD, w.right, WORDS(1), 1, WORD, w.win));
    MEASURE(MPI_Win_unlock_all(w.win));
    CHECK_RAISED(MPI_ERR_RMA_RANGE);
    drop_window(&w);
}

/* Shows that the measurement sees a call that is too deep. */
__attribute__((noinline)) static void go_too_deep(void)
{
    volatile unsigned char room[LIMIT];
    room[0] = (unsigned char)~PAINT;
    (void)room[0];
}

static void *run(void *unused)
{
    for (int round = 0; round < 2; round++) {
        measuring = round;
        for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
            run_window(flavor, "");
        run_window(ALLOCATED, "osc_ext_exchange=eager;osc_ext_memory_model=separate");
        make_mistakes();
    }
    CHECK_EQ(too_deep, 0);
    MEASURE(go_too_deep());
    CHECK_EQ(too_deep, 1);
    return unused;
}

int main(int argc, char **argv)
{
    static _Alignas(4096) unsigned char stack[STACK];
    pthread_attr_t attributes;
    pthread_t thread;

    start_threaded(&argc, &argv);
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    return skip("a sanitizer makes the frames larger");
#endif
    CHECK_EQ(pthread_attr_init(&attributes), 0);
    CHECK_EQ(pthread_attr_setstack(&attributes, stack, sizeof stack), 0);
    CHECK_EQ(pthread_create(&thread, &attributes, run, NULL), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    return finish();
}
