/* A buffer is summed at the call and at the end. The sum is linear in the bytes, so the parts of a result can be taken
 * out of it and put back as they arrive, and a store that a result has since overwritten still shows. */
#include "report/check/buffers.h"

#include "base/poison.h"
#include "report/check/findings.h"
#include "report/check/peek.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_LOANS = 1 << 16, PAGE = 4096, PAGES = 256 };

__extension__ typedef unsigned __int128 checksum;

typedef struct loan loan;

/* One buffer of an operation. */
typedef struct {
    ext_entry entry;
    loan *of;      /* NULL once it is returned */
    ext_span span; /* whose layout it holds */
    bool is_result;
    bool excused; /* it has been given to two operations, which explains a change */
    bool poisoned;
    checksum sum;
} buffer;

enum { OPERAND, EXPECTED, RESULT, BUFFERS };

struct loan {
    ext_list node;     /* in the list of its link */
    ext_list notified; /* listed if it notifies, and has no result */
    const ext_window *window;
    ext_party party;
    int target;
    uint64_t serial, bytes;
    buffer *buffers[BUFFERS]; /* or NULL */
};

typedef struct {
    ext_list node; /* in the list of its window */
    ext_list loans;
    uint64_t key;
} link_loans;

struct ext_buffers {
    ext_map by_serial, by_link, by_window; /* the last has the heads of lists */
    ext_list notified;
    ext_ledger ledger;
    bool reads_directly;
    uint64_t round; /* copies from an earlier one are outdated */
    struct {
        uintptr_t address;
        uint64_t round;
    } copied[PAGES];
    char pages[PAGES][PAGE];
};

/* ---- Sums ---- */

/* Before a row of sums. A buffer that an operation is about to use is `in_use`, and so is known to be there. */
static void begin_sums(bool in_use)
{
    ext.check.buffers->round++;
    ext.check.buffers->reads_directly = in_use && !ext_can_poison();
}

/* A copy of the page at an address. One that can't be read counts as a pattern. */
static const char *copy_of(uintptr_t address)
{
    struct ext_buffers *buffers = ext.check.buffers;
    const size_t slot = address / PAGE % PAGES;

    if (buffers->reads_directly)
        return (const char *)address;
    if (buffers->copied[slot].address != address || buffers->copied[slot].round != buffers->round) {
        buffers->copied[slot].address = address;
        buffers->copied[slot].round = buffers->round;
        if (!ext_peek(buffers->pages[slot], address, PAGE))
            memset(buffers->pages[slot], 0xa5, PAGE);
    }
    return buffers->pages[slot];
}

static void add_block(uintptr_t start, size_t size, void *argument)
{
    const char *page = NULL;
    checksum sum = 0;

    for (size_t part; size; start += part, size -= part) {
        const size_t offset = start % 8;
        uint64_t word = 0;
        part = ext_min(size, 8 - offset);
        if (!page || start % PAGE == 0)
            page = copy_of(start - start % PAGE);
        if (part == 8)
            memcpy(&word, page + start % PAGE, 8);
        else
            memcpy((char *)&word + offset, page + start % PAGE, part);
        sum += (checksum)word * (ext_mix(start - offset) | 1);
    }
    *(checksum *)argument += sum;
}

static checksum sum_of(const buffer *summed, uint64_t position, uint64_t bytes)
{
    checksum sum = 0;
    ext_span_visit(summed->span, position, bytes, add_block, &sum);
    return sum;
}

/* ---- Poison ---- */

static void poison_block(uintptr_t start, size_t size, void *poisoned)
{
    (*(bool *)poisoned ? ext_poison : ext_unpoison)(start, size);
}

static void set_poison(buffer *result, uint64_t position, uint64_t bytes, bool poisoned)
{
    if (result->poisoned)
        ext_span_visit(result->span, position, bytes, poison_block, &poisoned);
}

static void end_poison(buffer *result)
{
    set_poison(result, 0, result->of->bytes, false);
    result->poisoned = false;
}

/* ---- Taking ---- */

typedef struct {
    ext_entering entering;
    const buffer *other; /* the first that it must not overlap */
    ext_party party;
    ext_overlap bytes;
} taking;

