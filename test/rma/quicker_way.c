/* The choice between the mailbox and cross-memory attach, fed with made-up times. It spends little on the slower way,
 * follows a change of the machine, is not misled by interruptions, and keeps sizes apart.
 * test: rows=one */
#include "check.h"
#include "transport/shm/choice.c" // NOLINT(bugprone-suspicious-include): the component exports none of it

enum { SMALL = 2048, LARGE = 1 << 20, OPERATIONS = 20000, SETTLING = 2000 };

static ext_choice choice;

/* Returns the time taken over that of always going the quicker way. Every `interrupted`-th operation takes a further
 * millisecond, which does not count. */
static double overhead(size_t size, uint64_t mailbox_ns, uint64_t cma_ns, int interrupted)
{
    uint64_t total = 0;

    for (int i = -SETTLING; i < OPERATIONS; i++) {
        const bool by_cma = ext_choice_is_cma(&choice, size);
        const uint64_t ns = by_cma ? cma_ns : mailbox_ns;
        ext_choice_note(&choice, size, by_cma, size, ns + (interrupted && i % interrupted == 0 ? 1000000 : 0));
        total += i >= 0 ? ns : 0;
    }
    return (double)total / OPERATIONS / (double)ext_min(mailbox_ns, cma_ns);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    CHECK(overhead(SMALL, 400, 2000, 0) < 1.04);
    CHECK(overhead(SMALL, 1500, 700, 0) < 1.04);
    CHECK(overhead(LARGE, 50000, 100000, 0) < 1.04);
    CHECK(overhead(SMALL, 400, 2000, 0) < 1.04);
    CHECK(overhead(SMALL, 400, 2000, 7) < 1.04);
    CHECK(overhead(LARGE, 100000, 50000, 7) < 1.04);
    CHECK(!ext_choice_is_cma(&choice, EXT_LEAST_CHOSEN - 1));
    return finish();
}
