/* Threads each make a datatype for one put or get: a list of words, and then a list of bytes. The first part is copied
 * without a layout, and the second needs one, which no two threads may build at once.
 * test: rows=two */
#include "fixture.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 400, WORD_BLOCKS = 16, BYTE_BLOCKS = 2000, BLOCKS = WORD_BLOCKS + BYTE_BLOCKS };
enum { SLOT = 16, SPAN = BLOCKS * SLOT, PACKED = WORD_BLOCKS * 8 + BYTE_BLOCKS };

static struct window w;
static struct job {
    pthread_t thread;
    int number, lengths[BLOCKS];
    MPI_Aint places[BLOCKS];
    MPI_Datatype types[BLOCKS];
    unsigned char out[PACKED], back[SPAN];
} jobs[THREADS];

static MPI_Datatype make_type(struct job *job, uint64_t *state)
{
    MPI_Datatype type;

    for (int i = 0; i < BLOCKS; i++) {
        job->lengths[i] = 1;
        job->places[i] = i * SLOT + draw(state, 8);
        job->types[i] = i < WORD_BLOCKS ? WORD : MPI_BYTE;
    }
    MPI_Type_create_struct(BLOCKS, job->lengths, job->places, job->types, &type);
    MPI_Type_commit(&type);
    return type;
}

static void *run(void *argument)
{
    struct job *job = argument;
    const MPI_Aint disp = (MPI_Aint)job->number * SPAN;
    uint64_t state = 1 + job->number;

    for (int round = 0; round < ROUNDS; round++) {
        MPI_Datatype type = make_type(job, &state);
        for (int i = 0; i < PACKED; i++)
            job->out[i] = (unsigned char)(i + round);
        MPI_Put(job->out, PACKED, MPI_BYTE, w.right, disp, 1, type, w.win);
        MPI_Type_free(&type);
        MPI_Win_flush(w.right, w.win);
        MPI_Get(job->back, SPAN, MPI_BYTE, w.right, disp, SPAN, MPI_BYTE, w.win);
        MPI_Win_flush(w.right, w.win);
        for (int i = 0, at = 0; i < BLOCKS; at += i++ < WORD_BLOCKS ? 8 : 1)
            CHECK_EQ(job->back[job->places[i]], job->out[at]);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    start_threaded(&argc, &argv);
    w = make_window(ALLOCATED, (MPI_Aint)THREADS * SPAN, "");
    begin_epoch(&w, LOCK_ALL);
    for (int i = 0; rank == 0 && i < THREADS; i++) {
        jobs[i].number = i;
        CHECK_EQ(pthread_create(&jobs[i].thread, NULL, run, &jobs[i]), 0);
    }
    for (int i = 0; rank == 0 && i < THREADS; i++)
        CHECK_EQ(pthread_join(jobs[i].thread, NULL), 0);
    end_epoch(&w, LOCK_ALL);
    drop_window(&w);
    return finish();
}
