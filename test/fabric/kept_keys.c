/* Keys are used for as long as they are good, and no longer. Waiting for one holds up no notification.
 * test: rows=hosts,hosts-rma launch=2 mca=osc_ext_progress_thread=0 timeout=120 */
#include "fabric.h"
#include "window/outside_mpi.h"

enum { REGIONS = 100, STRIDE = 512 /* words */, WARM_UP = 8 };

static int64_t memory[REGIONS][STRIDE];

static MPI_Aint address_at_target(void)
{
    MPI_Aint address;
    MPI_Get_address(memory, &address);
    MPI_Bcast(&address, 1, MPI_AINT, 1, MPI_COMM_WORLD);
    return address;
}

/* Rank 0 puts to the first regions. Returns the error class of the epoch. */
static int put_to_regions(MPI_Win win, MPI_Aint address, int count, int64_t value)
{
    int error = MPI_SUCCESS;

    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    for (int i = 0; rank == 0 && i < count && !error; i++)
        error = MPI_Put(&value, 1, WORD, 1, address + WORDS(i * STRIDE), 1, WORD, win);
    const int late = MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    return class_of(error ? error : late);
}

/* The origin has looked at the target many times by then. */
static void check_detach_before_late_fence(void)
{
    struct window w = make_window(DYNAMIC, 0, "");
    const MPI_Aint address = address_at_target();

    in_case = "a detach before a late fence";
    MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
    MPI_Win_attach(w.win, memory[0], WORDS(1));
    for (int epoch = 1; epoch <= WARM_UP; epoch++)
        CHECK_EQ(put_to_regions(w.win, address, 1, epoch), MPI_SUCCESS);
    for (int i = 0; rank == 1 && i < 100; i++)
        linger();
    MPI_Win_detach(w.win, memory[0]);
    CHECK_EQ(put_to_regions(w.win, address, 1, -1), rank == 0 ? MPI_ERR_RMA_RANGE : MPI_SUCCESS);
    CHECK_EQ(memory[0][0], rank == 1 ? WARM_UP : 0);
    drop_window(&w);
}

/* Before each epoch the first regions are detached and attached again. Those go by message, and the others by key as
 * long as the changes are few. */
static void check_many_regions(void)
{
    static const int changed[] = {0, 1, 3, 1, REGIONS / 2};
    struct window w = make_window(DYNAMIC, 0, "");
    const MPI_Aint address = address_at_target();

    in_case = "many regions";
    for (int i = 0; i < REGIONS; i++)
        MPI_Win_attach(w.win, memory[i], WORDS(1));
    for (int epoch = 0; epoch < WARM_UP; epoch++)
        put_to_regions(w.win, address, REGIONS, 0);
    for (int round = 0; round < LENGTH(changed); round++) {
        put_to_regions(w.win, address, REGIONS, 0);
        for (int i = 0; i < changed[round]; i++) {
            MPI_Win_detach(w.win, memory[i]);
            MPI_Win_attach(w.win, memory[i], WORDS(1));
        }
        const long long before = count_of(OPS_UCX_RMA);
        put_to_regions(w.win, address, REGIONS, round + 1);
        if (rank == 0 && changed[round] <= 3)
            CHECK_EQ(count_of(OPS_UCX_RMA) - before, REGIONS - changed[round]);
        else if (rank == 0)
            CHECK_AT_MOST(count_of(OPS_UCX_RMA) - before, REGIONS - changed[round]);
        for (int i = 0; rank == 1 && i < REGIONS; i++)
            CHECK_EQ(memory[i][0], round + 1);
    }
    for (int i = 0; i < REGIONS; i++)
        MPI_Win_detach(w.win, memory[i]);
    drop_window(&w);
}

/* Once it has the key, the put waits for a look at the target. */
static void check_notification_leaves(void)
{
    struct window w = make_window(DYNAMIC, WORDS(2), "osc_ext_num_notify=1");
    const int file = open_common_file(&w);

    in_case = "a notification behind a put";
    begin_epoch(&w, LOCK_ALL);
    for (int round = 0; round < WARM_UP; round++) {
        if (rank == 0) {
            put_words(&w, memory[0], 1, 1, 1);
            MPIX_Put_notify(memory[0], 1, WORD, 1, at(&w, 1, 0), 1, WORD, 0, w.win);
            await_length(file, round + 1);
            MPI_Win_flush(1, w.win);
        } else {
            MPIX_Win_wait_notify(w.win, 0, round + 1);
            CHECK_EQ(write(file, "+", 1), 1);
        }
        MPI_Barrier(w.comm);
    }
    end_epoch(&w, LOCK_ALL);
    close(file);
    drop_window(&w);
}

static void check_one_epoch_registers_nothing(void)
{
    const long long before = count_of(REGISTRATIONS);
    struct window w = make_window(CREATED, WORDS(1), "");
    int64_t got[3];

    in_case = "one slow epoch";
    begin_epoch(&w, FENCE);
    for (int i = 0; i < LENGTH(got); i++) {
        get_words(&w, &got[i], 1, w.right, 0);
        for (int turns = 0; turns < 4; turns++)
            linger();
    }
    end_epoch(&w, FENCE);
    drop_window(&w);
    CHECK_EQ(count_of(REGISTRATIONS), before);
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    if (!gets_keys(DYNAMIC)) {
        stop_counting();
        return skip("the network has no RDMA");
    }
    check_detach_before_late_fence();
    check_many_regions();
    check_notification_leaves();
    check_one_epoch_registers_nothing();
    return finish_counting();
}
