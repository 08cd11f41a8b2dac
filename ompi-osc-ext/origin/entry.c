/* The fast paths. Where a link's epoch is current, its memory is mapped and nothing stands in the way, so an operation
 * on one predefined type is a range check and a copy or an atomic. Everything else, errors too, goes to origin/call.c.
 * The compiler makes a copy of `perform` for each call, with the arguments in registers. */
#include "origin/entry.h"

#include "base/settings.h"
#include "base/wait.h"
#include "data/datatype.h"
#include "origin/paths.h"

/* Whether the call's target memory is of one predefined type and within the link's part. Sets where and how large. */
EXT_INLINE bool locate(const ext_link *link, const ext_buffer *target, ptrdiff_t displacement, char **address,
                       size_t *bytes)
{
    const opal_datatype_t *type = &target->type->super;
    int64_t offset;

    if (EXT_UNLIKELY(!(type->flags & OPAL_DATATYPE_FLAG_PREDEFINED) || target->count > INT_MAX ||
                     __builtin_mul_overflow(displacement, (int64_t)link->descriptor.disp_unit, &offset) || offset < 0))
        return false;
    *bytes = target->count * type->size;
    *address = (char *)((uintptr_t)link->base + (uint64_t)offset);
    return EXT_LIKELY((uint64_t)offset + *bytes <= link->descriptor.size);
}

EXT_INLINE bool matches(const ext_buffer *buffer, const ext_call *call)
{
    return buffer->type == call->target.type && buffer->count == call->target.count && buffer->address;
}

EXT_INLINE bool is_word(const char *target, size_t bytes, const ext_element *element)
{
    return bytes == sizeof(uint64_t) && element->is_integer && (uintptr_t)target % sizeof(uint64_t) == 0;
}

/* Whether an accumulate's arguments are right and of its target's type and count. Sets its action. */
EXT_INLINE bool is_simple_accumulate(const ext_window *window, const ext_call *call, ext_action *action)
{
    const bool swaps = call->name == EXT_CALL_COMPARE_AND_SWAP, fetches = call->name != EXT_CALL_ACCUMULATE;
    if (swaps ? !call->expected : !call->op)
        return false;
    const unsigned op = swaps ? EXT_CSWAP : (unsigned)call->op->o_f_to_c_index;
    *action = (ext_action){fetches ? EXT_FETCH : EXT_ACCUMULATE, (uint8_t)op, ext_element_of_basic(call->target.type)};
    return EXT_LIKELY((swaps || op <= (fetches ? EXT_NO_OP : EXT_REPLACE)) &&
                      (ext_elements[action->element].ops & window->hints.of[EXT_HINT_OPS]) >> op & 1 &&
                      (op == EXT_NO_OP || matches(&call->operand, call)) &&
                      (!fetches || matches(&call->result, call)) &&
                      (call->target.count == 1 || !window->hints.of[EXT_HINT_SINGLE]));
}

/* Its operand, which for compare_and_swap is put together in `pair`. */
EXT_INLINE const void *operand_of(const ext_call *call, size_t bytes, char pair[EXT_LARGEST_ELEMENT])
{
    if (call->name != EXT_CALL_COMPARE_AND_SWAP)
        return call->operand.address;
    ext_copy(pair, call->operand.address, bytes);
    ext_copy(pair + bytes, call->expected, bytes);
    return pair;
}

EXT_INLINE bool accumulate_mapped(const ext_window *window, const ext_link *link, const ext_call *call, char *target,
                                  size_t bytes)
{
    enum { MOST_BYTES = 64 * 1024 }; /* in one hold of the lock */
    char pair[EXT_LARGEST_ELEMENT];
    ext_action action;

    if (!is_simple_accumulate(window, call, &action))
        return false;
    const void *operand = operand_of(call, bytes, pair);
    void *result = action.kind == EXT_FETCH ? (void *)call->result.address : NULL;
    const ext_exclusion exclusion = ext_link_exclusion(link, action);
    if (call->target.count != 1) {
        ext_cursor cursor = {.address = (uintptr_t)target};
        if (!bytes || bytes > MOST_BYTES)
            return false;
        ext_apply(action, &cursor, operand, result, bytes, exclusion);
        return true;
    }
    ext.statistics.locked_atomics += !exclusion.lock_free;
    ext_apply_element(action, target, operand, result, exclusion);
    return true;
}

