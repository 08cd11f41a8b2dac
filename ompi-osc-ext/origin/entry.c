/* The communication calls, and their fast paths. Where a link has one open, nothing stands in the way, and a simple
 * call is its checks and then a copy, an atomic, an errand or a record. Everything else, errors too, goes to
 * origin/call.c. The path to mapped memory does not take the guard. The compiler makes a copy of `perform` for each
 * call, with the arguments in registers. */
#include "origin/entry.h"

#include "base/wait.h"
#include "origin/arguments.h"
#include "origin/check.h"
#include "origin/debt.h"
#include "origin/notice.h"
#include "origin/paths.h"
#include "origin/route.h"
#include "origin/strided.h"

typedef struct {
    ext_intent intent;
    uint64_t offset; /* in the link's part */
} aim;

/* Whether a simple call is right, and has data that lies within the link's part. `start` is the displacement at which
 * that begins. */
EXT_INLINE bool take_aim(const ext_window *window, const ext_link *link, const ext_call *call, uint64_t start, aim *at)
{
    return EXT_LIKELY(!ext_check_call(window, call, true, &at->intent) && at->intent.bytes &&
                      (!call->request || ext_window_passive(window)) &&
                      ext_counter_exists(&link->descriptor, call->counter) &&
                      !ext_check_range(&link->descriptor, (int64_t)((uint64_t)call->displacement - start), NULL,
                                       at->intent.bytes, &at->offset));
}

/* The operand, which for compare_and_swap is put together in `pair`. */
EXT_INLINE const void *operand_of(const ext_call *call, size_t bytes, char pair[EXT_LARGEST_ELEMENT])
{
    if (call->name != EXT_CALL_COMPARE_AND_SWAP)
        return call->operand.address;
    ext_copy(pair, call->operand.address, bytes);
    ext_copy(pair + bytes, call->expected, bytes);
    return pair;
}

/* The commonest accumulates, without a call. False if it is another, or if another is at the word. */
EXT_INLINE bool update_word(const ext_link *link, const ext_call *call, const aim *at)
{
    const unsigned op = at->intent.action.op;
    const ext_element *element = &ext_elements[at->intent.action.element];
    uint64_t *word = (uint64_t *)(link->base + at->offset);
    union {
        uint64_t bits;
        double real;
    } value = {0}, old;

    if (call->target.count != 1 || at->intent.bytes != sizeof value || (uintptr_t)word % sizeof value ||
        (op < EXT_REPLACE && (op != EXT_SUM || !(element->is_integer || element->is_double))))
        return false;
    if (op != EXT_NO_OP)
        memcpy(&value, call->operand.address, sizeof value);
    if (link->descriptor.domain == EXT_DOMAIN_CPU) {
        if (op != EXT_SUM || !element->is_integer)
            return false;
        old.bits = atomic_fetch_add_explicit((_Atomic(uint64_t) *)word, value.bits, memory_order_acq_rel);
    } else {
        const uint64_t there = link->descriptor.address + at->offset; /* as aligned as here, since pages are mapped */
        if (op == EXT_NO_OP && link->window->hints.of[EXT_HINT_SAME_OP])
            return false;
        __builtin_prefetch(word); /* it can overtake the claim's atomic instruction */
        ext_claim *claim = ext_try_line(link->accumulate_locks, there, there + sizeof value);
        if (EXT_UNLIKELY(!claim))
            return false;
        old.bits = *word;
        if (op == EXT_SUM && element->is_integer)
            value.bits += old.bits;
        else if (op == EXT_SUM)
            value.real = old.real + value.real;
        if (op != EXT_NO_OP &&
            (call->name != EXT_CALL_COMPARE_AND_SWAP || !memcmp(&old.bits, call->expected, sizeof old)))
            *word = value.bits;
        ext_admit(claim);
    }
    if (call->name != EXT_CALL_ACCUMULATE)
        memcpy((void *)call->result.address, &old, sizeof old);
    return true;
}

