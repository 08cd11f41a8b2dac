/* Watches the records on their way into the channel, through the linker's --wrap. */
#include "debts.h"

#include "arena.h"
#include "fake/fakes.h"
#include "model/report.h"
#include "origin/pending.h"
#include "transport/channel.h"

struct debt {
    struct debt *next;
    ext_peer *peer;
    uint32_t packet; /* the peer's count of packets, up to the one with the record */
    uint8_t type;
};

static const char *name_of(unsigned type)
{
    static const char *const names[EXT_RECORD_TYPES] = {
        [EXT_LOCK] = "LOCK",         [EXT_UNLOCK] = "UNLOCK", [EXT_ACCESS] = "ACCESS",     [EXT_ASK] = "ASK",
        [EXT_COMPLETE] = "COMPLETE", [EXT_ANSWER] = "ANSWER", [EXT_RESULT] = "RESULT",     [EXT_FAULT] = "FAULT",
        [EXT_POST] = "POST",         [EXT_SIGNAL] = "SIGNAL", [EXT_ANNOUNCE] = "ANNOUNCE", [EXT_BROKEN] = "BROKEN",
        [EXT_LAYOUT] = "LAYOUT",     [EXT_PROBE] = "PROBE",   [EXT_CREDIT] = "CREDIT"};
    return names[type];
}

/* MPI lets a lock, and an operation that does not notify, wait for the next synchronisation. Only the sender itself
 * waits for what an ASK or a PROBE brings. */
static bool is_owed(const ext_record *head, const void *body)
{
    if (job.setup.errors_expected) /* the window breaks, which ends all waits for its other records */
        return head->type == EXT_BROKEN;
    if (head->type == EXT_ACCESS)
        return body && ((const ext_access_body *)body)->counter >= 0;
    return head->type != EXT_LOCK && head->type != EXT_ASK && head->type != EXT_PROBE;
}

static bool has_left(const struct debt *debt)
{
    const ext_peer *peer = debt->peer;
    const bool handed_over = peer->route == EXT_ROUTE_UCX && endpoint_connected(peer->endpoint);
    return ext_reached(handed_over ? peer->sent : peer->packets_done, debt->packet);
}

static void note(ext_peer *peer, const ext_record *head, const void *body)
{
    const struct rank *to = &job.ranks[ext_peer_rank(peer)];
    const struct debt debt = {current->debts, peer, peer->packets_made, head->type};

    if (job.verbose)
        trace("  %s for rank %d, window %04x.%d", name_of(head->type), to->number, (uint16_t)head->window.family,
              (int)head->window.count);
    if (peer->route == EXT_ROUTE_RING)
        nudge(to);
    if (ext.on_leaving) /* a progress thread sends what a call leaves behind */
        return;
    /* A rank that has no window yet can't be reached, and may not make one until this rank has gone on. */
    if (to != self && is_owed(head, body) && !has_left(&debt) && can_be_found(to))
        current->debts = scratch_copy(&debt, sizeof debt);
}

/* Neither a reply nor a communication call can wait for the receiver to make room: that rank may itself stay outside
 * MPI. */
static bool finds_no_room(const struct debt *debt)
{
    if (debt->type != EXT_RESULT && debt->type != EXT_ANSWER && debt->type != EXT_FAULT && debt->type != EXT_ACCESS)
        return false;
    ext_channel_send(debt->peer);
    return !has_left(debt);
}

/* A request that closes an epoch sees its own records off. */
static bool is_left_to_request(const struct debt *debt)
{
    return ext.pendings->closing &&
           (debt->type == EXT_SIGNAL || debt->type == EXT_COMPLETE || debt->type == EXT_UNLOCK);
}

void debts_check(bool foreign)
{
    for (const struct debt *debt = current->debts; debt && !job.debts_allowed; debt = debt->next) {
        const ext_peer *peer = debt->peer;
        const bool first_contact =
            peer->route == EXT_ROUTE_UNKNOWN || (peer->route == EXT_ROUTE_UCX && !endpoint_connected(peer->endpoint));
        if (!has_left(debt) && !is_left_to_request(debt) && !(first_contact ? foreign : finds_no_room(debt)))
            fail("unsent %s for rank %u at the end of %s%s", name_of(debt->type), ext_peer_rank(peer), current->call,
                 first_contact ? ", before first contact" : "");
    }
    current->debts = NULL;
}

__typeof__(ext_channel_append) __real_ext_channel_append;
__typeof__(ext_channel_signal) __real_ext_channel_signal;
__typeof__(ext_channel_lend) __real_ext_channel_lend;

void *__wrap_ext_channel_append(ext_peer *peer, const ext_record *head, const void *body)
{
    void *data = __real_ext_channel_append(peer, head, body);
    note(peer, head, body);
    return data;
}

void __wrap_ext_channel_signal(ext_peer *peer, const ext_record *head)
{
    __real_ext_channel_signal(peer, head);
    note(peer, head, NULL);
    maybe_preempt();
}

void __wrap_ext_channel_lend(ext_peer *peer, const ext_record *head, const void *body, const void *data,
                             ext_callback *returned)
{
    __real_ext_channel_lend(peer, head, body, data, returned);
    note(peer, head, body);
}
