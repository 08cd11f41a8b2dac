/* A communication call as the application made it, and the general way to carry it out. */
#ifndef EXT_ORIGIN_CALL_H
#define EXT_ORIGIN_CALL_H

#include "window/window.h"

typedef struct {
    const void *address;
    size_t count;
    ompi_datatype_t *type;
} ext_buffer;

typedef struct ext_call {
    enum ext_call_name name;
    int rank;
    int32_t counter; /* or EXT_NO_COUNTER */
    ptrdiff_t displacement;
    ext_buffer operand, result, target; /* as far as the call has them; the target has no address */
    const void *expected;               /* of compare_and_swap */
    ompi_op_t *op;
    ompi_request_t **request; /* of the R forms */
} ext_call;

/* MPIX_Rfetch_and_op and MPIX_Rcompare_and_swap promise that, so they pay no debts and bound no backlog. */
EXT_INLINE bool ext_call_never_waits(const ext_call *call)
{
    return call->request && call->name >= EXT_CALL_FETCH_AND_OP;
}

/* As osc_ext_ops spells it. */
const char *ext_call_text(enum ext_call_name name);

/* Whether any of its buffers may be on a device, where an accelerator is in use. */
bool ext_call_on_device(const ext_call *call);

/* Checks and starts a call, with the guard held. Returns an MPI error class. */
int ext_call_start(ext_window *window, const ext_call *call);

/* Starts a notification without data, which no info key forbids. */
int ext_call_notify(ext_window *window, int rank, int32_t counter);

#endif