/* Any other that needs only one claim, if that is to be had at once. */
EXT_INLINE bool accumulate_at_once(const ext_link *link, const ext_call *call, const aim *at, const void *operand)
{
    const ext_action action = at->intent.action;
    const uint64_t there = link->descriptor.address + at->offset;

    if (link->descriptor.domain != EXT_DOMAIN_LOCK || at->intent.bytes > EXT_MOST_LOCKED ||
        (action.op == EXT_NO_OP ? link->window->hints.of[EXT_HINT_SAME_OP]
                                : ext_has_result(action) && operand == call->result.address))
        return false;
    ext_claim *claim = ext_try_claim(link->accumulate_locks, there, there + at->intent.bytes);
    if (EXT_UNLIKELY(!claim))
        return false;
    ext_accumulate_block(action, link->base + at->offset, operand, (void *)call->result.address, at->intent.bytes);
    ext_admit(claim);
    return true;
}

EXT_INLINE void accumulate_mapped(const ext_link *link, const ext_call *call, const aim *at)
{
    char pair[EXT_LARGEST_ELEMENT];
    const void *operand = operand_of(call, at->intent.bytes, pair);

    if (!update_word(link, call, at) && !accumulate_at_once(link, call, at, operand))
        ext_accumulate_mapped(link, at->intent.action, link->base + at->offset, operand, (void *)call->result.address,
                              at->intent.bytes);
}

EXT_INLINE void perform_mapped(const ext_link *link, const ext_call *call, const aim *at, bool arrives)
{
    const size_t bytes = at->intent.bytes;
    char *target = link->base + at->offset;

    if (call->name == EXT_CALL_PUT)
        ext_copy(target, call->operand.address, bytes);
    else if (call->name == EXT_CALL_GET)
        ext_copy((void *)call->result.address, target, bytes);
    else
        accumulate_mapped(link, call, at);
    if (arrives)
        ext_lane_write(link->lane, (ext_notice){call->displacement, bytes, call->counter});
    else
        ext_notify(link->counters, call->counter);
    ext_count_op(EXT_LOAD_STORE, bytes);
    if (call->request)
        *call->request = &ompi_request_empty;
}

EXT_INLINE bool arrives_at(const ext_link *link, const ext_call *call)
{
    return call->counter != EXT_NO_COUNTER && link->descriptor.has_arrivals;
}

/* A lane has one writer at a time, so this keeps the guard, and leaves long copies to the general path. */
EXT_INLINE bool perform_arriving(ext_link *link, const ext_call *call, const aim *at)
{
    if (at->intent.bytes >= EXT_BULK || !ext_link_admit_at_once(link))
        return false;
    perform_mapped(link, call, at, true);
    return true;
}

/* A small operation on memory that is not mapped: an errand on this host, else a record. */
EXT_INLINE bool perform_unmapped(const ext_window *window, ext_link *link, const ext_call *call)
{
    enum { MOST_BYTES = 4096 };
    const bool errand = ext_link_is_open(link, window, EXT_FAST_ERRANDS);
    char pair[EXT_LARGEST_ELEMENT];
    aim at;

    if ((call->request && call->name != EXT_CALL_PUT && call->name != EXT_CALL_ACCUMULATE) ||
        call->counter != EXT_NO_COUNTER || ext_link_has(link, EXT_OUT_QUEUED) ||
        (errand ? window->regions && !ext_link_region_stands(link)
                : !ext_link_is_open(link, window, EXT_FAST_MESSAGES) ||
                      (call->name != EXT_CALL_PUT && call->name != EXT_CALL_ACCUMULATE)))
        return false;
    /* In a dynamic window the part is the region that was found last, and the displacement an address. */
    if (!take_aim(window, link, call, window->regions ? link->descriptor.address : 0, &at) ||
        (errand && call->name <= EXT_CALL_GET ? at.intent.bytes >= EXT_LEAST_UNBATCHED ||
                                                    ext_choice_is_cma(&link->peer->segment->choice, at.intent.bytes)
                                              : at.intent.bytes > MOST_BYTES))
        return false;
    if (errand)
        ext_link_add_errand(link, at.intent.action, link->descriptor.address + at.offset,
                            operand_of(call, at.intent.bytes, pair), (void *)call->result.address, at.intent.bytes);
    else if (!ext_link_send_small(link, at.intent.action, call->displacement, call->operand.address, at.intent.bytes))
        return false;
    if (call->request)
        *call->request = &ompi_request_empty;
    return true;
}

