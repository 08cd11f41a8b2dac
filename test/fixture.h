/* Lets one test body run on every window flavour and in every kind of epoch, and catch errors. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "check.h"
#include <mpix_osc_ext.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/uio.h>
#include <unistd.h>

#define WORD MPI_INT64_T
#define WORDS(count) ((MPI_Aint)(count) * (MPI_Aint)sizeof(int64_t))

enum { GUARD_BYTES = 64, GUARD = 0xa5 };

static inline void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    CHECK(memory != NULL);
    return memory;
}

/* Never zero, and different for different arguments. */
static inline int64_t stamp(int owner, int round, int64_t index)
{
    return (int64_t)(owner + 1) << 52 | (int64_t)round << 32 | index;
}

static inline void fill(int64_t *words, int count, int owner, int round)
{
    for (int i = 0; i < count; i++)
        words[i] = stamp(owner, round, i);
}

#define CHECK_FILLED(words, count, owner, round) check_filled(words, count, owner, round, __FILE__, __LINE__)

static inline void check_filled(const int64_t *words, int count, int owner, int round, const char *file, int line)
{
    for (int i = 0; i < count; i++)
        if (words[i] != stamp(owner, round, i)) {
            fprintf(stderr, "%s:%d: rank %d: word %d of %d is %#llx, expected %#llx\n", file, line, rank, i, count,
                    (long long)words[i], (long long)stamp(owner, round, i));
            give_up();
        }
}

/* A number below `bound` from a sequence that depends on the first value of `state` alone. */
static inline int draw(uint64_t *state, int bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (unsigned)bound);
}

/* Empty messages, by which tests show that one thing can happen before another. */
static inline void tell(int peer, MPI_Comm comm)
{
    MPI_Send(NULL, 0, MPI_INT, peer, 1, comm);
}

static inline void hear(int peer, MPI_Comm comm)
{
    MPI_Recv(NULL, 0, MPI_INT, peer, 1, comm, MPI_STATUS_IGNORE);
}