EXT_INLINE bool perform_mapped(const ext_window *window, const ext_call *call)
{
    ext_link *link = ext_link_find(window, call->rank);
    char *target;
    size_t bytes;

    if (EXT_UNLIKELY(!link || !link->base || !(window->hints.of[EXT_HINT_CALLS] >> call->name & 1) ||
                     (call->request && !ext_window_passive(window)) ||
                     !ext_counter_exists(&link->descriptor, call->counter) ||
                     !locate(link, &call->target, call->displacement, &target, &bytes) ||
                     (link->epoch != window->epoch && !ext_link_reopen(link))))
        return false;
    if (call->name == EXT_CALL_PUT && EXT_LIKELY(matches(&call->operand, call)))
        ext_copy(target, call->operand.address, bytes);
    else if (call->name == EXT_CALL_GET && EXT_LIKELY(matches(&call->result, call)))
        ext_copy((void *)call->result.address, target, bytes);
    else if (call->name < EXT_CALL_ACCUMULATE || !accumulate_mapped(window, link, call, target, bytes))
        return false;
    ext_notify(link->counters, call->counter);
    ext_count_op(EXT_LOAD_STORE, bytes);
    if (call->request)
        *call->request = &ompi_request_empty;
    return true;
}

/* The fast path of a derived datatype at a mapped target, with a predefined one here. */
EXT_INLINE bool perform_scattered(const ext_window *window, const ext_call *call)
{
    const ext_buffer *buffer = call->name == EXT_CALL_PUT ? &call->operand : &call->result;
    const ext_link *link = ext_link_peek(window, call->rank);
    uint64_t offset;

    if (call->name > EXT_CALL_GET || call->request || call->counter != EXT_NO_COUNTER || !link ||
        link->epoch != window->epoch || !(window->hints.of[EXT_HINT_CALLS] >> call->name & 1) || !buffer->address ||
        !(buffer->type->super.flags & OPAL_DATATYPE_FLAG_PREDEFINED) || buffer->count > INT_MAX ||
        call->target.count != 1)
        return false;
    const size_t bytes = buffer->count * buffer->type->super.size;
    if (!bytes || bytes != call->target.type->super.size)
        return false;
    ext_layout *layout = ext_layout_of(call->target.type);
    if (ext_check_range(&link->descriptor, call->displacement, layout, bytes, &offset))
        return false;
    const ext_span target = {(uintptr_t)link->base + offset, layout};
    if (call->name == EXT_CALL_PUT)
        ext_unpack(target, 0, buffer->address, bytes);
    else
        ext_pack(target, 0, (void *)buffer->address, bytes);
    ext_count_op(EXT_LOAD_STORE, bytes);
    return true;
}

