/* Attach and detach are local, and work inside an open lock_all: only the last rank calls them, while the others
 * wait for its message. An address that is attached again, with new pages and a new length, means the new memory. */
#include "fixture.h"
#include <sys/mman.h>

enum { ROUNDS = 12, MOST = 40000 };

int main(int argc, char **argv)
{
    static int64_t data[MOST];
    int64_t *memory = NULL;

    start(&argc, &argv);
    struct window w = make_window(DYNAMIC, 0, "");
    int owner = nranks - 1;
    bool is_owner = rank == owner;
    MPI_Win_lock_all(0, w.win);
    for (int round = 0; round < ROUNDS; round++) {
        int count = round % 2 ? MOST - round : round + 1;
        if (is_owner) {
            int flags = MAP_PRIVATE | MAP_ANONYMOUS | (round ? MAP_FIXED : 0);
            memory = mmap(memory, WORDS(MOST), PROT_READ | PROT_WRITE, flags, -1, 0);
            CHECK(memory != MAP_FAILED);
            fill(memory, count, owner, round);
            MPI_Win_attach(w.win, memory, WORDS(count));
            MPI_Win_sync(w.win);
            MPI_Get_address(memory, &w.first[owner]);
        }
        MPI_Bcast(&w.first[owner], 1, MPI_AINT, owner, w.comm);
        get_words(&w, data, count, owner, 0);
        quiesce(&w);
        CHECK_FILLED(data, count, owner, round);
        fetch_op(&w, MPI_SUM, 1, owner, count - 1);
        quiesce(&w);
        if (is_owner) {
            CHECK_EQ(memory[count - 1], stamp(owner, round, count - 1) + nranks);
            MPI_Win_detach(w.win, memory);
        }
    }
    MPI_Win_unlock_all(w.win);
    drop_window(&w);
    if (memory)
        munmap(memory, WORDS(MOST));
    return finish();
}
