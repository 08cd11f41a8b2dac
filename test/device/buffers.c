/* Origin and result buffers, and the memory of created and dynamic windows, may be on a device, for every operation.
 * Open MPI 4.1 can only tell such memory, so there each call must refuse it.
 * test: rows=two,hosts,hosts-rma,no-cma,ucx timeout=240 */
#include "fake/device.h"
#include "window/outside_mpi.h"

enum { MOST = 80000, SPAN = 2 * MOST /* words */ };

static char *device;

/* Four arrays of SPAN words, on the device or on the host. The test itself goes through bytes_of. */
enum array { OPERAND, RESULT, EXPECTED, EXPOSED };

static int64_t *array(enum array which, bool on_device)
{
    static int64_t host[EXPOSED + 1][SPAN];
    return on_device ? (int64_t *)device + (size_t)which * SPAN : host[which];
}

static int64_t *seen(const int64_t *words)
{
    return bytes_of(words);
}

static struct window window_over(enum flavor flavor, int64_t *words, const char *hints)
{
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    MPI_Info info = info_from(hints);

    w.words = words;
    if (flavor == CREATED)
        MPI_Win_create(words, WORDS(SPAN), 1, info, w.comm, &w.win);
    else if (flavor == ALLOCATED)
        MPI_Win_allocate(WORDS(SPAN), 1, info, w.comm, &w.words, &w.win);
    else
        MPI_Win_create_dynamic(info, w.comm, &w.win);
    for (int half = 0; flavor == DYNAMIC && half < 2; half++) /* so that long accesses span two regions */
        MPI_Win_attach(w.win, words + (size_t)half * MOST, WORDS(MOST));
    MPI_Info_free(&info);
    share_addresses(&w);
    w.flavor = ALLOCATED; /* drop_window leaves the memory alone */
    return w;
}

/* Every second word if `stride` is 2, on both sides. The target is `distance` ranks to the right. */
static void check_transfers(const struct window *w, enum epoch kind, bool on_device, int count, int stride,
                            int distance)
{
    static int round;
    const int target = (rank + distance) % nranks, origin = (rank + nranks - distance % nranks) % nranks;
    int64_t *operand = array(OPERAND, on_device), *result = array(RESULT, on_device);
    const MPI_Aint there = at(w, target, 0);
    MPI_Datatype type;

    MPI_Type_vector(count, 1, stride, WORD, &type);
    MPI_Type_commit(&type);
    fill(seen(operand), stride * count, rank, ++round);
    memset(seen(w->words), 0, WORDS(stride * count));
    memset(seen(result), 0, WORDS(stride * count));
    begin_epoch(w, kind);
    MPI_Put(operand, 1, type, target, there, 1, type, w->win);
    end_epoch(w, kind);
    begin_epoch(w, kind);
    MPI_Accumulate(operand, 1, type, target, there, 1, type, MPI_SUM, w->win);
    MPI_Get_accumulate(operand, 1, type, result, 1, type, target, there, 1, type, MPI_SUM, w->win);
    end_epoch(w, kind);
    for (int i = 0; i < stride * count; i++) {
        CHECK_EQ(seen(result)[i], i % stride ? 0 : 2 * stamp(rank, round, i));
        CHECK_EQ(seen(w->words)[i], i % stride ? 0 : 3 * stamp(origin, round, i));
    }
    begin_epoch(w, kind);
    MPI_Get(result, 1, type, target, there, 1, type, w->win);
    end_epoch(w, kind);
    for (int i = 0; i < stride * count; i++)
        CHECK_EQ(seen(result)[i], i % stride ? 0 : 3 * stamp(rank, round, i));
    MPI_Type_free(&type);
}

/* All ranks add to one word of rank 0. */
static void check_atomics(const struct window *w, bool on_device)
{
    enum { ADDS = 20 };
    int64_t *operand = array(OPERAND, on_device), *result = array(RESULT, on_device);
    int64_t *expected = array(EXPECTED, on_device);

    memset(seen(w->words), 0, WORDS(2));
    begin_epoch(w, LOCK_ALL);
    *seen(operand) = 1;
    for (int64_t i = 0, last = -1; i < ADDS; i++, last = *seen(result)) {
        MPI_Fetch_and_op(operand, result, WORD, 0, at(w, 0, 0), MPI_SUM, w->win);
        MPI_Win_flush(0, w->win);
        CHECK(*seen(result) > last);
    }
    for (int i = 0; i < 2; i++) { /* the second finds what the first has left, and fails */
        *seen(operand) = 7 + i;
        *seen(expected) = 0;
        MPI_Compare_and_swap(operand, expected, result, WORD, right, at(w, right, 1), w->win);
        MPI_Win_flush(right, w->win);
        CHECK_EQ(*seen(result), 7 * i);
    }
    end_epoch(w, LOCK_ALL);
    CHECK_EQ(seen(w->words)[0], rank ? 0 : ADDS * nranks);
    CHECK_EQ(seen(w->words)[1], 7);
}