/* The fast paths of a small operation on memory that is not mapped: an errand on this host, else a record. */
EXT_INLINE bool perform_unmapped(const ext_window *window, const ext_call *call)
{
    enum { MOST_BYTES = 4096 };
    ext_link *link = ext_link_peek(window, call->rank);
    ext_action action = {.kind = (uint8_t)call->name};
    char pair[EXT_LARGEST_ELEMENT], *offset;
    size_t bytes;

    if (!link || link->base || link->work->queue || call->request || call->counter != EXT_NO_COUNTER ||
        !(window->hints.of[EXT_HINT_CALLS] >> call->name & 1))
        return false;
    const bool errand = link->epoch == window->epoch + EXT_FAST_ERRANDS;
    if (errand ? window->regions && !ext_link_region_stands(link)
               : link->epoch != window->epoch + EXT_FAST_MESSAGES ||
                     (call->name != EXT_CALL_PUT && call->name != EXT_CALL_ACCUMULATE))
        return false;
    /* In a dynamic window the part is the region that was found last, and the displacement an address. */
    const uint64_t start = window->regions ? link->descriptor.address : 0;
    if (!locate(link, &call->target, (ptrdiff_t)((uint64_t)call->displacement - start), &offset, &bytes) || !bytes ||
        bytes > MOST_BYTES ||
        !(call->name >= EXT_CALL_ACCUMULATE
              ? is_simple_accumulate(window, call, &action)
              : matches(call->name == EXT_CALL_PUT ? &call->operand : &call->result, call)))
        return false;
    if (!errand)
        return ext_link_send_small(link, action, call->displacement, call->operand.address, bytes);
    ext_link_add_errand(link, action, link->descriptor.address + (uintptr_t)offset, operand_of(call, bytes, pair),
                        (void *)call->result.address, bytes);
    return true;
}

EXT_INLINE int perform(ompi_win_t *handle, const ext_call call)
{
    ext_window *window = ext_window_of(handle);
    int error = MPI_SUCCESS;

    ext_enter();
    const uint8_t access = window->access;
    if (EXT_UNLIKELY(!perform_mapped(window, &call)) && !perform_unmapped(window, &call) &&
        !perform_scattered(window, &call)) {
        const ext_call stored = call;   /* only this copy needs an address */
        if (window->access != access) { /* a fence epoch was opened for a call that may yet be refused */
            window->access = access;
            ext_window_next_epoch(window);
        }
        error = ext_call_start(window, &stored);
    }
    if (call.request) {
        atomic_thread_fence(memory_order_acquire);
        ext_tick(); /* waiting for a request that is complete drives no progress, and programs poll that way */
    }
    ext_leave();
    return error;
}

EXT_OUT_OF_LINE static int notified_call(ompi_win_t *handle, const ext_call *call)
{
    return perform(handle, *call);
}

/* A put has a copy of its own, for the latency of handing over a word. */
int ext_notified_call(ompi_win_t *handle, const ext_call *restrict call)
{
    if (EXT_LIKELY(!ext.guard.needed && call->name == EXT_CALL_PUT && !call->request && matches(&call->operand, call) &&
                   perform_mapped(ext_window_of(handle), call)))
        return MPI_SUCCESS;
    return notified_call(handle, call);
}

/* The parameters that most calls share, and what becomes of them. */
#define TARGET_PARAMETERS int rank, ptrdiff_t displacement, ext_count target_count, ompi_datatype_t *target_type
#define BUFFER(address, count, type)                                                                                   \
    {                                                                                                                  \
        (address), (size_t)(count), (type)                                                                             \
    }
#define CALL(call_name, ...)                                                                                           \
    ((ext_call){.name = (call_name),                                                                                   \
                .rank = rank,                                                                                          \
                .counter = EXT_NO_COUNTER,                                                                             \
                .displacement = displacement,                                                                          \
                .target = BUFFER(NULL, target_count, target_type),                                                     \
                __VA_ARGS__})

EXT_OUT_OF_LINE static int put(const void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS,
                               ompi_win_t *handle)
{
    return perform(handle, CALL(EXT_CALL_PUT, .operand = BUFFER(origin, count, type)));
}

static int rput(const void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_win_t *handle,
                ompi_request_t **request)
{
    return perform(handle, CALL(EXT_CALL_PUT, .operand = BUFFER(origin, count, type), .request = request));
}

EXT_OUT_OF_LINE static int get(void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS,
                               ompi_win_t *handle)
{
    return perform(handle, CALL(EXT_CALL_GET, .result = BUFFER(origin, count, type)));
}

static int rget(void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_win_t *handle,
                ompi_request_t **request)
{
    return perform(handle, CALL(EXT_CALL_GET, .result = BUFFER(origin, count, type), .request = request));
}

