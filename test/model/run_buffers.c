/* The buffers that a running program hands to MPI, watched for stray and late accesses. */
#include <string.h>

#include "report.h"
#include "run.h"
#include "scratch.h"

struct buffer *buffer_new(const struct step *step, size_t size, uint8_t *place)
{
    struct buffer *buffer = scratch(sizeof *buffer);
    if (!place)
        place = scratch(GUARD + size + GUARD);
    memset(place, CANARY, GUARD + size + GUARD);
    *buffer = (struct buffer){.bytes = place + GUARD, .size = size, .step = step};
    return buffer;
}

static void expect_canaries(const char *what, const struct buffer *buffer, long from, long to)
{
    uint8_t canaries[4096];
    const long most = to - from < (long)sizeof canaries ? to - from : (long)sizeof canaries;
    memset(canaries, CANARY, most);
    for (long at = from; at < to; at += most)
        expect_bytes(what, buffer->bytes + at, canaries, to - at < most ? to - at : most, at);
}

void buffer_retire(struct run *run, struct buffer *buffer, const char *what, const uint8_t *expected)
{
    expect_bytes(what, buffer->bytes, expected, buffer->size, 0);
    expect_canaries("bytes before a buffer", buffer, -GUARD, 0);
    expect_canaries("bytes after a buffer", buffer, (long)buffer->size, (long)buffer->size + GUARD);
    memset(buffer->bytes, CANARY, buffer->size);
    buffer->next = run->retired;
    run->retired = buffer;
}

void buffers_release(struct run *run)
{
    for (const struct buffer *buffer = run->retired; buffer; buffer = buffer->next) {
        report_step(run->program, buffer->step);
        expect_canaries("bytes in a buffer that MPI had given back", buffer, -GUARD, (long)buffer->size + GUARD);
        if (buffer->from_mpi)
            MPI_Free_mem(buffer->bytes - GUARD);
    }
    report_step(run->program, NULL);
}
