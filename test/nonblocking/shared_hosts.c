/* Where ranks share hosts, one of each host speaks for it in a barrier. An ifence takes the same rounds as a fence.
 * test: rows=hosts launch=6 */
#include "nonblocking/requests.h"
#include "pvars.h"

enum { ROUNDS = 12 };

/* A third of the ranks block, in turn. */
static void fence(const struct window *w, int round)
{
    MPI_Request request = MPI_REQUEST_NULL;

    if ((w->rank + round) % 3)
        MPIX_Win_ifence(0, w->win, &request);
    else
        MPI_Win_fence(0, w->win);
    await(&request);
}

static bool leads_its_host(void)
{
    MPI_Comm host;
    int place;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &place);
    MPI_Comm_free(&host);
    return !place;
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    const bool leads = leads_its_host();
    struct window w = make_window(CREATED, WORDS(2), "");

    const long long before = count_of(NETWORK_MESSAGES);
    for (int round = 0; round < ROUNDS; round++)
        fence(&w, round);
    CHECK_EQ(count_of(NETWORK_MESSAGES) - before >= ROUNDS, leads);

    for (int round = 0; round < ROUNDS; round++) {
        const int64_t value = stamp(w.rank, round, 0);
        put_words(&w, &value, 1, (w.rank + round) % w.size, round % 2);
        fence(&w, round);
        CHECK_EQ(w.words[round % 2], stamp((w.rank + w.size - round % w.size) % w.size, round, 0));
    }
    drop_window(&w);
    return finish_counting();
}