EXT_INLINE void leave_call(const ext_call *call)
{
    if (!ext_call_never_waits(call))
        ext_before_return();
    else if (ext.on_leaving)
        ext.on_leaving();
    ext_leave();
}

/* Waiting for a request that is complete drives no progress, and programs poll that way. But a round of progress also
 * sends what has collected for other hosts, so operations that add to that count less. */
EXT_INLINE bool counts_as_polling(const ext_link *link, const ext_call *call)
{
    enum { REQUESTS_PER_TICK = 16 };
    return !link || link->peer->same_host || (call->name != EXT_CALL_PUT && call->name != EXT_CALL_ACCUMULATE) ||
           ++ext_me()->requests % REQUESTS_PER_TICK == 0;
}

EXT_INLINE bool is_open_or_joins(const ext_window *window, ext_link *link)
{
    return EXT_LIKELY(ext_link_is_open(link, window, EXT_FAST_MAPPED)) ||
           (ext_link_is_open(link, window, EXT_FAST_RELOCK) && !opal_using_threads() && ext_lock_join_at_once(link));
}

/* Field by field. A copy of the whole would keep the original in memory, where the compiler forgets its constants. */
#define COPY_OF(buffer) BUFFER((buffer).address, (buffer).count, (buffer).type)

EXT_INLINE int start_call(ext_window *window, const ext_call *call)
{
    return ext_call_start(window, &(ext_call){call->name, call->rank, call->counter, call->displacement,
                                              COPY_OF(call->operand), COPY_OF(call->result), COPY_OF(call->target),
                                              call->expected, call->op, call->request});
}

EXT_INLINE int perform(ompi_win_t *handle, ext_call call)
{
    ext_window *window = ext_window_of(handle);
    ext_link *link = ext_link_find(window, call.rank);
    const bool simple = link && ext_is_simple(&call), open = link && is_open_or_joins(window, link);
    int error = MPI_SUCCESS;
    aim at = {0};

    bool mapped = open && simple && take_aim(window, link, &call, 0, &at);
    bool done = open && !simple && call.name < EXT_CALL_FETCH_AND_OP && ext_perform_strided(window, link, &call);
    if (!done && (!mapped || arrives_at(link, &call))) {
        ext_enter();
        mapped = mapped || (simple && link->base && take_aim(window, link, &call, 0, &at) && ext_link_reopen(link));
        done = simple && !link->base && perform_unmapped(window, link, &call);
        if (mapped && arrives_at(link, &call)) {
            done = perform_arriving(link, &call, &at);
            mapped = false;
        }
        if (!mapped && !done)
            error = start_call(window, &call);
        leave_call(&call);
    }
    if (mapped)
        perform_mapped(link, &call, &at, false);
    if (call.request) {
        atomic_thread_fence(memory_order_acquire);
        if ((mapped || counts_as_polling(link, &call)) && !ext_tick_if_not_due()) {
            ext_enter();
            ext_tick();
            leave_call(&call);
        }
    }
    return error;
}

EXT_OUT_OF_LINE static int notified_call(ompi_win_t *handle, const ext_call *call)
{
    return perform(handle, *call);
}

