/* The checks that only derived datatypes need, and the mistakes in words. */
#include "origin/check.h"

const char *ext_call_text(enum ext_call_name name)
{
    static const char *const texts[] = {[EXT_CALL_PUT] = "put",
                                        [EXT_CALL_GET] = "get",
                                        [EXT_CALL_ACCUMULATE] = "accumulate",
                                        [EXT_CALL_GET_ACCUMULATE] = "get_accumulate",
                                        [EXT_CALL_FETCH_AND_OP] = "fetch_and_op",
                                        [EXT_CALL_COMPARE_AND_SWAP] = "compare_and_swap"};
    return texts[name];
}

/* The one predefined type that a type is made of, or NULL. */
static ompi_datatype_t *predefined_in(ompi_datatype_t *type)
{
    return ompi_datatype_is_predefined(type) ? type : ompi_datatype_get_single_predefined_type_from_args(type);
}

enum ext_mistake ext_choose_element(ompi_datatype_t *type, enum ext_call_name name, ext_action *action)
{
    if (name >= EXT_CALL_FETCH_AND_OP && !ompi_datatype_is_predefined(type))
        return EXT_TYPE_NOT_PREDEFINED;
    type = predefined_in(type);
    if (!type && (action->op == EXT_NO_OP || action->op == EXT_REPLACE))
        type = MPI_BYTE;
    if (!type || !ext_elements[ext_element_of(type)].ops)
        return EXT_TYPE_MIXED;
    action->element = ext_element_of(type);
    return EXT_NO_MISTAKE;
}

static int explain_undefined_op(const ext_call *call)
{
    const char *type = predefined_in(call->target.type)->name;
    if (call->name == EXT_CALL_COMPARE_AND_SWAP)
        return EXT_ERROR(MPI_ERR_TYPE, "compare_and_swap needs an integer, logical or byte type, not %s", type);
    return EXT_ERROR(MPI_ERR_OP, "%s: %s is not defined on %s", ext_call_text(call->name), call->op->o_name, type);
}

int ext_explain_mistake(enum ext_mistake mistake, const ext_call *call, const ext_intent *intent)
{
    const char *name = ext_call_text(call->name);

    switch (mistake) {
    case EXT_CALL_NOT_LISTED:
        return EXT_ERROR(MPI_ERR_UNSUPPORTED_OPERATION, "%s is not in the window's osc_ext_ops", name);
    case EXT_OP_NOT_PREDEFINED:
        return EXT_ERROR(MPI_ERR_OP, "%s needs a predefined op", name);
    case EXT_OP_NOT_LISTED:
        return EXT_ERROR(MPI_ERR_OP, "%s: the op is not in the window's which_accumulate_ops", name);
    case EXT_OP_NOT_DEFINED:
        return explain_undefined_op(call);
    case EXT_TYPE_NOT_PREDEFINED:
        return EXT_ERROR(MPI_ERR_TYPE, "%s needs a predefined datatype", name);
    case EXT_TYPE_MIXED:
        return EXT_ERROR(MPI_ERR_TYPE, "%s: the datatype is not made of one predefined type", name);
    case EXT_TYPES_DIFFER:
        return EXT_ERROR(MPI_ERR_TYPE, "%s: the origin's datatype does not match the target's", name);
    case EXT_NOT_SINGLE:
        return EXT_ERROR(MPI_ERR_UNSUPPORTED_OPERATION,
                         "%s: acc_single_intrinsic allows one element of a predefined type", name);
    case EXT_SIZE_OVERFLOWS:
        return EXT_ERROR(MPI_ERR_COUNT, "%s: the size of the data overflows", name);
    case EXT_TARGET_TOO_SMALL:
    case EXT_RESULT_TOO_SMALL:
        return EXT_ERROR(MPI_ERR_TRUNCATE, "%s: %llu bytes do not fit the %s's count and datatype", name,
                         (unsigned long long)intent->bytes, mistake == EXT_TARGET_TOO_SMALL ? "target" : "origin");
    default:
        return EXT_ERROR(MPI_ERR_BUFFER, "%s: a buffer is NULL", name);
    }
}
