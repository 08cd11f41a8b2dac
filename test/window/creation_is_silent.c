/* Deferred creation and a free under no_locks send no message, and a target's descriptor is fetched at most once
 * however often the window is used.
 * test: ranks=2 not-rows=eager */
#include "pvars.h"

static void create_and_free(const struct window *plan)
{
    struct window w = *plan;
    MPI_Info info = info_from("no_locks=true;alloc_shared_noncontig=true");
    int64_t word = 0, *memory;

    if (w.flavor == CREATED)
        MPI_Win_create(&word, WORDS(1), 1, info, w.comm, &w.win);
    else if (w.flavor == DYNAMIC)
        MPI_Win_create_dynamic(info, w.comm, &w.win);
    else
        (w.flavor == SHARED ? MPI_Win_allocate_shared : MPI_Win_allocate)(WORDS(1), 1, info, w.comm, &memory, &w.win);
    MPI_Win_free(&w.win);
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = plan_window(flavor, MPI_COMM_WORLD);
        CHECK_EQ(messages_in(create_and_free, &w), 0);

        create_planned(&w, WORDS(1), "");
        share_addresses(&w);
        check_usable(&w);
        long long fetches = count_of(FETCHES);
        check_usable(&w);
        if (flavor != DYNAMIC)
            CHECK_EQ(count_of(FETCHES), fetches);
        drop_window(&w);
    }
    /* The counter that stayed still above does count. */
    long long sent = count_of(MESSAGES);
    MPI_Allreduce(MPI_IN_PLACE, &sent, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    CHECK(sent > 0);
    return finish_counting();
}
