/* A thread that is stopped in the middle of a copy or an accumulate on mapped memory holds up nobody: neither another
 * thread's operations and flushes, nor any rank's accumulates into another part of the window or into another window.
 * The thread's buffer faults halfway, and the handler waits for the others before it unprotects the page.
 * test: paths rows=two */
#include "fixture.h"
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { PART = 16384, TARGET = 1 }; /* words: the stopped call has the first part of the window, the others the second */
enum call { PUT, GET, ACCUMULATE, GET_ACCUMULATE, STRIDED_PUT, STRIDED_ACCUMULATE, CALLS };

static struct window w, other;
static enum call call;
static int64_t *buffer, *barred, ones[PART];
static size_t page;
static atomic_bool stopped, released;
static bool met; /* before that the call is queued, and has returned, so any flush of its window has to wait for it */

static void wait_at_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    if ((uintptr_t)info->si_addr - (uintptr_t)barred >= page) {
        signal(number, SIG_DFL);
        return;
    }
    stopped = true;
    while (!released)
        usleep(200);
    mprotect(barred, page, PROT_READ | PROT_WRITE);
}

static void *be_stopped(void *unused)
{
    MPI_Datatype strided;

    MPI_Type_vector(PART / 2, 1, 2, WORD, &strided);
    MPI_Type_commit(&strided);
    if (call == PUT)
        put_words(&w, buffer, PART, TARGET, 0);
    else if (call == GET)
        get_words(&w, buffer, PART, TARGET, 0);
    else if (call == ACCUMULATE)
        MPI_Accumulate(buffer, PART, WORD, TARGET, 0, PART, WORD, MPI_SUM, w.win);
    else if (call == GET_ACCUMULATE)
        MPI_Get_accumulate(ones, PART, WORD, buffer, PART, WORD, TARGET, 0, PART, WORD, MPI_SUM, w.win);
    else if (call == STRIDED_PUT)
        MPI_Put(buffer, 1, strided, TARGET, 0, 1, strided, w.win);
    else
        MPI_Accumulate(buffer, 1, strided, TARGET, 0, 1, strided, MPI_SUM, w.win);
    MPI_Win_flush(TARGET, w.win);
    MPI_Type_free(&strided);
    return unused;
}

/* Each rank does this once, rank 0 first. */
static void use_part(const struct window *window, int first)
{
    static int64_t got[PART];
    MPI_Datatype strided;

    MPI_Type_vector(PART / 2, 1, 2, WORD, &strided);
    MPI_Type_commit(&strided);
    put_words(window, ones, PART, TARGET, first);
    MPI_Win_flush(TARGET, window->win);
    MPI_Accumulate(ones, PART, WORD, TARGET, WORDS(first), PART, WORD, MPI_SUM, window->win);
    MPI_Accumulate(ones, PART / 2, WORD, TARGET, WORDS(first), 1, strided, MPI_SUM, window->win);
    CHECK_EQ(fetch_op(window, MPI_SUM, 1, TARGET, first), 3);
    CHECK_EQ(swap_if(window, 4, 3, TARGET, first), 4);
    get_words(window, got, PART, TARGET, first);
    MPI_Win_flush_all(window->win);
    for (int i = 0; i < PART; i++)
        CHECK_EQ(got[i], 3 - i % 2);
    MPI_Type_free(&strided);
}

static void pass_by(void)
{
    if (met)
        use_part(&w, PART);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, other.win);
    use_part(&other, 0);
    MPI_Win_unlock(TARGET, other.win);
}

static void be_origin(void)
{
    pthread_t thread;

    fill(buffer, PART, 0, call);
    stopped = released = false;
    CHECK_EQ(mprotect(barred, page, PROT_NONE), 0);
    CHECK_EQ(pthread_create(&thread, NULL, be_stopped, NULL), 0);
    while (!stopped)
        usleep(200);
    pass_by();
    tell(TARGET, w.comm);
    hear(TARGET, w.comm);
    released = true;
    CHECK_EQ(pthread_join(thread, NULL), 0);
    if (call == GET || call == GET_ACCUMULATE)
        CHECK_FILLED(buffer, PART, TARGET, call);
}

static int64_t outcome(int word)
{
    const int64_t before = stamp(TARGET, call, word), sent = stamp(0, call, word);

    if (call == GET || (call >= STRIDED_PUT && word % 2))
        return before;
    if (call == PUT || call == STRIDED_PUT)
        return sent;
    return before + (call == GET_ACCUMULATE ? 1 : sent);
}

static void run(void)
{
    static const char *const names[] = {
        "put", "get", "accumulate", "get_accumulate", "strided put", "strided accumulate"};

    in_case = names[call];
    printf("rank %d: %s, %s\n", rank, in_flavor, in_case); /* a hang says nothing by itself */
    fflush(stdout);
    fill(w.words, PART, rank, call);
    begin_epoch(&w, LOCK_ALL);
    if (rank == TARGET) {
        hear(0, w.comm);
        pass_by();
        tell(0, w.comm);
    } else {
        be_origin();
    }
    end_epoch(&w, LOCK_ALL);
    for (int i = 0; rank == TARGET && i < PART; i++)
        CHECK_EQ(w.words[i], outcome(i));
    met = true;
}

int main(int argc, char **argv)
{
    start_threaded(&argc, &argv);
    page = (size_t)sysconf(_SC_PAGESIZE);
    buffer = mmap(NULL, WORDS(PART), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(buffer != MAP_FAILED);
    barred = buffer + PART / 2;
    for (int i = 0; i < PART; i++)
        ones[i] = 1;
    CHECK_EQ(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = wait_at_fault, .sa_flags = SA_SIGINFO}, NULL), 0);

    /* Each call gets a new window, so that it is the first on its link, and is then repeated on the used one. */
    for (int turn = 0; turn < 2 * CALLS; turn++) {
        call = (enum call)(turn % CALLS);
        other = make_window(ALLOCATED, WORDS(PART), "");
        w = make_window(turn < CALLS ? ALLOCATED : SHARED, WORDS(2 * PART), "");
        run();
        run();
        drop_window(&w);
        drop_window(&other);
    }
    return finish();
}