/* Stays in MPI's progress for a while, so that whatever might wrongly happen early has the chance. */
static inline void linger(void)
{
    int found;
    for (double end = MPI_Wtime() + 0.005; MPI_Wtime() < end;)
        MPI_Iprobe(MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/* An info object from "key=value;key=value". */
static inline MPI_Info info_from(const char *hints)
{
    char key[64], value[128];
    MPI_Info info;

    MPI_Info_create(&info);
    for (int used = 0; sscanf(hints, "%63[^=]=%127[^;]%n", key, value, &used) == 2; hints += *hints == ';') {
        MPI_Info_set(info, key, value);
        hints += used;
    }
    CHECK(*hints == '\0');
    return info;
}

static inline void set_hints(MPI_Win win, const char *hints)
{
    MPI_Info info = info_from(hints);
    MPI_Win_set_info(win, info);
    MPI_Info_free(&info);
}

/* Whether the info has the key. MPI 4 has replaced the call. */
static inline bool read_info(MPI_Info info, const char *key, char value[MPI_MAX_INFO_VAL + 1])
{
    int found;
#if OMPI_MAJOR_VERSION >= 5
    MPI_Info_get_string(info, key, &(int){MPI_MAX_INFO_VAL + 1}, value, &found);
#else
    MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found);
#endif
    return found;
}

#define CHECK_HINT(win, key, want) check_hint(win, key, want, __FILE__, __LINE__)

static inline void check_hint(MPI_Win win, const char *key, const char *want, const char *file, int line)
{
    char value[MPI_MAX_INFO_VAL + 1] = "(missing)";
    MPI_Info info;

    MPI_Win_get_info(win, &info);
    const bool found = read_info(info, key, value);
    MPI_Info_free(&info);
    if (found && strcmp(value, want) == 0)
        return;
    fprintf(stderr, "%s:%d: rank %d: %s is '%s', expected '%s'\n", file, line, rank, key, value, want);
    give_up();
}

static inline void *attribute(MPI_Win win, int keyval)
{
    void *value;
    int found;
    MPI_Win_get_attr(win, keyval, &value, &found);
    CHECK(found);
    return value;
}

static inline MPI_Group group_of_one(MPI_Comm comm, int member)
{
    MPI_Group all, one;
    MPI_Comm_group(comm, &all);
    MPI_Group_incl(all, 1, &member, &one);
    MPI_Group_free(&all);
    return one;
}

/* Collective, on one host: whether the kernel lets the ranks read each other's memory. */
static inline bool kernel_allows_cma(void)
{
    struct {
        pid_t pid;
        void *address;
    } mine = {getpid(), &rank}, theirs;
    int got;

    MPI_Sendrecv(&mine, sizeof(mine), MPI_BYTE, left, 0, &theirs, sizeof(theirs), MPI_BYTE, right, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    struct iovec local = {&got, sizeof(got)}, remote = {theirs.address, sizeof(got)};
    int allowed = process_vm_readv(theirs.pid, &local, 1, &remote, 1, 0) > 0;
    MPI_Allreduce(MPI_IN_PLACE, &allowed, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return allowed;
}

/* ---- Windows ---- */

struct window {
    MPI_Win win;
    enum flavor flavor;
    MPI_Comm comm;
    int rank, size, left, right; /* in comm, which for a shared window holds one host's ranks */
    MPI_Group group;
    union {
        unsigned char *bytes;
        int64_t *words;
    };
    MPI_Aint length;
    MPI_Aint *first; /* the displacement of each rank's first byte */
};

/* Collective: the part of `parent` on which a window of this flavour can exist. */
static inline struct window plan_window(enum flavor flavor, MPI_Comm parent)
{
    static const char *const names[] = {"created", "allocated", "dynamic", "shared"};
    struct window w = {.flavor = flavor, .win = MPI_WIN_NULL};

    in_flavor = names[flavor];
    if (flavor == SHARED)
        MPI_Comm_split_type(parent, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &w.comm);
    else
        MPI_Comm_dup(parent, &w.comm);
    MPI_Comm_rank(w.comm, &w.rank);
    MPI_Comm_size(w.comm, &w.size);
    MPI_Comm_group(w.comm, &w.group);
    w.left = (w.rank + w.size - 1) % w.size;
    w.right = (w.rank + 1) % w.size;
    w.first = zeroed(w.size, sizeof(MPI_Aint));
    return w;
}

/* Creates a planned window of zeros with a unit of one byte, and calls nothing else that communicates.
 * Memory that is the test's own gets guard bytes on both sides. */
static inline void create_planned(struct window *w, MPI_Aint length, const char *hints)
{
    MPI_Info info = info_from(hints);

    w->length = length;
    if (w->flavor == CREATED || w->flavor == DYNAMIC) {
        w->bytes = (unsigned char *)zeroed(GUARD_BYTES + length + GUARD_BYTES, 1) + GUARD_BYTES;
        memset(w->bytes - GUARD_BYTES, GUARD, GUARD_BYTES);
        memset(w->bytes + length, GUARD, GUARD_BYTES);
    }
    if (w->flavor == CREATED) {
        MPI_Win_create(length ? w->bytes : NULL, length, 1, info, w->comm, &w->win);
    } else if (w->flavor == DYNAMIC) {
        MPI_Win_create_dynamic(info, w->comm, &w->win);
        if (length)
            MPI_Win_attach(w->win, w->bytes, length);
    } else {
        (w->flavor == SHARED ? MPI_Win_allocate_shared : MPI_Win_allocate)(length, 1, info, w->comm, &w->bytes,
                                                                           &w->win);
        if (length)
            memset(w->bytes, 0, length);
    }
    MPI_Info_free(&info);
}

/* Collective, and as good as a barrier: after it every rank knows where the others' memory is. */
static inline void share_addresses(struct window *w)
{
    MPI_Aint mine = 0;
    if (w->flavor == DYNAMIC)
        MPI_Get_address(w->bytes, &mine);
    MPI_Allgather(&mine, 1, MPI_AINT, w->first, 1, MPI_AINT, w->comm);
}

static inline struct window make_window_on(MPI_Comm parent, enum flavor flavor, MPI_Aint length, const char *hints)
{
    struct window w = plan_window(flavor, parent);
    create_planned(&w, length, hints);
    share_addresses(&w);
    return w;
}

static inline struct window make_window(enum flavor flavor, MPI_Aint length, const char *hints)
{
    return make_window_on(MPI_COMM_WORLD, flavor, length, hints);
}

/* Frees the window, unless the test has, and checks the guard bytes. */
static inline void drop_window(struct window *w)
{
    if (w->win != MPI_WIN_NULL)
        MPI_Win_free(&w->win);
    CHECK(w->win == MPI_WIN_NULL);
    if (w->flavor == CREATED || w->flavor == DYNAMIC) {
        for (int i = 0; i < GUARD_BYTES; i++) {
            CHECK_EQ(w->bytes[-1 - i], GUARD);
            CHECK_EQ(w->bytes[w->length + i], GUARD);
        }
        free(w->bytes - GUARD_BYTES);
    }
    free(w->first);
    MPI_Group_free(&w->group);
    MPI_Comm_free(&w->comm);
}

/* The displacement of a word of the target's memory. */
static inline MPI_Aint at(const struct window *w, int target, MPI_Aint word)
{
    return w->first[target] + WORDS(word);
}

static inline void put_words(const struct window *w, const int64_t *words, int count, int target, MPI_Aint word)
{
    MPI_Put(words, count, WORD, target, at(w, target, word), count, WORD, w->win);
}

static inline void get_words(const struct window *w, int64_t *words, int count, int target, MPI_Aint word)
{
    MPI_Get(words, count, WORD, target, at(w, target, word), count, WORD, w->win);
}

/* Fetch-and-op and a flush, in a passive epoch. */
static inline int64_t fetch_op(const struct window *w, MPI_Op op, int64_t operand, int target, MPI_Aint word)
{
    int64_t old;
    MPI_Fetch_and_op(&operand, &old, WORD, target, at(w, target, word), op, w->win);
    MPI_Win_flush(target, w->win);
    return old;
}

/* Compare-and-swap and a flush, in a passive epoch. */
static inline int64_t swap_if(const struct window *w, int64_t expected, int64_t desired, int target, MPI_Aint word)
{
    int64_t old;
    MPI_Compare_and_swap(&desired, &expected, &old, WORD, target, at(w, target, word), w->win);
    MPI_Win_flush(target, w->win);
    return old;
}

static inline MPI_Count notified(MPI_Win win, int idx)
{
    MPI_Count value = -1;
    MPIX_Win_get_notify_value(win, idx, &value);
    return value;
}

/* ---- Epochs ---- */

/* The kinds before EXCLUSIVE reach every rank; EXCLUSIVE reaches the right neighbour only. */
enum epoch { FENCE, PSCW, LOCK_ALL, LOCK_EACH, EXCLUSIVE, EPOCHS };

static inline void sync_own_memory(const struct window *w)
{
    MPI_Win_lock(MPI_LOCK_SHARED, w->rank, 0, w->win);
    MPI_Win_unlock(w->rank, w->win);
}

/* Collective: the epoch's operations come after all earlier loads and stores. */
static inline void begin_epoch(const struct window *w, enum epoch kind)
{
    static const char *const names[] = {"fence", "pscw", "lock_all", "shared locks", "exclusive lock"};

    in_epoch = names[kind];
    if (kind >= LOCK_ALL) {
        sync_own_memory(w);
        MPI_Barrier(w->comm);
    }
    if (kind == FENCE) {
        MPI_Win_fence(0, w->win);
    } else if (kind == PSCW) {
        MPI_Win_post(w->group, 0, w->win);
        MPI_Win_start(w->group, 0, w->win);
    } else if (kind == LOCK_ALL) {
        MPI_Win_lock_all(0, w->win);
    } else if (kind == LOCK_EACH) {
        for (int target = 0; target < w->size; target++)
            MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w->win);
    } else {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->right, 0, w->win);
    }
}

/* Collective: afterwards the caller may load and store its own memory. */
static inline void end_epoch(const struct window *w, enum epoch kind)
{
    if (kind == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    } else if (kind == PSCW) {
        MPI_Win_complete(w->win);
        MPI_Win_wait(w->win);
    } else if (kind == LOCK_ALL) {
        MPI_Win_unlock_all(w->win);
    } else if (kind == LOCK_EACH) {
        for (int target = 0; target < w->size; target++)
            MPI_Win_unlock(target, w->win);
    } else {
        MPI_Win_unlock(w->right, w->win);
    }
    if (kind >= LOCK_ALL) {
        MPI_Barrier(w->comm);
        sync_own_memory(w);
    }
}

/* Collective, inside lock_all: orders all earlier accesses, local or remote, before all later ones. */
static inline void quiesce(const struct window *w)
{
    MPI_Win_flush_all(w->win);
    MPI_Win_sync(w->win);
    MPI_Barrier(w->comm);
    MPI_Win_sync(w->win);
}

/* Collective: a put round the ring arrives in an epoch of this kind. Leaves word 0 zero. */
static inline void check_ring(const struct window *w, enum epoch kind)
{
    int64_t value = stamp(w->rank, kind, 0);

    begin_epoch(w, kind);
    put_words(w, &value, 1, w->right, 0);
    end_epoch(w, kind);
    CHECK_FILLED(w->words, 1, w->left, kind);
    w->words[0] = 0;
}

/* Collective: no epoch is open, no error is unclaimed, and every kind of epoch works. */
static inline void check_usable(const struct window *w)
{
    CHECK_EQ(errors_seen, 0);
    MPI_Barrier(w->comm);
    for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
        check_ring(w, kind);
    CHECK_EQ(errors_seen, 0);
    MPI_Barrier(w->comm);
}

/* ---- Errors ---- */

static int error_class; /* of the first of errors_seen */

static inline int class_of(int code)
{
    int class;
    MPI_Error_class(code, &class);
    return class;
}

static inline void record_error(int code)
{
    if (errors_seen++ == 0)
        error_class = class_of(code);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static inline void record_win_error(MPI_Win *win, int *code, ...)
{
    (void)win;
    record_error(*code);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static inline void record_comm_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    record_error(*code);
}

static inline void record_errors(MPI_Win win)
{
    MPI_Errhandler handler;
    MPI_Win_create_errhandler(record_win_error, &handler);
    MPI_Win_set_errhandler(win, handler);
    MPI_Errhandler_free(&handler);
}

static inline void record_comm_errors(MPI_Comm comm)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(record_comm_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
}

/* Since the last such check one error of this class went through the handler, from whichever call. */
#define CHECK_RAISED(class) (CHECK_EQ(errors_seen, 1), CHECK_EQ(error_class, class), (void)(errors_seen = 0))

/* The call itself raises the class and returns it. */
#define CHECK_FAILS(call, class) (CHECK_EQ(errors_seen, 0), CHECK_EQ(class_of(call), class), CHECK_RAISED(class))

#endif
