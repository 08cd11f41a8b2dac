/* The target's side of operations by message. It checks everything again, whatever the origin has. */
#include "target/serve.h"

#include "data/device.h"
#include "origin/debt.h"
#include "origin/event.h"
#include "window/range.h"
#include "window/registry.h"

static enum ext_fault locate(const ext_window *window, const ext_message *message, ext_span *target, bool *on_device)
{
    const ext_access_body *access = &message->body.access;
    uint64_t offset;

    if (!window || (access->bytes && access->gate.version != (uint32_t)window->own.version))
        return EXT_FAULT_STALE;
    if (!ext_counter_exists(&window->own, access->counter))
        return EXT_FAULT_COUNTER;
    if (!window->regions) {
        const enum ext_fault fault =
            ext_check_range(&window->own, access->displacement, message->layout, access->bytes, &offset);
        *target = (ext_span){window->own.address + offset, message->layout};
        *on_device = window->own.domain == EXT_DOMAIN_DEVICE;
        return fault;
    }
    /* The first fragment answers for the whole, and so does the last, on which the notification hangs. */
    const uint64_t end = access->position + message->head.value;
    const bool whole = !access->position || end == access->bytes || !message->layout;
    ext_region holder = {0};
    *target = (ext_span){(uintptr_t)access->displacement, message->layout};
    const bool held = !access->bytes || ext_regions_hold(window->regions->tree.address, window->regions->nodes.address,
                                                         *target, access->bytes, whole ? 0 : access->position,
                                                         whole ? access->bytes : end, &holder);
    *on_device = ext_regions_on_device(window->regions->tree.address, &holder);
    return held ? EXT_NO_FAULT : EXT_FAULT_RANGE;
}

static ext_record reply_to(const ext_message *message, enum ext_record_type type, uint32_t value)
{
    return (ext_record){.type = type, .rank = message->head.rank, .value = value, .window = message->head.window};
}

static void refuse(ext_peer *origin, const ext_message *message, enum ext_fault fault)
{
    ext_record complaint = reply_to(message, EXT_FAULT, fault);
    const ext_record no_result = reply_to(message, EXT_RESULT, message->head.value);
    const ext_access_body *access = &message->body.access;

    complaint.flags = ext_has_result(access->action) ? EXT_OF_FETCH : 0;
    ext_channel_append(origin, &complaint, &(ext_fault_body){access->displacement, access->bytes});
    if (ext_has_result(access->action))
        ext_channel_append(origin, &no_result, NULL);
    ext_owe_reply(origin, message->head.window);
}

/* The last fragment of a notified operation notifies, or else tells an inbox that nothing will come of it. */
static void notify(ext_window *window, ext_peer *origin, const ext_message *message, bool refused)
{
    const ext_access_body *access = &message->body.access;

    if (access->counter == EXT_NO_COUNTER || access->position + message->head.value != access->bytes || !window)
        return;
    if (window->inbox)
        ext_inbox_receive(window->inbox, origin,
                          refused ? NULL : &(ext_notice){access->displacement, access->bytes, access->counter});
    else if (!refused)
        ext_notify(window->counters.address, access->counter);
}

void *ext_place_access(const ext_window *window, const ext_message *message)
{
    ext_span target;
    bool on_device;

    if (message->body.access.action.kind != EXT_PUT || locate(window, message, &target, &on_device) || on_device)
        return NULL;
    return (void *)(target.address + message->body.access.position);
}

static void report_visit(ext_window *window, ext_peer *origin, const ext_message *message, ext_span target,
                         enum ext_moment moment)
{
    const ext_access_body *access = &message->body.access;
    const ext_visit visit = {origin,
                             access->action,
                             target,
                             access->position,
                             message->head.value,
                             access->bytes,
                             access->counter != EXT_NO_COUNTER};
    EXT_REPORT(visit, window, &visit, moment);
}

