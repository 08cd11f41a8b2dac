/* Under the key osc_ext_lock_all=eager, MPI_Win_lock_all takes every lock, in rank order, before it returns. So it gets
 * along with a rank that nests exclusive locks in that order, whichever of the two comes first. A combined handle
 * follows its members' key.
 * test: ranks=2 rows=two,four,hosts,ucx */
#include "window/outside_mpi.h"

#ifndef EAGER
#define EAGER "osc_ext_lock_all=eager"
#define LAZY ""
#endif

enum { WRITER, READER };

static void write_to_all(const struct window *w, MPI_Win handle, int first, int64_t value)
{
    for (int target = first; target < w->size; target++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, handle);
        fetch_op(w, MPI_REPLACE, value, target, 0);
    }
}

static void unlock_each(const struct window *w, MPI_Win handle, int first)
{
    for (int target = first; target < w->size; target++)
        MPI_Win_unlock(target, handle);
}

static void check_all(const struct window *w, int first, int64_t value)
{
    for (int target = w->size - 1; target >= first; target--)
        CHECK_EQ(fetch_op(w, MPI_NO_OP, 0, target, 0), value);
}

/* The reader must not return while the writer has the lock of `first`, nor take a later lock meanwhile. */
static void writer_first(const struct window *w, MPI_Win handle, int first, int64_t value)
{
    const int file = open_common_file(w);

    if (w->rank == WRITER) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, first, 0, handle);
        fetch_op(w, MPI_REPLACE, value, first, 0);
        tell(READER, w->comm);
        hear(READER, w->comm);
        linger();
        write_to_all(w, handle, first + 1, value);
        CHECK_EQ(write(file, "+", 1), 1);
        unlock_each(w, handle, first);
    } else if (w->rank == READER) {
        hear(WRITER, w->comm);
        tell(WRITER, w->comm);
        MPI_Win_lock_all(0, handle);
        CHECK_EQ(lseek(file, 0, SEEK_END), 1);
        check_all(w, first, value);
        MPI_Win_unlock_all(handle);
    }
    close(file);
    MPI_Barrier(w->comm);
}

/* The reader touches nothing until the writer has had its chance, and still sees none of the writes. */
static void reader_first(const struct window *w, MPI_Win handle, int64_t old)
{
    if (w->rank == READER) {
        MPI_Win_lock_all(0, handle);
        tell(WRITER, w->comm);
        hear(WRITER, w->comm);
        linger();
        check_all(w, 0, old);
        MPI_Win_unlock_all(handle);
    } else if (w->rank == WRITER) {
        hear(READER, w->comm);
        tell(READER, w->comm);
        write_to_all(w, handle, 0, -1);
        unlock_each(w, handle, 0);
    }
    MPI_Barrier(w->comm);
}

static void run(const struct window *w, MPI_Win handle)
{
    for (int first = w->size - 1; first >= 0; first--)
        writer_first(w, handle, first, first + 1);
    reader_first(w, handle, 1);
}

/* A lazy one returns although another rank holds a lock for as long. */
static void lazy_waits_for_nobody(void)
{
    struct window w = make_window(CREATED, WORDS(1), LAZY);

    CHECK_HINT(w.win, "osc_ext_lock_all", "lazy");
    if (rank == WRITER) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, WRITER, 0, w.win);
        tell(READER, w.comm);
        hear(READER, w.comm);
        MPI_Win_unlock(WRITER, w.win);
    } else if (rank == READER) {
        hear(WRITER, w.comm);
        MPI_Win_lock_all(0, w.win);
        tell(WRITER, w.comm);
        MPI_Win_unlock_all(w.win);
    }
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), EAGER), second = make_window(flavor, WORDS(1), EAGER);
        MPI_Win combined;

        CHECK_HINT(w.win, "osc_ext_lock_all", "eager");
        MPIX_Win_combine(2, (MPI_Win[]){w.win, second.win}, w.comm, &combined);
        if (w.size > READER) {
            in_case = "plain";
            run(&w, w.win);
            in_case = "combined";
            run(&w, combined);
            run(&second, combined);
        }
        MPI_Win_free(&combined);
        drop_window(&second);
        drop_window(&w);
    }
    lazy_waits_for_nobody();
    return finish();
}