static int raccumulate(const void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_op_t *op,
                       ompi_win_t *handle, ompi_request_t **request)
{
    return perform(handle,
                   CALL(EXT_CALL_ACCUMULATE, .operand = BUFFER(origin, count, type), .op = op, .request = request));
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
    return perform(handle, CALL(EXT_CALL_GET_ACCUMULATE, .operand = BUFFER(origin, count, type),
                                .result = BUFFER(result, result_count, result_type), .op = op, .request = request));
}

static int get_accumulate(const void *origin, ext_count count, ompi_datatype_t *type, void *result,
                          ext_count result_count, ompi_datatype_t *result_type, TARGET_PARAMETERS, ompi_op_t *op,
                          ompi_win_t *handle)
{
    return rget_accumulate(origin, count, type, result, result_count, result_type, rank, displacement, target_count,
                           target_type, op, handle, NULL);
}

EXT_OUT_OF_LINE static int fetch_and_op(const void *origin, void *result, ompi_datatype_t *target_type, int rank,
                                        ptrdiff_t displacement, ompi_op_t *op, ompi_win_t *handle)
{
    const ext_count target_count = 1;
    return perform(handle, CALL(EXT_CALL_FETCH_AND_OP, .operand = BUFFER(origin, 1, target_type),
                                .result = BUFFER(result, 1, target_type), .op = op));
}

static int compare_and_swap(const void *origin, const void *expected, void *result, ompi_datatype_t *target_type,
                            int rank, ptrdiff_t displacement, ompi_win_t *handle)
{
    const ext_count target_count = 1;
    return perform(handle, CALL(EXT_CALL_COMPARE_AND_SWAP, .operand = BUFFER(origin, 1, target_type),
                                .result = BUFFER(result, 1, target_type), .expected = expected));
}

/* ---- In front of those, without threads: functions that save no register and call nothing ---- */

EXT_INLINE const ext_link *quick_link(const ompi_win_t *handle, int rank, bool allowed)
{
    const ext_window *window = ext_window_of(handle);
    const ext_link *link = EXT_LIKELY(allowed) ? ext_link_peek(window, rank) : NULL;
    return EXT_LIKELY(link && link->epoch == window->epoch) ? link : NULL;
}

EXT_OUT_OF_LINE static int copy_any(void *to, const void *from, size_t bytes)
{
    ext_copy(to, from, bytes);
    return MPI_SUCCESS;
}

EXT_INLINE int copy_counted(void *to, const void *from, size_t bytes)
{
    ext_count_op(EXT_LOAD_STORE, bytes);
    if (EXT_UNLIKELY(bytes != sizeof(uint64_t)))
        return copy_any(to, from, bytes);
    memmove(to, from, sizeof(uint64_t));
    return MPI_SUCCESS;
}

/* The first put or get after a fence, to a target that the epoch before it reached by load and store. No link's
 * fast path is open between a fence and its first operation, so one that is a single step behind was closed by the
 * fence and by nothing else. */
EXT_INLINE bool locate_after_fence(const ompi_win_t *handle, int rank, const ext_buffer *buffer, ptrdiff_t displacement,
                                   char **address, size_t *bytes)
{
    ext_window *window = ext_window_of(handle);
    ext_link *link = window->quick_copies ? ext_link_peek(window, rank) : NULL;

    if (!link || !link->epoch || link->epoch + EXT_EPOCH_STEP != window->epoch || window->access != EXT_AFTER_FENCE ||
        window->gated || !locate(link, buffer, displacement, address, bytes))
        return false;
    link->epoch = window->epoch;
    window->access = EXT_IN_FENCE;
    return true;
}

EXT_OUT_OF_LINE static int first_put(const void *origin, ext_count count, ompi_datatype_t *type, int rank,
                                     ptrdiff_t displacement, ompi_win_t *handle)
{
    char *target;
    size_t bytes;
    if (!locate_after_fence(handle, rank, &(ext_buffer)BUFFER(NULL, count, type), displacement, &target, &bytes))
        return put(origin, count, type, rank, displacement, count, type, handle);
    return copy_counted(target, origin, bytes);
}

