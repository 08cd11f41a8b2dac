/* A thread that waits for one of UCX's atomics holds up no other, whether that one's target is on this host or not.
 * Over TCP the atomics need their target's progress, so a target without a progress thread delays them by leaving MPI.
 * In its window it is alone on its host, which is what selects them.
 * test: paths rows=hosts-rma mca=osc_ext_progress_thread=0 */
#include "pvars.h"
#include "window/outside_mpi.h"
#include <pthread.h>
#include <stdatomic.h>

enum { ORIGIN, ABSENT, NEAR, FAR };
enum { TARGET_LEFT = 1, OTHERS_DONE }; /* lengths of the file */
enum call { ADD, MAXIMUM, COMPARE_AND_SWAP, CALLS };

static struct window pair, all;
static enum call call;
static atomic_bool begun, answered;

static void count_atomics(void)
{
    int provided, index, count;

    CHECK_EQ(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided), MPI_SUCCESS);
    CHECK_EQ(MPI_T_pvar_get_index("osc_ext_ops_ucx_atomic", MPI_T_PVAR_CLASS_COUNTER, &index), MPI_SUCCESS);
    CHECK_EQ(MPI_T_pvar_session_create(&pvar_session), MPI_SUCCESS);
    CHECK_EQ(MPI_T_pvar_handle_alloc(pvar_session, index, NULL, &pvar_handle[OPS_UCX_ATOMIC], &count), MPI_SUCCESS);
}

/* Each call raises the word by one. */
static void *wait_for_atomic(void *unused)
{
    begun = true;
    if (call == COMPARE_AND_SWAP)
        CHECK_EQ(swap_if(&pair, call, call + 1, ABSENT, 0), call);
    else
        CHECK_EQ(fetch_op(&pair, call == ADD ? MPI_SUM : MPI_MAX, call + 1, ABSENT, 0), call);
    answered = true;
    return unused;
}

static void be_origin(int file)
{
    const long long before = count_of(OPS_UCX_ATOMIC);
    pthread_t thread;

    begun = answered = false;
    await_length(file, TARGET_LEFT);
    CHECK_EQ(pthread_create(&thread, NULL, wait_for_atomic, NULL), 0);
    while (!begun)
        usleep(200);
    for (int round = 0; round < 4; round++) {
        linger();
        for (int target = NEAR; target <= FAR; target++) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, all.win);
            CHECK_EQ(fetch_op(&all, MPI_SUM, 1, target, call), round);
            MPI_Win_unlock(target, all.win);
        }
    }
    CHECK(!answered);
    CHECK_EQ(write(file, "+", 1), 1);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK(count_of(OPS_UCX_ATOMIC) > before);
}

int main(int argc, char **argv)
{
    MPI_Comm two;

    start_threaded(&argc, &argv);
    count_atomics();
    MPI_Comm_split(MPI_COMM_WORLD, rank <= ABSENT, 0, &two);
    all = make_window(ALLOCATED, WORDS(CALLS), "");
    pair = make_window_on(two, ALLOCATED, WORDS(1), "acc_single_intrinsic=true");
    MPI_Win_lock_all(0, pair.win);
    while (rank == ORIGIN && count_of(OPS_UCX_ATOMIC) == 0) /* the first may go by message, before the key has come */
        fetch_op(&pair, MPI_SUM, 0, ABSENT, 0);

    for (call = ADD; call < CALLS; call++) {
        const int file = open_common_file(&all);
        if (rank == ABSENT) {
            CHECK_EQ(write(file, "+", 1), 1);
            await_length(file, OTHERS_DONE);
        }
        if (rank == ORIGIN)
            be_origin(file);
        MPI_Barrier(MPI_COMM_WORLD);
        close(file);
    }
    MPI_Win_unlock_all(pair.win);
    drop_window(&pair);
    drop_window(&all);
    MPI_Comm_free(&two);
    MPI_T_pvar_session_free(&pvar_session);
    MPI_T_finalize();
    return finish();
}