/* Padded pairs, requests and notifications. */
static void check_other_forms(const struct window *w, bool on_device)
{
    struct pair {
        short value;
        int index;
    } *pairs = (struct pair *)array(OPERAND, on_device), *own = bytes_of(w->words);
    int64_t *result = array(RESULT, on_device);
    MPI_Request request;

    for (int i = 0; i < 3; i++) {
        ((struct pair *)bytes_of(pairs))[i] = (struct pair){(short)(2 * i), 10 + rank};
        own[i] = (struct pair){1, -1};
    }
    seen(w->words)[3] = stamp(rank, 0, 0);
    const MPI_Count before = notified(w->win, 0);
    begin_epoch(w, LOCK_ALL);
    MPIX_Accumulate_notify(pairs, 3, MPI_SHORT_INT, right, at(w, right, 0), 3, MPI_SHORT_INT, MPI_MAXLOC, 0, w->win);
    MPI_Rget(result, 1, WORD, right, at(w, right, 3), 1, WORD, w->win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_FILLED(seen(result), 1, right, 0);
    MPIX_Win_wait_notify(w->win, 0, before + 1);
    for (int i = 0; i < 3; i++) {
        CHECK_EQ(own[i].value, i ? 2 * i : 1);
        CHECK_EQ(own[i].index, i ? 10 + left : -1);
    }
    end_epoch(w, LOCK_ALL);
}

/* Only its owner can reach a device's memory, so it must do that while the application is away. */
static void check_absent_owner(const struct window *w)
{
    const int file = open_common_file(w);

    seen(w->words)[0] = 0;
    sync_own_memory(w);
    MPI_Barrier(w->comm);
    if (rank != 0) {
        await_length(file, 1);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
        fetch_op(w, MPI_SUM, 1, 0, 0);
        MPI_Win_unlock(0, w->win);
    }
    CHECK_EQ(write(file, "+", 1), 1);
    await_length(file, nranks);
    sync_own_memory(w);
    CHECK_EQ(seen(w->words)[0], rank ? 0 : nranks - 1);
    close(file);
}

static void check_served(enum flavor flavor, bool window_on_device, bool buffers_on_device)
{
    struct window w = window_over(flavor, array(EXPOSED, window_on_device), "osc_ext_num_notify=1");

    in_case = !window_on_device ? "device buffers" : buffers_on_device ? "all on the device" : "device window";
    if (window_on_device)
        check_absent_owner(&w);
    for (enum epoch kind = FENCE; kind <= LOCK_ALL; kind++) {
        for (int distance = 0; distance < 3; distance++)
            check_transfers(&w, kind, buffers_on_device, 5, 1 + distance % 2, distance);
        check_transfers(&w, kind, buffers_on_device, kind == PSCW ? MOST : SPAN, kind == PSCW ? 2 : 1,
                        kind == LOCK_ALL ? 2 : 1);
    }
    check_atomics(&w, buffers_on_device);
    check_other_forms(&w, buffers_on_device);
    drop_window(&w);
    w = window_over(flavor, array(EXPOSED, window_on_device), "acc_single_intrinsic=true");
    check_atomics(&w, buffers_on_device);
    drop_window(&w);
}

static void check_rebinding(void)
{
    struct window w = window_over(CREATED, array(EXPOSED, false), "");

    in_case = "rebinding";
    for (int round = 1; round <= 2; round++) {
        w.words = array(EXPOSED, round % 2);
        MPIX_Win_rebind(w.win, w.words, WORDS(SPAN), 1);
        check_transfers(&w, LOCK_ALL, false, 5, 1, 1);
    }
    drop_window(&w);
}

static void check_refused(void)
{
    int64_t *host = array(OPERAND, false), *words = array(OPERAND, true);
    struct window w = make_window(DYNAMIC, WORDS(1), ""), created = make_window(CREATED, WORDS(1), "");
    const MPI_Aint there = at(&w, right, 0);
    MPI_Win win;

    record_errors(w.win);
    record_errors(created.win);
    record_comm_errors(w.comm);
    CHECK_FAILS(MPI_Win_create(words, WORDS(1), 1, MPI_INFO_NULL, w.comm, &win), MPI_ERR_WIN);
    CHECK_FAILS(MPI_Win_attach(w.win, words, WORDS(1)), MPI_ERR_BUFFER);
    CHECK_FAILS(MPIX_Win_rebind(created.win, words, WORDS(1), 1), MPI_ERR_BUFFER);
    begin_epoch(&created, LOCK_ALL);
    begin_epoch(&w, LOCK_ALL);
    get_words(&created, host, 1, right, 0); /* which opens a fast path */
    MPI_Win_flush(right, created.win);
    CHECK_FAILS(MPI_Put(words, 1, WORD, right, 0, 1, WORD, created.win), MPI_ERR_BUFFER);
    CHECK_FAILS(MPI_Get(words, 1, WORD, right, there, 1, WORD, w.win), MPI_ERR_BUFFER);
    CHECK_FAILS(MPI_Accumulate(words, 1, WORD, right, there, 1, WORD, MPI_SUM, w.win), MPI_ERR_BUFFER);
    CHECK_FAILS(MPI_Fetch_and_op(host, words, WORD, right, there, MPI_SUM, w.win), MPI_ERR_BUFFER);
    CHECK_FAILS(MPI_Compare_and_swap(host, words, host + 1, WORD, right, there, w.win), MPI_ERR_BUFFER);
    end_epoch(&w, LOCK_ALL);
    end_epoch(&created, LOCK_ALL);
    check_usable(&w);
    check_usable(&created);
    drop_window(&w);
    drop_window(&created);
}

int main(int argc, char **argv)
{
    device = open_device();
    start(&argc, &argv);
    if (OMPI_MAJOR_VERSION < 5) {
        check_refused();
        return finish();
    }
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++) {
        check_served(flavor, false, true);
        for (int buffers = 0; flavor != ALLOCATED && buffers < 2; buffers++)
            check_served(flavor, true, buffers);
    }
    check_rebinding();
    return finish();
}
