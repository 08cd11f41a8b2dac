/* Over a slow or lossy link every result is right. Over one that is cut the job waits, and goes on if the link comes
 * back; once TCP gives up, the job ends and says so. Rank 0 asks for the cut by making the file that is named in
 * CUT_REQUEST, which is renamed to CUT_DONE when it is done.
 * test: rows=hosts,hosts-rma launch=2 timeout=180 needs=test-hosts */
#include "faults.h"
#include <fcntl.h>

enum { COUNT = 20000, SUM = COUNT };

static void cut_link(void)
{
    const char *request = getenv("CUT_REQUEST"), *done = getenv("CUT_DONE");

    if (!request || !done)
        return;
    usleep(500 * 1000); /* until Open MPI's own messages are acknowledged, or it may be the first to give up */
    if (rank == 0)
        CHECK_EQ(close(creat(request, 0600)), 0);
    while (access(done, F_OK) != 0)
        usleep(1000);
}

static void round_of(const struct window *w, enum epoch kind)
{
    static int64_t data[COUNT];
    int64_t one = 1, old = -1, before = w->words[SUM];

    fill(data, COUNT, rank, kind);
    begin_epoch(w, kind);
    put_words(w, data, COUNT, right, 0);
    MPI_Fetch_and_op(&one, &old, WORD, right, at(w, right, SUM), MPI_SUM, w->win);
    end_epoch(w, kind);
    CHECK_FILLED(w->words, COUNT, left, kind);
    CHECK_EQ(old, before);
    CHECK_EQ(w->words[SUM], before + 1);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++) {
        struct window w = make_window(flavor, WORDS(COUNT + 1), "");
        if (flavor == (is_case(argv, "before-contact") ? CREATED : ALLOCATED))
            cut_link();
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
            round_of(&w, kind);
        drop_window(&w);
    }
    return finish();
}
