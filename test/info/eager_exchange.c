/* An eager creation synchronises and leaves no descriptor to fetch. Under osc_ext_only_rank it is a broadcast, so that
 * rank waits for nobody; under same_size and same_disp_unit together it sends nothing.
 * test: ranks=2 */
#include "pvars.h"

static const char *hints;

static void synchronises(enum flavor flavor)
{
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    int early = 0;

    MPI_Barrier(w.comm);
    if (rank == 0) {
        linger();
        linger();
        MPI_Iprobe(MPI_ANY_SOURCE, 1, w.comm, &early, MPI_STATUS_IGNORE);
        CHECK(!early);
    }
    create_planned(&w, WORDS(1 + rank), "osc_ext_exchange=eager");
    if (rank != 0)
        tell(0, w.comm);
    for (int other = 1; other < nranks && rank == 0; other++)
        hear(other, w.comm);

    long long fetches = count_of(FETCHES);
    check_usable(&w);
    CHECK_EQ(count_of(FETCHES), fetches);
    drop_window(&w);
}

static void root_goes_ahead(enum flavor flavor)
{
    struct window w = plan_window(flavor, MPI_COMM_WORLD);

    if (rank != 0)
        hear(0, w.comm);
    create_planned(&w, rank == 0 ? WORDS(1) : 0, "osc_ext_exchange=eager;osc_ext_only_rank=0");
    for (int other = 1; other < nranks && rank == 0; other++)
        tell(other, w.comm);
    begin_epoch(&w, LOCK_ALL);
    fetch_op(&w, MPI_SUM, 1, 0, 0);
    end_epoch(&w, LOCK_ALL);
    if (rank == 0)
        CHECK_EQ(w.words[0], nranks);
    drop_window(&w);
}

static void allocate_and_free(const struct window *plan)
{
    struct window w = *plan;
    create_planned(&w, strstr(hints, "only_rank") && rank != 0 ? 0 : WORDS(1), hints);
    MPI_Win_free(&w.win);
}

static long long messages_under(const char *these, const struct window *plan)
{
    in_case = hints = these;
    return fewest_messages_in(allocate_and_free, plan);
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor <= ALLOCATED; flavor++) {
        synchronises(flavor);
        root_goes_ahead(flavor);
    }
    struct window plan = plan_window(ALLOCATED, MPI_COMM_WORLD);
    plan.win = MPI_WIN_NULL;
    long long plain = messages_under("no_locks=true;osc_ext_exchange=eager", &plan);
    long long uniform =
        messages_under("no_locks=true;osc_ext_exchange=eager;same_size=true;same_disp_unit=true", &plan);
    CHECK_EQ(uniform, 0);
    long long same_size = messages_under("no_locks=true;osc_ext_exchange=eager;same_size=true", &plan);
    CHECK_AT_MOST(same_size, plain);
    long long broadcast = messages_under("no_locks=true;osc_ext_exchange=eager;osc_ext_only_rank=0", &plan);
    CHECK_AT_MOST(broadcast, nranks - 1);
    CHECK(broadcast < plain);
    drop_window(&plan);
    return finish_counting();
}