static void serve_one(ext_window *window, ext_peer *origin, const ext_message *message)
{
    const ext_access_body *access = &message->body.access;
    const size_t bytes = message->head.value;
    ext_record reply = reply_to(message, EXT_RESULT, message->head.value);
    ext_span target;
    bool on_device;

    const enum ext_fault fault = locate(window, message, &target, &on_device);
    if (fault) {
        refuse(origin, message, fault);
        notify(window, origin, message, true);
        return;
    }
    reply.data_size = message->head.value;
    if (EXT_UNLIKELY(window->observed))
        report_visit(window, origin, message, target, EXT_ENTERING);
    if (access->action.kind == EXT_GET && message->head.flags & EXT_MAY_LEND && !target.layout && !on_device) {
        ext_channel_lend(origin, &reply, NULL, (const void *)(target.address + access->position), NULL);
    } else if (bytes && access->action.kind == EXT_PUT && !on_device) {
        if (!message->in_place)
            ext_unpack(target, access->position, message->data, bytes);
    } else if (bytes) {
        const ext_exclusion exclusion = ext_exclusion_over(
            &ext.segment->header->accumulate_locks, window->own.domain != EXT_DOMAIN_LOCK, target, access->bytes);
        void *result = ext_has_result(access->action) ? ext_channel_append(origin, &reply, NULL) : NULL;
        ext_cursor cursor;
        ext_cursor_seek(&cursor, target, access->position);
        if (EXT_UNLIKELY(on_device))
            ext_device_apply(access->action, target, access->position, message->data, result, bytes, exclusion);
        else
            ext_apply(access->action, &cursor, message->data, result, bytes, exclusion);
    }
    if (EXT_UNLIKELY(window->observed))
        report_visit(window, origin, message, target, EXT_LEAVING);
    if (ext_has_result(access->action))
        ext_owe_reply(origin, message->head.window);
    notify(window, origin, message, false);
}

/* An accumulate's atomic instruction would keep the processor from overlapping the cache misses by itself. */
static void serve_series(ext_window *window, ext_peer *origin, const ext_message *series)
{
    enum { AHEAD = 8 };
    const size_t step = ext_series_step(series->head.value), size = series->head.data_size;
    ext_message one;
    uint64_t later;

    for (size_t at = 0; at < size; at += step) {
        if (window && at + AHEAD * step < size) {
            memcpy(&later, series->data + at + AHEAD * step, sizeof later);
            __builtin_prefetch((const void *)(window->own.address + later * window->own.disp_unit), 1);
        }
        ext_series_take(series, at, &one);
        serve_one(window, origin, &one);
    }
}

void ext_serve_access(ext_window *window, ext_peer *origin, const ext_message *message)
{
    (message->head.flags & EXT_SERIES ? serve_series : serve_one)(window, origin, message);
}

void ext_serve_ask(ext_window *window, ext_peer *origin, const ext_message *ask)
{
    const ext_answer_body gone = {.descriptor = EXT_GONE_DESCRIPTOR, .fences = UINT64_MAX};
    const ext_answer_body answer = window ? (ext_answer_body){window->own, window->fences} : gone;
    ext_record head = reply_to(ask, EXT_ANSWER, 0);
    uint64_t address = 0;
    ext_grant grant;

    head.flags = ask->head.flags & (EXT_WANT_KEY | EXT_WANT_AREA);
    memcpy(&address, ask->data, ask->head.data_size);
    if (window && head.flags && ext_grant_area(window, origin, address, head.flags & EXT_WANT_KEY, &grant))
        head.data_size = sizeof grant.area + grant.area.key_size + grant.area.beacon_key_size;
    char *data = ext_channel_append(origin, &head, &answer);
    if (head.data_size)
        data = mempcpy(data, &grant.area, sizeof grant.area);
    if (head.data_size > sizeof grant.area)
        memcpy(mempcpy(data, grant.key, grant.area.key_size), grant.beacon_key, grant.area.beacon_key_size);
    ext_owe_reply(origin, ask->head.window);
}
