/* An origin's buffer may be read-only, and so may a window that is only read. No device can register such memory.
 * test: rows=two,hosts,hosts-rma,no-cma */
#include "fixture.h"
#include <sys/mman.h>

enum { MOST = 1 << 17, ROUNDS = 4 /* after which a window has keys, if it can */ };

static int64_t got[MOST];

/* Its first page is writable, so that a look at the start tells nothing. */
static const int64_t *constant_words(void)
{
    int64_t *words = mmap(NULL, WORDS(MOST), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(words != MAP_FAILED);
    fill(words, MOST, rank, 0);
    CHECK_EQ(mprotect((char *)words + getpagesize(), WORDS(MOST) - getpagesize(), PROT_READ), 0);
    return words;
}

static void send_from(const int64_t *words, enum flavor flavor, int count)
{
    struct window w = make_window(flavor, WORDS(MOST), "");

    for (int round = 0; round < ROUNDS; round++) {
        memset(w.words, 0, WORDS(count));
        MPI_Win_fence(0, w.win);
        put_words(&w, words, count, w.right, 0);
        MPI_Win_fence(0, w.win);
        MPI_Accumulate(words, count, WORD, w.right, at(&w, w.right, 0), count, WORD, MPI_SUM, w.win);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
        for (int i = 0; i < count; i++)
            CHECK_EQ(w.words[i], 2 * stamp(w.left, 0, i));
    }
    drop_window(&w);
}

static void read_from(const int64_t *words, int count)
{
    MPI_Win win;

    MPI_Win_create((void *)words, WORDS(MOST), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    for (int round = 0; round < ROUNDS; round++) {
        memset(got, 0, WORDS(count));
        MPI_Get(got, count, WORD, right, 0, count, WORD, win);
        MPI_Win_flush(right, win);
        CHECK_FILLED(got, count, right, 0);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    static const int counts[] = {600, 1024, 4096, MOST};

    start(&argc, &argv);
    const int64_t *words = constant_words();
    for (int i = 0; i < LENGTH(counts); i++) {
        for (enum flavor flavor = CREATED; flavor < SHARED; flavor++)
            send_from(words, flavor, counts[i]);
        read_from(words, counts[i]);
    }
    return finish();
}
