/* All that the component does through Open MPI's private structures works by the plain routes too. routes.sh launches
 * it both ways, and with a library that poses as having another size for the structure that the argument names.
 * test: paths rows=two */
#include "fixture.h"
#include <dlfcn.h>

enum { OWN_ATTRIBUTES = 100 };

/* The start of Open MPI's opal_class_t. A larger size only makes its objects take more of the heap. */
struct class_record {
    const char *name;
    void *parent, *construct, *destruct;
    int initialized, depth;
    void *constructors, *destructors;
    size_t size;
};

static void enlarge(const char *type)
{
    char symbol[100];

    snprintf(symbol, sizeof symbol, "%s_class", type);
    struct class_record *record = dlsym(RTLD_DEFAULT, symbol);
    CHECK(record != NULL && strcmp(record->name, type) == 0 && record->size < 4096);
    record->size += sizeof(void *);
}

static int count_deletion(MPI_Win win, int keyval, void *value, void *count)
{
    (void)win, (void)keyval, (void)value;
    ++*(int *)count;
    return MPI_SUCCESS;
}

static void check_predefined(MPI_Win win, const void *base, MPI_Aint size, int unit)
{
    CHECK(attribute(win, MPI_WIN_BASE) == base);
    CHECK_EQ(*(MPI_Aint *)attribute(win, MPI_WIN_SIZE), size);
    CHECK_EQ(*(int *)attribute(win, MPI_WIN_DISP_UNIT), unit);
    CHECK_EQ(*(int *)attribute(win, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_CREATE);
    CHECK_EQ(*(int *)attribute(win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
}

/* The table of attributes grows several times, with a rebind after each addition. */
static void attributes_and_rebinds(void)
{
    static int64_t memory[OWN_ATTRIBUTES + 1];
    struct window w = make_window(CREATED, WORDS(1), "");
    int keyvals[OWN_ATTRIBUTES], deletions = 0;

    check_predefined(w.win, w.bytes, WORDS(1), 1);
    for (int i = 0; i < OWN_ATTRIBUTES; i++) {
        MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &keyvals[i], &deletions);
        MPI_Win_set_attr(w.win, keyvals[i], &keyvals[i]);
        MPIX_Win_rebind(w.win, &memory[1], WORDS(i + 1), i + 1);
        check_predefined(w.win, &memory[1], WORDS(i + 1), i + 1);
    }
    MPIX_Win_rebind(w.win, w.bytes, WORDS(1), 1);
    check_usable(&w);
    for (int i = 0; i < OWN_ATTRIBUTES; i++) {
        CHECK(attribute(w.win, keyvals[i]) == &keyvals[i]);
        MPI_Win_free_keyval(&keyvals[i]);
    }
    drop_window(&w);
    CHECK_EQ(deletions, OWN_ATTRIBUTES);
}

static void info_of_each_window(void)
{
    struct window w = make_window(ALLOCATED, WORDS(1), "same_size=TRUE;mpi_minimum_memory_alignment=256;no_such_key=1");
    struct window twin = make_window(ALLOCATED, WORDS(1), "same_size=true;mpi_minimum_memory_alignment=256");
    char value[MPI_MAX_INFO_VAL + 1];
    MPI_Win combined;
    MPI_Info info;

    MPI_Win_get_info(w.win, &info);
    CHECK(!read_info(info, "no_such_key", value));
    MPI_Info_free(&info);
    CHECK_HINT(w.win, "same_size", "true");
    CHECK_HINT(w.win, "mpi_minimum_memory_alignment", "256");
    set_hints(w.win, "accumulate_ordering=none");
    MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 3);
    MPIX_Win_combine(1, &w.win, w.comm, &combined);
    set_hints(combined, "accumulate_ordering=waw;osc_ext_ops=put");
    MPI_Win_free(&combined);
    CHECK_HINT(w.win, "accumulate_ordering", "waw");
    CHECK_HINT(w.win, "osc_ext_num_notify", "3");
    CHECK_HINT(twin.win, "accumulate_ordering", "rar,raw,war,waw");
    CHECK_HINT(twin.win, "osc_ext_num_notify", "0");
    record_errors(w.win);
    begin_epoch(&w, LOCK_ALL);
    CHECK_FAILS(MPI_Get(value, 1, MPI_CHAR, w.right, 0, 1, MPI_CHAR, w.win), MPI_ERR_UNSUPPORTED_OPERATION);
    end_epoch(&w, LOCK_ALL);
    drop_window(&w);
    drop_window(&twin);
}

/* With `newcomer`, another window is made while the Fortran handle of the first may be gone. */
static void refused_free(enum epoch kind, bool newcomer)
{
    struct window w = make_window(ALLOCATED, WORDS(1), "accumulate_ordering=none"), other;
    const MPI_Fint before = MPI_Win_c2f(w.win);

    record_errors(w.win);
    check_ring(&w, kind);
    begin_epoch(&w, kind);
    CHECK_FAILS(MPI_Win_free(&w.win), MPI_ERR_RMA_SYNC);
    CHECK_HINT(w.win, "accumulate_ordering", "none");
    if (newcomer) {
        other = make_window(CREATED, WORDS(1), "");
        CHECK_FAILS(MPI_Win_free(&w.win), MPI_ERR_RMA_SYNC);
    }
    end_epoch(&w, kind);
    CHECK(MPI_Win_f2c(MPI_Win_c2f(w.win)) == w.win);
    CHECK(newcomer || MPI_Win_c2f(w.win) == before);
    CHECK_HINT(w.win, "accumulate_ordering", "none");
    check_usable(&w);
    drop_window(&w);
    if (newcomer) {
        CHECK(MPI_Win_f2c(MPI_Win_c2f(other.win)) == other.win);
        drop_window(&other);
    }
}

static void window_over_alloc_mem(void)
{
    const int64_t word = stamp(rank, 0, 0);
    int64_t *memory;
    MPI_Win win;

    MPI_Alloc_mem(WORDS(1 << 16), MPI_INFO_NULL, &memory);
    MPI_Win_create(memory, WORDS(1 << 16), sizeof word, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&word, 1, WORD, right, 1 << 15, 1, WORD, win);
    MPI_Win_fence(0, win);
    CHECK_FILLED(&memory[1 << 15], 1, left, 0);
    MPI_Win_free(&win);
    MPI_Free_mem(memory);
}

int main(int argc, char **argv)
{
    static struct window kept;

    if (argc > 1)
        enlarge(argv[1]);
    start(&argc, &argv);
    window_over_alloc_mem();
    attributes_and_rebinds();
    info_of_each_window();
    for (enum epoch kind = PSCW; kind < EPOCHS; kind++) {
        refused_free(kind, false);
        refused_free(kind, true);
    }
    /* No later call mends this one. */
    kept = make_window(ALLOCATED, WORDS(1), "");
    record_errors(kept.win);
    MPI_Win_lock_all(0, kept.win);
    CHECK_FAILS(MPI_Win_free(&kept.win), MPI_ERR_RMA_SYNC);
    return finish();
}