EXT_OUT_OF_LINE static int perform_staged(ompi_win_t *handle, const ext_call *call)
{
    ext_enter();
    const int error = ext_call_start(ext_window_of(handle), call);
    ext_tick();
    leave_call(call);
    return error;
}

/* A put has a copy of its own, for the latency of handing over a word. */
int ext_notified_call(ompi_win_t *handle, const ext_call *call)
{
    if (EXT_UNLIKELY(ext.accelerated) && ext_call_on_device(call))
        return perform_staged(handle, call);
    if (call->name != EXT_CALL_PUT || call->request)
        return notified_call(handle, call);
    return perform(handle, (ext_call){.name = EXT_CALL_PUT,
                                      .rank = call->rank,
                                      .counter = call->counter,
                                      .displacement = call->displacement,
                                      .operand = call->operand,
                                      .target = call->target});
}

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

EXT_OUT_OF_LINE static int accumulate(const void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS,
                                      ompi_op_t *op, ompi_win_t *handle)
{
    return perform(handle, CALL(EXT_CALL_ACCUMULATE, .operand = BUFFER(origin, count, type), .op = op));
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
    return perform(handle, CALL(EXT_CALL_GET_ACCUMULATE, .operand = BUFFER(origin, count, type),
                                .result = BUFFER(result, result_count, result_type), .op = op));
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

/* ---- In front of the commonest four: the same mapped path, in functions that need no frame and call nothing ---- */

/* No link's fast path is open between a fence and its first operation. So one that is a single generation behind was
 * closed by the fence and by nothing else. */
EXT_INLINE bool was_open_until_fence(const ext_link *link, const ext_window *window)
{
    return link->fast && link->fast + EXT_GENERATION_STEP == window->generation && window->access == EXT_AFTER_FENCE &&
           !window->gated;
}

/* The link, if the call can go straight to its mapped memory. */
EXT_INLINE ext_link *aim_quickly(const ompi_win_t *handle, const ext_call *call, bool first_in_epoch, aim *at)
{
    ext_window *window = ext_window_of(handle);
    ext_link *link = ext_link_probe(window, call->rank, 1);

    if (EXT_UNLIKELY(!link))
        return NULL;
    const bool after_fence = first_in_epoch && was_open_until_fence(link, window);
    if (EXT_UNLIKELY(!after_fence &&
                     !ext_link_is_open(link, window, first_in_epoch ? EXT_FAST_RELOCK : EXT_FAST_MAPPED)) ||
        EXT_UNLIKELY(!ext_is_simple(call) || !take_aim(window, link, call, 0, at)))
        return NULL;
    if (after_fence) {
        ext_window_set_access(window, EXT_IN_FENCE);
        ext_link_open(link, window, EXT_FAST_MAPPED);
    } else if (first_in_epoch && (opal_using_threads() || !ext_lock_join_at_once(link))) {
        return NULL;
    }
    return link;
}

EXT_OUT_OF_LINE static int copy_any(void *to, const void *from, size_t bytes)
{
    ext_copy(to, from, bytes);
    return MPI_SUCCESS;
}

EXT_OUT_OF_LINE static int copy_in_new_thread(void *to, const void *from, size_t bytes)
{
    ext_count_op(EXT_LOAD_STORE, bytes);
    return copy_any(to, from, bytes);
}

EXT_OUT_OF_LINE static int count_word(void)
{
    ext_count_op(EXT_LOAD_STORE, sizeof(uint64_t));
    return MPI_SUCCESS;
}

EXT_INLINE int copy_counted(void *to, const void *from, size_t bytes)
{
    ext_thread *me = ext_me_if_known();
    if (EXT_UNLIKELY(!me))
        return copy_in_new_thread(to, from, bytes);
    ext_count_op_of(me, EXT_LOAD_STORE, bytes);
    if (EXT_UNLIKELY(bytes != sizeof(uint64_t)))
        return copy_any(to, from, bytes);
    memmove(to, from, sizeof(uint64_t));
    return MPI_SUCCESS;
}

/* `name` is put or get. The first function takes the first call after a fence or lock_all, and the second all later
 * ones. */
#define DEFINE_QUICK_COPY(name, call_name, side, buffer_type, copy)                                                    \
    EXT_OUT_OF_LINE static int first_##name(buffer_type origin, ext_count target_count, ompi_datatype_t *target_type,  \
                                            int rank, ptrdiff_t displacement, ompi_win_t *handle)                      \
    {                                                                                                                  \
        aim at;                                                                                                        \
        const ext_link *link =                                                                                         \
            aim_quickly(handle, &CALL(call_name, .side = BUFFER(origin, target_count, target_type)), true, &at);       \
        return link ? (copy)                                                                                           \
                    : name(origin, target_count, target_type, rank, displacement, target_count, target_type, handle);  \
    }                                                                                                                  \
                                                                                                                       \
    static int quick_##name(buffer_type origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS,             \
                            ompi_win_t *handle)                                                                        \
    {                                                                                                                  \
        aim at;                                                                                                        \
        if (EXT_UNLIKELY(type != target_type || count != target_count || !ext_is_basic(type)))                         \
            return name(origin, count, type, rank, displacement, target_count, target_type, handle);                   \
        const ext_link *link = aim_quickly(handle, &CALL(call_name, .side = BUFFER(origin, count, type)), false, &at); \
        return EXT_LIKELY(link) ? (copy) : first_##name(origin, count, type, rank, displacement, handle);              \
    }

