/* Epochs, notifications and contended locks on rank 0 while it is busy in one of several ways. Nothing but the end of
 * the origins' work brings it back, so without progress the test hangs. */
#ifndef ABSENCE_H
#define ABSENCE_H

#include "window/outside_mpi.h"
#include <sys/stat.h>

enum absence { COMPUTING, SLEEPING, READING, RECEIVING };
enum { BY_PUT, BY_GET, BY_FLUSH, COUNTERS };
enum { GUARDED = BULK + BULK_WORDS, CONSTANT, SLOTS }; /* words; two slots for each rank follow */

static inline void mark(int file)
{
    CHECK_EQ(write(file, "+", 1), 1);
}

/* Collective: a pipe that every rank has open at both ends. */
static inline int open_common_pipe(const struct window *w)
{
    char folder[PATH_MAX], path[PATH_MAX + sizeof("/pipe")];

    if (w->rank == 0) {
        snprintf(folder, sizeof(folder), "%s/absent-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
        CHECK(mkdtemp(folder) != NULL);
        snprintf(path, sizeof(path), "%s/pipe", folder);
        CHECK_EQ(mkfifo(path, 0600), 0);
    }
    MPI_Bcast(path, sizeof(path), MPI_CHAR, 0, w->comm);
    const int pipe = open(path, O_RDWR);
    CHECK(pipe >= 0);
    MPI_Barrier(w->comm);
    if (w->rank == 0) {
        unlink(path);
        rmdir(folder);
    }
    return pipe;
}

static inline void notify_in_every_way(const struct window *w)
{
    const int64_t values[] = {stamp(w->rank, 0, 0), stamp(w->rank, 0, 1)};
    const int slot = SLOTS + 2 * w->rank;
    int64_t got = 0;

    MPI_Win_lock_all(0, w->win);
    MPIX_Put_notify(&values[0], 1, WORD, 0, at(w, 0, slot), 1, WORD, BY_PUT, w->win);
    MPIX_Get_notify(&got, 1, WORD, 0, at(w, 0, CONSTANT), 1, WORD, BY_GET, w->win);
    put_words(w, &values[1], 1, 0, slot + 1);
    MPIX_Win_flush_notify(0, BY_FLUSH, w->win);
    MPI_Win_unlock_all(w->win);
    CHECK_EQ(got, stamp(0, 1, 0));
}

/* Each origin in turn holds the lock while the others ask for it. In a turn, every origin marks the file twice. */
static inline void contend(const struct window *w, int file, int length)
{
    const int origins = w->size - 1;

    for (int holder = 1; holder < w->size; holder++, length += 2 * origins) {
        await_length(file, length);
        if (w->rank != holder) {
            await_length(file, length + 1);
            mark(file);
        }
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        CHECK_EQ(fetch_op(w, MPI_NO_OP, 0, 0, GUARDED), w->rank == holder ? holder - 1 : holder);
        if (w->rank == holder) {
            mark(file);
            await_length(file, length + origins);
            usleep(3000); /* for the others' requests to arrive */
            fetch_op(w, MPI_SUM, 1, 0, GUARDED);
        }
        MPI_Win_unlock(0, w->win);
        mark(file);
    }
}

static inline void stay_away(const struct window *w, enum absence absence, int file, int pipe)
{
    const int origins = w->size - 1, all_marks = w->size + 2 * origins * origins;
    char byte;

    mark(file);
    if (absence == SLEEPING)
        await_length(file, all_marks);
    while (absence == COMPUTING && lseek(file, 0, SEEK_END) < all_marks)
        for (volatile int step = 0; step < 100000; step++)
            continue;
    for (int origin = 1; origin < w->size; origin++) {
        if (absence == READING)
            CHECK_EQ(read(pipe, &byte, 1), 1);
        if (absence == RECEIVING)
            hear(origin, w->comm);
    }
}

static inline void check_outcome(const struct window *w)
{
    const int origins = w->size - 1;

    sync_own_memory(w);
    CHECK_EQ(w->words[COUNTER], 2 * origins);
    CHECK_EQ(w->words[GUARDED], origins);
    for (int counter = 0; counter < COUNTERS; counter++)
        CHECK_EQ(notified(w->win, counter), origins);
    for (int origin = 1; origin < w->size; origin++)
        CHECK_FILLED(&w->words[SLOTS + 2 * origin], 2, origin, 0);
}

static inline void serve_in_absence(enum flavor flavor, enum absence absence)
{
    static const char *const names[] = {"computing", "sleeping", "in read", "in a receive"};
    struct window w = make_window(flavor, WORDS(SLOTS + 2 * nranks), "osc_ext_num_notify=3");

    in_case = names[absence];
    w.words[CONSTANT] = stamp(0, 1, 0);
    const int file = open_common_file(&w), pipe = open_common_pipe(&w);
    if (w.rank == 0) {
        stay_away(&w, absence, file, pipe);
        check_outcome(&w);
    } else {
        await_length(file, 1);
        use_every_operation(&w);
        notify_in_every_way(&w);
        mark(file);
        contend(&w, file, w.size);
        mark(pipe);
        if (absence == RECEIVING)
            tell(0, w.comm);
    }
    drop_window(&w);
    close(file);
    close(pipe);
}

#endif
