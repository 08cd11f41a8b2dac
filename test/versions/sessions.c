/* Without MPI_Init: every flavour and epoch, the MPIX_ calls, and MPI_Alloc_mem. A window is left to the end. */
#include "versions/sessions.h"

#if OMPI_MAJOR_VERSION >= 5

static void use_extensions(MPI_Comm comm)
{
    struct window w = make_window_on(comm, CREATED, WORDS(1), "osc_ext_num_notify=1");
    const int64_t value = stamp(w.rank, 1, 0);
    MPI_Win combined;
    int64_t *memory;

    MPI_Alloc_mem(WORDS(1), MPI_INFO_NULL, &memory);
    MPIX_Win_rebind(w.win, memory, WORDS(1), 1);
    MPIX_Win_combine(1, &w.win, w.comm, &combined);
    MPI_Win_lock_all(0, combined);
    MPIX_Put_notify(&value, 1, WORD, w.right, 0, 1, WORD, 0, w.win);
    MPIX_Win_wait_notify(w.win, 0, 1);
    CHECK_FILLED(memory, 1, w.left, 1);
    MPI_Win_unlock_all(combined);
    MPI_Win_free(&combined);

    record_errors(w.win);
    CHECK_FAILS(MPIX_Win_wait_notify(w.win, 1, 1), MPIX_ERR_RMA_NOTIFICATION);
    drop_window(&w);
    MPI_Free_mem(memory);
}

int main(void)
{
    struct session session = open_session("MPI_THREAD_SINGLE");
    static MPI_Win leaked;
    void *base;

    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window_on(session.all, flavor, WORDS(1), "");
        CHECK_HINT(w.win, "osc_ext_only_rank", "none");
        check_usable(&w);
        drop_window(&w);
    }
    use_extensions(session.all);
    MPI_Win_allocate(WORDS(1), 1, MPI_INFO_NULL, session.all, &base, &leaked);
    MPI_Win_lock_all(0, leaked);
    close_session(&session);
    return 0;
}

#endif