/* MPI forbids an operation's own buffers to overlap too, but that does no harm. */
static bool meet(ext_entering *entering, ext_entry *entry, ext_overlap bytes, bool in_step)
{
    taking *own = (taking *)entering;
    buffer *earlier = (buffer *)entry, *later = (buffer *)entering->entry;

    (void)in_step;
    if (!earlier->of || (!earlier->is_result && !later->is_result))
        return true;
    earlier->excused = later->excused = true;
    end_poison(earlier);
    if (earlier->of == later->of)
        return true;
    if (!own->other) {
        own->other = earlier;
        own->party = earlier->of->party;
    }
    if (own->other == earlier)
        ext_overlap_add(&own->bytes, bytes);
    return true;
}

static void report_reuse(const buffer *later, const taking *own, bool earlier_is_result)
{
    ext_text text;
    FILE *out = ext_finding_begin(&text, EXT_FOUND_REUSED_BUFFER, own->party, later->of->party);

    if (!out)
        return;
    fprintf(out, "%s buffer used again before completion, in ", earlier_is_result ? "result" : "origin");
    ext_write_window(out, later->of->window);
    fputs(": ", out);
    ext_write_party(out, later->of->party);
    fprintf(out, " %s ", later->is_result ? "writes" : "reads");
    ext_write_bytes(out, own->bytes, 0);
    fputs(", which ", out);
    ext_write_party(out, own->party);
    fprintf(out, " may still %s", earlier_is_result ? "write" : "read");
    ext_text_print(&text);
}

static void destroy_buffer(ext_entry *entry)
{
    free(entry);
}

static void take_buffer(loan *of, int which, ext_span span)
{
    buffer *taken = of->buffers[which] = ext_alloc(sizeof *taken);
    taking own = {.entering = {&ext.check.buffers->ledger, &taken->entry, meet}};

    *taken = (buffer){.entry = {1, destroy_buffer}, .of = of, .span = span, .is_result = which == RESULT};
    ext_layout_retain(span.layout);
    taken->sum = sum_of(taken, 0, of->bytes);
    ext_ledger_enter(&own.entering, span, 0, of->bytes, 1);
    if (own.other)
        report_reuse(taken, &own, own.other->is_result);
}

static uint64_t link_key(const ext_window *window, int rank)
{
    return ext_mix((uintptr_t)window + ext_mix((uint64_t)rank)) | 1;
}

static link_loans *loans_of(const ext_link *link)
{
    struct ext_buffers *buffers = ext.check.buffers;
    const uint64_t key = link_key(link->window, link->rank);
    link_loans *found = ext_map_pointer(&buffers->by_link, key);
    ext_list *links = ext_map_pointer(&buffers->by_window, (uintptr_t)link->window);

    if (found)
        return found;
    if (!links) {
        ext_list_init(links = ext_alloc(sizeof *links));
        ext_map_set(&buffers->by_window, (uintptr_t)link->window, (uintptr_t)links);
    }
    found = ext_zalloc(sizeof *found);
    found->key = key;
    ext_list_init(&found->loans);
    ext_list_add(links, &found->node);
    ext_map_set(&buffers->by_link, key, (uintptr_t)found);
    return found;
}

void ext_buffers_take(const ext_op *op, const ext_call *call, ext_site site)
{
    const ext_window *window = op->link->window;

    if (!op->bytes || op->on_device || ext.check.buffers->by_serial.used >= MOST_LOANS)
        return;
    loan *taken = ext_alloc(sizeof *taken);
    *taken = (loan){
        .window = window,
        .party = {ext_operation_text(op->call, op->has_request, op->counter != EXT_NO_COUNTER), site, window->rank},
        .target = op->link->rank,
        .serial = op->serial,
        .bytes = op->bytes};
    ext_list_add(&loans_of(op->link)->loans, &taken->node);
    ext_map_set(&ext.check.buffers->by_serial, op->serial, (uintptr_t)taken);
    begin_sums(op->bytes <= EXT_LARGEST_ELEMENT); /* the call may yet be refused for a count that is too large */
    if (op->action.op == EXT_CSWAP) {
        take_buffer(taken, OPERAND, (ext_span){(uintptr_t)call->operand.address, NULL});
        take_buffer(taken, EXPECTED, (ext_span){(uintptr_t)call->expected, NULL});
    } else if (ext_operand_size(op->action, 1)) {
        take_buffer(taken, OPERAND, op->operand);
    }
    if (ext_has_result(op->action))
        take_buffer(taken, RESULT, op->result);
    else if (op->counter != EXT_NO_COUNTER)
        ext_list_add(&ext.check.buffers->notified, &taken->notified);
}

