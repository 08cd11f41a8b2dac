/* While a window is made over a part of a block of MPI_Alloc_mem, another thread stores to the bytes beside it, itself
 * and through the kernel. No store is lost and no call fails. Where the kernel refuses the means to hold that thread
 * up, the block stays private, and the window works all the same; later small blocks are then shared from the start.
 * test: paths rows=two */
#include "faults/faults.h"
#include "memory.h"
#include <pthread.h>
#include <stdatomic.h>

enum { ROUNDS = 20, STRIDE = 512 };

static struct {
    volatile int64_t *words; /* the window has the first */
    int count;
    atomic_int passes;
    atomic_bool stop;
} job;

static void *store_beside(void *unused)
{
    int ends[2];

    CHECK_EQ(pipe(ends), 0);
    for (int64_t pass = 0; !job.stop; job.passes = (int)++pass) {
        for (int i = 1; i < job.count; i += STRIDE)
            CHECK_EQ(job.words[i]++, pass);
        CHECK_EQ(write(ends[1], &pass, WORDS(1)), WORDS(1));
        CHECK_EQ(read(ends[0], (void *)&job.words[2], WORDS(1)), WORDS(1));
        CHECK_EQ(job.words[2], pass);
    }
    close(ends[0]);
    close(ends[1]);
    return unused;
}

/* Returns the block. It stays allocated, or the next one might take its place, which has moved already. */
static void *run(int count, bool moves)
{
    int64_t *block = alloc_mem(WORDS(count));
    pthread_t thread;
    MPI_Win win;

    memset(block, 0, WORDS(count));
    block[0] = stamp(rank, 0, 0);
    job.words = block;
    job.count = count < 8 * KIB ? count : 8 * KIB; /* what moves with the first word */
    job.passes = 0;
    job.stop = false;
    CHECK_EQ(pthread_create(&thread, NULL, store_beside, NULL), 0);
    while (!job.passes)
        sched_yield();
    MPI_Win_create(block, WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    job.stop = true;
    CHECK_EQ(pthread_join(thread, NULL), 0);
    for (int i = 1; i < job.count; i += STRIDE)
        CHECK_EQ(block[i], job.passes);
    CHECK_EQ(mapping_has(block, " sh"), moves);
    CHECK_EQ(get_word(win, right, 0), stamp(right, 0, 0));
    MPI_Win_free(&win);
    return block;
}

int main(int argc, char **argv)
{
    void *blocks[2 * ROUNDS];
    bool one_stayed = false;

    start_threaded(&argc, &argv);
    for (int refused = 0; refused < 2; refused++) {
        if (refused)
            refuse(SYS_userfaultfd);
        const int probe = (int)syscall(SYS_userfaultfd, 0);
        for (int i = 0; i < ROUNDS; i++) {
            const bool small = i % 2 == 0;
            blocks[refused * ROUNDS + i] =
                run(small ? 3000 + 6000 * refused : 100000, probe >= 0 || (small && one_stayed));
            one_stayed |= probe < 0;
        }
        if (probe >= 0)
            close(probe);
    }
    for (int i = 0; i < LENGTH(blocks); i++)
        MPI_Free_mem(blocks[i]);
    return finish();
}
