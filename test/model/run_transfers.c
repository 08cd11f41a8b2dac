/* Issues RMA operations, and checks their buffers as soon as MPI says that they are complete at the origin. */
#include <string.h>

#include "model.h"
#include "mpix_osc_ext.h"
#include "report.h"
#include "run.h"
#include "scratch.h"

struct pending {
    struct pending *next;
    const struct step *step;
    struct buffer *origin, *result, *compare;
    MPI_Request request;
};

/* A buffer as MPI's calls take it. */
struct side {
    void *address;
    int count;
    MPI_Datatype type;
};

void free_types(struct run *run)
{
    while (run->type_count) {
        struct cached_type *cached = &run->types[--run->type_count];
        if (cached->type != elements[cached->layout.element].type)
            MPI_Type_free(&cached->type);
    }
}

/* Equal layouts share a datatype, so that some are used again and others are freed while in use. */
static struct side side_of(struct run *run, const struct layout *layout, const struct buffer *buffer)
{
    struct cached_type *cached = run->types;
    while (cached < run->types + run->type_count && memcmp(&cached->layout, layout, sizeof *layout) != 0)
        cached++;
    if (cached == run->types + run->type_count) {
        run->type_count++;
        cached->layout = *layout;
        cached->type = layout_datatype(layout, &cached->count);
    }
    return (struct side){buffer ? buffer->bytes - layout->shift : NULL, cached->count, cached->type};
}

/* A buffer of CANARY bytes with the elements, if there are any, in their places. */
static struct buffer *laid_out(const struct step *step, const struct layout *layout, const uint8_t *packed)
{
    struct buffer *buffer = buffer_new(step, layout_span(layout), NULL);
    if (packed)
        layout_unpack(layout, buffer->bytes, packed);
    return buffer;
}

/* Calls the form of MPI_<name> that the step asks for, with the arguments that all four forms share. */
#define CALL_FORM(name, request_name, ...)                                                                             \
    (step->counter == NONE ? (request ? MPI_##request_name(__VA_ARGS__, win, request) : MPI_##name(__VA_ARGS__, win))  \
                           : (request ? MPIX_##request_name##_notify(__VA_ARGS__, step->counter, win, request)         \
                                      : MPIX_##name##_notify(__VA_ARGS__, step->counter, win)))

static void call_mpi(struct run *run, struct pending *pending)
{
    const struct step *step = pending->step;
    const struct transfer *transfer = step->transfer;
    const struct side unused = {NULL, 0, elements[transfer->target.element].type};
    const struct side o = pending->origin ? side_of(run, &transfer->origin, pending->origin) : unused;
    const struct side r = pending->result ? side_of(run, &transfer->result, pending->result) : unused;
    const struct side t = side_of(run, &transfer->target, NULL);
    const int rank = rank_in_window(run, step);
    const MPI_Aint disp = step->peer == NONE ? 0 : displacement(run, step, transfer->target.shift);
    MPI_Request *request = transfer->request ? &pending->request : NULL;
    const void *compare = pending->compare ? pending->compare->bytes : NULL;
    MPI_Op op = op_handle(transfer->op);
    MPI_Win win = run->wins[step->window];

    switch (transfer->call) {
    case CALL_PUT:
        CALL_FORM(Put, Rput, o.address, o.count, o.type, rank, disp, t.count, t.type);
        break;
    case CALL_GET:
        CALL_FORM(Get, Rget, r.address, r.count, r.type, rank, disp, t.count, t.type);
        break;
    case CALL_ACCUMULATE:
        CALL_FORM(Accumulate, Raccumulate, o.address, o.count, o.type, rank, disp, t.count, t.type, op);
        break;
    case CALL_GET_ACCUMULATE:
        CALL_FORM(Get_accumulate, Rget_accumulate, o.address, o.count, o.type, r.address, r.count, r.type, rank, disp,
                  t.count, t.type, op);
        break;
    case CALL_FETCH_AND_OP:
        if (request)
            MPIX_Rfetch_and_op(o.address, r.address, t.type, rank, disp, op, win, request);
        else
            MPI_Fetch_and_op(o.address, r.address, t.type, rank, disp, op, win);
        break;
    default:
        if (request)
            MPIX_Rcompare_and_swap(o.address, compare, r.address, t.type, rank, disp, win, request);
        else
            MPI_Compare_and_swap(o.address, compare, r.address, t.type, rank, disp, win);
    }
}

void start_transfer(struct run *run, const struct step *step)
{
    const struct transfer *transfer = step->transfer;
    struct pending *pending = scratch(sizeof *pending);
    *pending = (struct pending){.next = run->pending, .step = step, .request = MPI_REQUEST_NULL};
    run->pending = pending;
    if (transfer->op != OP_NO_OP)
        pending->origin = laid_out(step, &transfer->origin, transfer->operand);
    if (transfer->op == OP_CSWAP)
        pending->compare = laid_out(step, &transfer->origin, transfer->compare);
    if (call_fetches(transfer->call))
        pending->result = laid_out(step, &transfer->result, NULL);
    if (run->type_count > CACHED_TYPES - 3)
        free_types(run);
    call_mpi(run, pending);
    if (transfer->frees_types)
        free_types(run);
}

void adopt_transfers(struct run *run, struct run *other)
{
    struct pending **end = &run->pending;
    while (*end)
        end = &(*end)->next;
    *end = other->pending;
    other->pending = NULL;
}

static void check_buffers(struct run *run, const struct pending *pending)
{
    const struct step *step = pending->step;
    const struct transfer *transfer = step->transfer;
    report_step(run->program, step);
    if (pending->origin)
        buffer_retire(run, pending->origin, "origin buffer",
                      laid_out(step, &transfer->origin, transfer->operand)->bytes);
    if (pending->compare)
        buffer_retire(run, pending->compare, "compare buffer", transfer->compare);
    if (!pending->result)
        return;
    const uint8_t *expected = transfer->fetched;
    if (transfer->race) {
        uint8_t *fetched = scratch(layout_size(&transfer->result));
        layout_pack(&transfer->result, fetched, pending->result->bytes);
        run->race_digest += model_race_digest(transfer, fetched);
        expected = fetched; /* leaves the gaps to check */
    }
    buffer_retire(run, pending->result, "result", laid_out(step, &transfer->result, expected)->bytes);
}

void settle_transfers(struct run *run, unsigned windows, int peer)
{
    for (struct pending **link = &run->pending; *link;) {
        struct pending *pending = *link;
        if (!has(windows, pending->step->window) || (peer != NONE && peer != pending->step->peer)) {
            link = &pending->next;
            continue;
        }
        check_buffers(run, pending);
        MPI_Wait(&pending->request, MPI_STATUS_IGNORE);
        *link = pending->next;
    }
}

void settle_requests(struct run *run, const struct step *step)
{
    for (struct pending **link = &run->pending; *link;) {
        struct pending *pending = *link;
        if (pending->step->window != step->window || !pending->step->transfer->request) {
            link = &pending->next;
            continue;
        }
        report_step(run->program, pending->step);
        if (step->variant)
            for (int done = 0; !done;)
                MPI_Test(&pending->request, &done, MPI_STATUS_IGNORE);
        else
            MPI_Wait(&pending->request, MPI_STATUS_IGNORE);
        check_buffers(run, pending);
        *link = pending->next;
    }
}
