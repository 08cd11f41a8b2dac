/* Passive-target epochs on rank 0 while it makes no MPI call. A file, which grows by a byte at each step, tells the
 * origins that rank 0 has left MPI and rank 0 that they are done.
 * test: needs=one-machine */
#ifndef OUTSIDE_MPI_H
#define OUTSIDE_MPI_H

#include "fixture.h"
#include <fcntl.h>
#include <limits.h>

enum { COUNTER, BULK, BULK_WORDS = 20000 };

static inline void await_length(int file, int length)
{
    while (lseek(file, 0, SEEK_END) < length)
        usleep(200);
}

static inline void use_every_operation(const struct window *w)
{
    static int64_t data[BULK_WORDS], got[BULK_WORDS];
    MPI_Datatype strided;

    MPI_Type_vector(BULK_WORDS / 2, 1, 2, WORD, &strided);
    MPI_Type_commit(&strided);
    fill(data, BULK_WORDS, w->rank, 0);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
    put_words(w, data, BULK_WORDS, 0, BULK);
    MPI_Win_flush(0, w->win);
    MPI_Accumulate(data, 1, strided, 0, at(w, 0, BULK), 1, strided, MPI_SUM, w->win);
    MPI_Win_flush(0, w->win);
    get_words(w, got, BULK_WORDS, 0, BULK);
    MPI_Win_flush(0, w->win);
    for (int i = 0; i < BULK_WORDS; i++)
        CHECK_EQ(got[i], i % 2 ? data[i] : 2 * data[i]);
    int64_t count = fetch_op(w, MPI_NO_OP, 0, 0, COUNTER);
    CHECK_EQ(swap_if(w, count, count + 1, 0, COUNTER), count);
    MPI_Win_unlock(0, w->win);

    MPI_Win_lock_all(0, w->win);
    fetch_op(w, MPI_SUM, 1, 0, COUNTER);
    MPI_Win_unlock_all(w->win);
    MPI_Type_free(&strided);
}

/* Collective: an empty file without a name, to which every rank can append. */
static inline int open_common_file(const struct window *w)
{
    char path[PATH_MAX];

    if (w->rank == 0) {
        snprintf(path, sizeof(path), "%s/absent-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
        CHECK_EQ(close(mkstemp(path)), 0);
    }
    MPI_Bcast(path, sizeof(path), MPI_CHAR, 0, w->comm);
    int file = open(path, O_WRONLY | O_APPEND);
    CHECK(file >= 0);
    MPI_Barrier(w->comm);
    if (w->rank == 0)
        unlink(path);
    return file;
}

static inline void access_absent_target(enum flavor flavor)
{
    struct window w = make_window(flavor, WORDS(BULK + BULK_WORDS), "");
    int file = open_common_file(&w);

    if (w.rank != 0) {
        await_length(file, 1);
        use_every_operation(&w);
    }
    CHECK_EQ(write(file, "+", 1), 1);
    if (w.rank == 0) {
        await_length(file, w.size);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w.win);
        CHECK_EQ(w.words[COUNTER], 2 * (w.size - 1));
        MPI_Win_unlock(0, w.win);
    }
    close(file);
    drop_window(&w);
}

#endif
