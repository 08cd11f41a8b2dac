/* A rebind sends nothing. Name, info, attributes, error handler and counters stay; base, size and unit follow the new
 * memory, and so does the range check. */
#include "pvars.h"

static int64_t memory[2];

static void rebind(const struct window *w)
{
    MPIX_Win_rebind(w->win, memory, WORDS(1), 4);
}

/* A notification without data touches no memory, so it counts at a target that is a rebind ahead. */
static void notify_rank_that_is_ahead(void)
{
    struct window w = make_window(CREATED, WORDS(1), "osc_ext_num_notify=1");

    MPI_Win_lock_all(0, w.win);
    for (int round = 1; round <= 2; round++) { /* as a first contact, and as a later one */
        if (rank == 0)
            rebind(&w);
        MPI_Barrier(w.comm);
        if (rank != 0) {
            MPIX_Put_notify(NULL, 0, WORD, 0, 0, 0, WORD, 0, w.win);
            MPIX_Win_flush_notify(0, 0, w.win);
            rebind(&w);
        }
        MPI_Barrier(w.comm);
        CHECK_EQ(notified(w.win, 0), rank == 0 ? 2 * round * (nranks - 1) : 0);
    }
    MPI_Win_unlock_all(w.win);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    char name[MPI_MAX_OBJECT_NAME];
    int64_t value = 7;
    int keyval, length;

    start_counting(&argc, &argv);
    struct window w = make_window(CREATED, WORDS(2), "osc_ext_num_notify=1;accumulate_ordering=none");
    MPI_Win_set_name(w.win, "ghosts");
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &keyval, NULL);
    MPI_Win_set_attr(w.win, keyval, name);
    record_errors(w.win);
    begin_epoch(&w, LOCK_ALL);
    MPIX_Put_notify(&value, 1, WORD, right, WORDS(1), 1, WORD, 0, w.win);
    end_epoch(&w, LOCK_ALL);

    CHECK_EQ(fewest_messages_in(rebind, &w), 0);
    MPI_Win_get_name(w.win, name, &length);
    CHECK(strcmp(name, "ghosts") == 0);
    CHECK(attribute(w.win, keyval) == name);
    CHECK_HINT(w.win, "accumulate_ordering", "none");
    CHECK_EQ(notified(w.win, 0), 1);
    CHECK(attribute(w.win, MPI_WIN_BASE) == memory);
    CHECK_EQ(*(MPI_Aint *)attribute(w.win, MPI_WIN_SIZE), WORDS(1));
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_DISP_UNIT), 4);

    begin_epoch(&w, LOCK_ALL);
    MPI_Put(&value, 1, WORD, right, 2, 1, WORD, w.win); /* within the old size */
    end_epoch(&w, LOCK_ALL);
    CHECK_RAISED(MPI_ERR_RMA_RANGE);
    CHECK_EQ(memory[1], 0);
    CHECK(w.words[0] == 0 && w.words[1] == value);

    MPI_Win_free_keyval(&keyval);
    drop_window(&w);
    notify_rank_that_is_ahead();
    return finish_counting();
}
