/* The checks of a communication call's arguments that Open MPI's bindings leave out. They read only the call and the
 * window's hints, and are inline, so that in a fast path the compiler keeps only those that its call can fail. */
#ifndef EXT_ORIGIN_CHECK_H
#define EXT_ORIGIN_CHECK_H

#include "origin/call.h"

enum ext_mistake {
    EXT_NO_MISTAKE,
    EXT_CALL_NOT_LISTED, /* in osc_ext_ops */
    EXT_OP_NOT_PREDEFINED,
    EXT_OP_NOT_LISTED,  /* in which_accumulate_ops */
    EXT_OP_NOT_DEFINED, /* on the element */
    EXT_TYPE_NOT_PREDEFINED,
    EXT_TYPE_MIXED,
    EXT_TYPES_DIFFER,
    EXT_NOT_SINGLE,
    EXT_SIZE_OVERFLOWS,
    EXT_TARGET_TOO_SMALL,
    EXT_RESULT_TOO_SMALL,
    EXT_BUFFER_NULL
};

/* What a call that passes them is to do. */
typedef struct {
    ext_action action;
    uint64_t bytes; /* at the target */
} ext_intent;

/* Puts a mistake into words, and returns its error class. */
int ext_explain_mistake(enum ext_mistake mistake, const ext_call *call, const ext_intent *intent) __attribute__((cold));

/* A predefined type that is one of C's or Fortran's own, and no pair. */
EXT_INLINE bool ext_is_basic(const ompi_datatype_t *type)
{
    return type->super.flags & OPAL_DATATYPE_FLAG_PREDEFINED;
}

/* The element of a type that is not basic. */
enum ext_mistake ext_choose_element(ompi_datatype_t *type, enum ext_call_name name, ext_action *action);

EXT_INLINE enum ext_mistake ext_choose_action(const uint32_t hints[], const ext_call *call, bool basic,
                                              ext_action *action)
{
    *action = (ext_action){.kind = (uint8_t)ext_min(call->name, EXT_FETCH)};
    if (!(hints[EXT_HINT_CALLS] >> call->name & 1))
        return EXT_CALL_NOT_LISTED;
    if (!ext_is_atomic(*action))
        return EXT_NO_MISTAKE;

    const int last = call->name == EXT_CALL_ACCUMULATE ? EXT_REPLACE : EXT_NO_OP;
    if (call->name == EXT_CALL_COMPARE_AND_SWAP)
        action->op = EXT_CSWAP;
    else if (call->op && call->op->o_f_to_c_index >= EXT_MAX && call->op->o_f_to_c_index <= last)
        action->op = (uint8_t)call->op->o_f_to_c_index;
    else
        return EXT_OP_NOT_PREDEFINED;
    if (call->target.type->super.size) {
        ext_action chosen = *action; /* only this copy needs an address */
        const enum ext_mistake mistake = basic ? 0 : ext_choose_element(call->target.type, call->name, &chosen);
        action->element = basic ? ext_element_of_basic(call->target.type) : chosen.element;
        if (mistake || !ext_op_defined(action->op, action->element))
            return mistake ? mistake : EXT_OP_NOT_DEFINED;
    }
    if (!(hints[EXT_HINT_OPS] >> action->op & 1))
        return EXT_OP_NOT_LISTED;
    if ((call->target.count > 1 || !(basic || ompi_datatype_is_predefined(call->target.type))) &&
        hints[EXT_HINT_SINGLE])
        return EXT_NOT_SINGLE;
    return EXT_NO_MISTAKE;
}

EXT_INLINE bool ext_size_of(const ext_buffer *buffer, int64_t *bytes)
{
    return !__builtin_mul_overflow(buffer->count, buffer->type->super.size, bytes);
}

/* As with a send and a receive, the receiving side may have more room than the data needs. */
EXT_INLINE enum ext_mistake ext_measure(const ext_call *call, ext_intent *intent)
{
    const ext_action action = intent->action;
    const bool has_operand = ext_operand_size(action, 1), has_result = ext_has_result(action);
    int64_t operand = 0, result = 0, target;

    if (!ext_size_of(&call->target, &target) || (has_operand && !ext_size_of(&call->operand, &operand)) ||
        (has_result && !ext_size_of(&call->result, &result)))
        return EXT_SIZE_OVERFLOWS;
    intent->bytes = (uint64_t)(has_operand ? operand : target);
    if (operand > target)
        return EXT_TARGET_TOO_SMALL;
    if (has_result && (uint64_t)result < intent->bytes)
        return EXT_RESULT_TOO_SMALL;
    if (ext_is_atomic(action) && intent->bytes && intent->bytes != (uint64_t)target &&
        intent->bytes % ext_elements[action.element].size)
        return EXT_TYPES_DIFFER;
    return EXT_NO_MISTAKE;
}

/* A NULL buffer is MPI_BOTTOM only with a datatype of absolute addresses. */
EXT_INLINE bool ext_is_null(const ext_buffer *buffer, bool basic)
{
    return !buffer->address && (basic || buffer->type->super.true_lb == 0);
}

/* A pair such as MPI_2INT, which has a handle of its own and no padding, is as good as a basic type. */
EXT_INLINE bool ext_is_dense_pair(const ompi_datatype_t *type)
{
    return ompi_datatype_is_predefined(type) && !type->args &&
           type->super.ub - type->super.lb == (ptrdiff_t)type->super.size;
}

/* Whether all of the call's buffers have the same count of the same basic type, as in most calls. */
EXT_INLINE bool ext_is_simple(const ext_call *call)
{
    const bool has_operand =
        call->name != EXT_CALL_GET && (call->name < EXT_CALL_GET_ACCUMULATE || call->op != MPI_NO_OP);
    const bool has_result = call->name != EXT_CALL_PUT && call->name != EXT_CALL_ACCUMULATE;
    const ext_buffer *target = &call->target;

    return (!has_operand || (call->operand.type == target->type && call->operand.count == target->count)) &&
           (!has_result || (call->result.type == target->type && call->result.count == target->count)) &&
           (ext_is_basic(target->type) || (call->name == EXT_CALL_ACCUMULATE && ext_is_dense_pair(target->type))) &&
           target->count <= INT_MAX;
}

/* `simple` is a constant, and true only if ext_is_simple is. Such a call needs no measuring. */
EXT_INLINE enum ext_mistake ext_check_call(const ext_window *window, const ext_call *call, bool simple,
                                           ext_intent *intent)
{
    enum ext_mistake mistake =
        ext_choose_action(window->hints.of, call, simple || ext_is_basic(call->target.type), &intent->action);

    intent->bytes = call->target.count * call->target.type->super.size;
    if (!mistake && !simple)
        mistake = ext_measure(call, intent);
    if (mistake || !intent->bytes)
        return mistake;
    if ((ext_operand_size(intent->action, 1) && ext_is_null(&call->operand, simple)) ||
        (ext_has_result(intent->action) && ext_is_null(&call->result, simple)) ||
        (call->name == EXT_CALL_COMPARE_AND_SWAP && !call->expected))
        return EXT_BUFFER_NULL;
    return EXT_NO_MISTAKE;
}

#endif