DEFINE_QUICK_COPY(put, EXT_CALL_PUT, operand, const void *,
                  copy_counted(link->base + at.offset, origin, at.intent.bytes))
DEFINE_QUICK_COPY(get, EXT_CALL_GET, result, void *, copy_counted(origin, link->base + at.offset, at.intent.bytes))

EXT_INLINE bool update_quickly(const ompi_win_t *handle, const ext_call *call)
{
    aim at;
    const bool on_word = call->target.count == 1 && call->target.type->super.size == sizeof(uint64_t);
    const ext_link *link = EXT_LIKELY(on_word) ? aim_quickly(handle, call, false, &at) : NULL;
    return EXT_LIKELY(link) && update_word(link, call, &at);
}

static int quick_accumulate(const void *origin, ext_count count, ompi_datatype_t *type, TARGET_PARAMETERS,
                            ompi_op_t *op, ompi_win_t *handle)
{
    if (update_quickly(handle, &CALL(EXT_CALL_ACCUMULATE, .operand = BUFFER(origin, count, type), .op = op)))
        return count_word();
    return accumulate(origin, count, type, rank, displacement, target_count, target_type, op, handle);
}

static int quick_fetch_and_op(const void *origin, void *result, ompi_datatype_t *target_type, int rank,
                              ptrdiff_t displacement, ompi_op_t *op, ompi_win_t *handle)
{
    const ext_count target_count = 1;
    if (EXT_LIKELY(update_quickly(handle, &CALL(EXT_CALL_FETCH_AND_OP, .operand = BUFFER(origin, 1, target_type),
                                                .result = BUFFER(result, 1, target_type), .op = op))))
        return count_word();
    return fetch_and_op(origin, result, target_type, rank, displacement, op, handle);
}

void ext_rma_fill_table(ompi_osc_base_module_t *table)
{
    table->osc_put = quick_put;
    table->osc_rput = rput;
    table->osc_get = quick_get;
    table->osc_rget = rget;
    table->osc_accumulate = quick_accumulate;
    table->osc_raccumulate = raccumulate;
    table->osc_get_accumulate = get_accumulate;
    table->osc_rget_accumulate = rget_accumulate;
    table->osc_fetch_and_op = quick_fetch_and_op;
    table->osc_compare_and_swap = compare_and_swap;
}
