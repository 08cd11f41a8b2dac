/* With the ucx pml, a second user of UCX in the process, large messages and one-sided operations move side by side.
 * test: rows=two,hosts,hosts-rma mca=pml=ucx mca=pml_ucx_tls=any mca=pml_ucx_devices=any
 * test: mca=opal_common_ucx_tls=any mca=opal_common_ucx_devices=any */
#include "all_to_all.h"

enum { COUNT = 1 << 18 };

int main(int argc, char **argv)
{
    static int64_t sent[COUNT], received[COUNT];
    MPI_Request requests[2];

    start(&argc, &argv);
    fill(sent, COUNT, rank, 0);
    MPI_Irecv(received, COUNT, WORD, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(sent, COUNT, WORD, right, 0, MPI_COMM_WORLD, &requests[1]);
    all_to_all(MPI_COMM_WORLD);
    struct window w = make_window(CREATED, WORDS(COUNT), "");
    begin_epoch(&w, LOCK_ALL);
    put_words(&w, sent, COUNT, right, 0);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    end_epoch(&w, LOCK_ALL);
    CHECK_FILLED(received, COUNT, left, 0);
    CHECK_FILLED(w.words, COUNT, left, 0);
    drop_window(&w);
    return finish();
}