EXT_OUT_OF_LINE static int first_get(void *origin, ext_count count, ompi_datatype_t *type, int rank,
                                     ptrdiff_t displacement, ompi_win_t *handle)
{
    char *target;
    size_t bytes;
    if (!locate_after_fence(handle, rank, &(ext_buffer)BUFFER(NULL, count, type), displacement, &target, &bytes))
        return get(origin, count, type, rank, displacement, count, type, handle);
    return copy_counted(origin, target, bytes);
}

static int quick_put(const void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_win_t *handle)
{
    if (EXT_UNLIKELY(type != target_type || count != target_count || !origin))
        return put(origin, count, type, rank, displacement, target_count, target_type, handle);
    const ext_link *link = quick_link(handle, rank, ext_window_of(handle)->quick_copies);
    char *target;
    size_t bytes;
    if (EXT_UNLIKELY(!link || !locate(link, &(ext_buffer)BUFFER(NULL, count, type), displacement, &target, &bytes)))
        return first_put(origin, count, type, rank, displacement, handle);
    return copy_counted(target, origin, bytes);
}

static int quick_get(void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS, ompi_win_t *handle)
{
    if (EXT_UNLIKELY(type != target_type || count != target_count || !origin))
        return get(origin, count, type, rank, displacement, target_count, target_type, handle);
    const ext_link *link = quick_link(handle, rank, ext_window_of(handle)->quick_copies);
    char *target;
    size_t bytes;
    if (EXT_UNLIKELY(!link || !locate(link, &(ext_buffer)BUFFER(NULL, count, type), displacement, &target, &bytes)))
        return first_get(origin, count, type, rank, displacement, handle);
    return copy_counted(origin, target, bytes);
}

static int quick_fetch_and_op(const void *origin, void *result, ompi_datatype_t *type, int rank, ptrdiff_t displacement,
                              ompi_op_t *op, ompi_win_t *handle)
{
    const ext_link *link = quick_link(handle, rank, ext_window_of(handle)->quick_sums);
    char *target;
    size_t bytes;

    if (EXT_UNLIKELY(op != MPI_SUM || !origin || !result || !link ||
                     !locate(link, &(ext_buffer)BUFFER(NULL, 1, type), displacement, &target, &bytes) ||
                     !is_word(target, bytes, &ext_elements[ext_element_of_basic(type)])))
        return fetch_and_op(origin, result, type, rank, displacement, op, handle);
    uint64_t value, old;
    memcpy(&value, origin, sizeof value);
    if (link->descriptor.domain == EXT_DOMAIN_CPU) {
        old = atomic_fetch_add_explicit((_Atomic(uint64_t) *)target, value, memory_order_acq_rel);
    } else if (EXT_LIKELY(ext_spin_try(link->accumulate_lock))) {
        old = *(uint64_t *)target;
        *(uint64_t *)target = old + value;
        ext_spin_unlock(link->accumulate_lock);
        ext.statistics.locked_atomics++;
    } else {
        return fetch_and_op(origin, result, type, rank, displacement, op, handle);
    }
    memcpy(result, &old, sizeof old);
    ext_count_op(EXT_LOAD_STORE, sizeof old);
    return MPI_SUCCESS;
}

void ext_rma_fill_table(ompi_osc_base_module_t *table)
{
    table->osc_put = quick_put;
    table->osc_rput = rput;
    table->osc_get = quick_get;
    table->osc_rget = rget;
    table->osc_accumulate = accumulate;
    table->osc_raccumulate = raccumulate;
    table->osc_get_accumulate = get_accumulate;
    table->osc_rget_accumulate = rget_accumulate;
    table->osc_fetch_and_op = quick_fetch_and_op;
    table->osc_compare_and_swap = compare_and_swap;
}
