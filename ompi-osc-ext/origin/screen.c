/* The communication calls where an accelerator is in use. They take the place of those of origin/entry.c, whose fast
 * paths must not see a buffer before it is known to be the host's. */
#include "origin/entry.h"

#include "origin/arguments.h"

static int rput(const void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_win_t *handle,
                ompi_request_t **request)
{
    return ext_notified_call(handle, &CALL(EXT_CALL_PUT, .operand = BUFFER(origin, count, type), .request = request));
}

static int put(const void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_win_t *handle)
{
    return rput(origin, count, type, rank, displacement, target_count, target_type, handle, NULL);
}

static int rget(void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_win_t *handle,
                ompi_request_t **request)
{
    return ext_notified_call(handle, &CALL(EXT_CALL_GET, .result = BUFFER(origin, count, type), .request = request));
}

static int get(void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_win_t *handle)
{
    return rget(origin, count, type, rank, displacement, target_count, target_type, handle, NULL);
}

static int raccumulate(const void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_op_t *op,
                       ompi_win_t *handle, ompi_request_t **request)
{
    return ext_notified_call(
        handle, &CALL(EXT_CALL_ACCUMULATE, .operand = BUFFER(origin, count, type), .op = op, .request = request));
}

static int accumulate(const void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_op_t *op,
                      ompi_win_t *handle)
{
    return raccumulate(origin, count, type, rank, displacement, target_count, target_type, op, handle, NULL);
}

static int rget_accumulate(const void *origin, ext_count count, ompi_datatype_t *type, void *result,
                           ext_count result_count, ompi_datatype_t *result_type, TARGET_PARAMETERS, ompi_op_t *op,
                           ompi_win_t *handle, ompi_request_t **request)
{
    return ext_notified_call(handle,
                             &CALL(EXT_CALL_GET_ACCUMULATE, .operand = BUFFER(origin, count, type),
                                   .result = BUFFER(result, result_count, result_type), .op = op, .request = request));
}

static int get_accumulate(const void *origin, ext_count count, ompi_datatype_t *type, void *result,
                          ext_count result_count, ompi_datatype_t *result_type, TARGET_PARAMETERS, ompi_op_t *op,
                          ompi_win_t *handle)
{
    return rget_accumulate(origin, count, type, result, result_count, result_type, rank, displacement, target_count,
                           target_type, op, handle, NULL);
}

static int fetch_and_op(const void *origin, void *result, ompi_datatype_t *target_type, int rank,
                        ptrdiff_t displacement, ompi_op_t *op, ompi_win_t *handle)
{
    const ext_count target_count = 1;
    return ext_notified_call(handle, &CALL(EXT_CALL_FETCH_AND_OP, .operand = BUFFER(origin, 1, target_type),
                                           .result = BUFFER(result, 1, target_type), .op = op));
}

static int compare_and_swap(const void *origin, const void *expected, void *result, ompi_datatype_t *target_type,
                            int rank, ptrdiff_t displacement, ompi_win_t *handle)
{
    const ext_count target_count = 1;
    return ext_notified_call(handle, &CALL(EXT_CALL_COMPARE_AND_SWAP, .operand = BUFFER(origin, 1, target_type),
                                           .result = BUFFER(result, 1, target_type), .expected = expected));
}

void ext_rma_screen_table(ompi_osc_base_module_t *table)
{
    table->osc_put = put;
    table->osc_rput = rput;
    table->osc_get = get;
    table->osc_rget = rget;
    table->osc_accumulate = accumulate;
    table->osc_raccumulate = raccumulate;
    table->osc_get_accumulate = get_accumulate;
    table->osc_rget_accumulate = rget_accumulate;
    table->osc_fetch_and_op = fetch_and_op;
    table->osc_compare_and_swap = compare_and_swap;
}