static buffer *result_of(const ext_op *op)
{
    const loan *found = ext_map_pointer(&ext.check.buffers->by_serial, op->serial);
    return found ? found->buffers[RESULT] : NULL;
}

void ext_buffers_leave_call(const ext_op *op)
{
    buffer *result = result_of(op);

    if (op->fault) {
        ext_buffers_return_one(op->serial, NULL);
    } else if (result && !result->excused && ext_can_poison()) {
        result->poisoned = true;
        set_poison(result, 0, op->bytes, true);
    }
}

void ext_buffers_result(const ext_op *op, uint64_t position, uint64_t bytes, enum ext_moment moment)
{
    buffer *result = result_of(op);

    if (!result)
        return;
    begin_sums(true);
    const checksum part = sum_of(result, position, bytes);
    result->sum += moment == EXT_ENTERING ? -part : part;
    set_poison(result, position, bytes, moment == EXT_LEAVING);
}

/* ---- Returning ---- */

static void report_change(const buffer *changed, const char *call)
{
    const loan *of = changed->of;
    ext_text text;
    FILE *out = ext_finding_begin(&text, EXT_FOUND_CHANGED_BUFFER, of->party, (ext_party){.site = changed->is_result});

    if (!out)
        return;
    fprintf(out, "%s buffer changed before completion, in ", changed->is_result ? "result" : "origin");
    ext_write_window(out, of->window);
    fprintf(out, ": the %" PRIu64 " byte%s at %#" PRIxPTR " of ", of->bytes, ext_plural(of->bytes),
            changed->span.address);
    ext_write_party(out, of->party);
    fprintf(out, "\n    The program stored to that buffer, or freed it, before %s completed the operation on rank %d.",
            call, of->target);
    ext_text_print(&text);
}

static void return_loan(loan *returned, const char *call)
{
    for (int i = 0; i < BUFFERS; i++) {
        buffer *lent = returned->buffers[i];
        if (!lent)
            continue;
        end_poison(lent);
        if (call && !lent->excused && sum_of(lent, 0, returned->bytes) != lent->sum)
            report_change(lent, call);
        ext_layout_release(lent->span.layout);
        lent->of = NULL;
        ext_entry_drop(&lent->entry);
    }
    ext_list_remove(&returned->node);
    ext_list_remove(&returned->notified);
    ext_map_erase(&ext.check.buffers->by_serial, returned->serial);
    if (!ext.check.buffers->by_serial.used)
        ext_ledger_clear(&ext.check.buffers->ledger);
    free(returned);
}

static void return_loans(link_loans *returned, const char *call)
{
    EXT_LIST_FOREACH (node, &returned->loans)
        return_loan(EXT_CONTAINER(node, loan, node), call);
    ext_list_remove(&returned->node);
    ext_map_erase(&ext.check.buffers->by_link, returned->key);
    free(returned);
}

void ext_buffers_return(const ext_window *window, int rank, const char *call)
{
    struct ext_buffers *buffers = ext.check.buffers;
    ext_list *links = ext_map_pointer(&buffers->by_window, (uintptr_t)window);
    link_loans *one = ext_map_pointer(&buffers->by_link, link_key(window, rank));

    if (!links)
        return;
    begin_sums(false);
    if (rank == EXT_ALL_RANKS)
        EXT_LIST_FOREACH (node, links)
            return_loans(EXT_CONTAINER(node, link_loans, node), call);
    else if (one)
        return_loans(one, call);
    if (!ext_list_empty(links))
        return;
    ext_map_erase(&buffers->by_window, (uintptr_t)window);
    free(links);
}

void ext_buffers_return_one(uint64_t serial, const char *call)
{
    loan *found = ext_map_pointer(&ext.check.buffers->by_serial, serial);

    begin_sums(false);
    if (found)
        return_loan(found, call);
}

void ext_buffers_return_notified(void)
{
    begin_sums(false);
    EXT_LIST_FOREACH (node, &ext.check.buffers->notified)
        return_loan(EXT_CONTAINER(node, loan, notified), "any call had");
}

void ext_buffers_open(void)
{
    ext.check.buffers = ext_zalloc(sizeof *ext.check.buffers);
    ext_list_init(&ext.check.buffers->notified);
}

void ext_buffers_close(void)
{
    ext_map_clear(&ext.check.buffers->by_serial);
    ext_map_clear(&ext.check.buffers->by_link);
    ext_map_clear(&ext.check.buffers->by_window);
    free(ext.check.buffers);
}
