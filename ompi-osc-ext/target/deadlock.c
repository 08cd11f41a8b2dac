/* The search for a cycle of waits. A rank that has been in such a wait for long sends a PROBE to those that it may be
 * waiting for. One that does hold it up, and is itself waiting in ext, adds itself to the probe's path and sends it on
 * in the same way. If a probe comes back to where it began, a confirmation goes round the path backwards. That follows
 * whatever each rank has sent to the one that waits for it, so a rank that is then still in the same wait can't be
 * released by the next. When the confirmation arrives, the first rank breaks the window, which ends its wait.
 *
 * A rank in MPI_Finalize waits for all others. A wait in another MPI call can't be seen. A wait for a counter proves
 * nothing, since a rank that is blocked still starts its queued notifications. Nor does any wait under
 * MPI_THREAD_MULTIPLE, since another thread may yet make the missing call. Nor does one beside a pending
 * request that closes an epoch, since the rank goes on to send what that owes. */
#include "target/deadlock.h"

#include "origin/lock.h"
#include "origin/pending.h"
#include "origin/stages.h"
#include "target/breakage.h"
#include "target/dispatch.h"

#include <stdlib.h>

#define FIRST_SEARCH_NS ((uint64_t)250 * 1000 * 1000)
#define LONGEST_PAUSE_NS ((uint64_t)30 * 1000 * 1000 * 1000)

typedef struct probe {
    struct probe *next;
    ext_peer *from;
    ext_record head;
    ext_probe_body body;
    size_t hops;
    ext_hop path[]; /* with room for one more */
} probe;

struct ext_probes {
    bool waiting;             /* in a wait that has lasted */
    uint64_t waits, searches; /* so far */
    uint64_t next_search;     /* as a time in this wait */
    probe *inbox;             /* read between two steps of the wait, so that it is known to be blocked */
    ext_map seen;             /* the searches that have passed through this wait */
};

/* The wait that this rank is in. */
typedef struct {
    const ext_completion *completion;
    ext_obstacle obstacle;
    ext_hop hop;
} wait;

static void send_to(ext_peer *peer, const probe *sent)
{
    ext_record head = sent->head;
    head.data_size = (uint32_t)(sent->hops * sizeof(ext_hop));
    if (peer != ext.self)
        memcpy(ext_channel_append(peer, &head, &sent->body), sent->path, head.data_size);
}

static void send_to_rank(const ext_window *window, int rank, enum ext_probe kind, probe *sent)
{
    sent->head.value = kind;
    send_to(ext_peer_named(ext_window_name(window, rank)), sent);
}

static void send_to_all(const ext_window *window, enum ext_probe kind, probe *sent)
{
    for (int rank = 0; rank < window->ranks; rank++)
        send_to_rank(window, rank, kind, sent);
}

/* To the last rank of the path, which then has it. */
static void confirm(probe *sent)
{
    sent->head.value = EXT_PROBE_CONFIRM;
    send_to(ext_peer_named(sent->path[sent->hops - 1].name), sent);
}

static void address(probe *sent, const ext_obstacle *obstacle)
{
    const ext_link *link = obstacle->rank < 0 ? NULL : ext_link_find(obstacle->window, obstacle->rank);

    sent->head = ext_window_record(obstacle->window, EXT_PROBE, obstacle->rank);
    sent->body.gate = ext_window_gate(obstacle->window);
    if (obstacle->what == EXT_AWAITS_GATE || (link && ext_link_has_queue(link)))
        sent->head.flags |= EXT_QUEUED;
    if (link && link->hold == EXT_HOLD_EXCLUSIVE)
        sent->head.flags |= EXT_WANTS_EXCLUSIVE;
}

/* Sends a probe, whose path ends with this rank, to each rank that this one may be waiting for. */
static void pass_on(probe *sent, const ext_obstacle *obstacle)
{
    const ext_window *window = obstacle->window;

    if (!window || obstacle->what == EXT_AWAITS_TRANSPORT || obstacle->what == EXT_AWAITS_COUNTER ||
        obstacle->what == EXT_AWAITS_ARRIVAL)
        return;
    address(sent, obstacle);
    if (obstacle->what == EXT_AWAITS_LOCK)
        send_to_all(window, EXT_PROBE_LOCK, sent);
    if (obstacle->what == EXT_AWAITS_COMPLETES)
        send_to_all(window, EXT_PROBE_COMPLETE, sent);
    else if (obstacle->what == EXT_AWAITS_POST || obstacle->what == EXT_AWAITS_SIGNAL)
        send_to_rank(window, obstacle->rank, EXT_PROBE_ANYWAY, sent);
    else
        send_to_rank(window, obstacle->rank, EXT_PROBE_GATE, sent);
}

/* ---- Whether this rank holds up the sender ---- */

static bool withholds_gate(const ext_window *window, const probe *got)
{
    const ext_gate gate = {got->head.value == EXT_PROBE_GATE ? got->body.gate.fences : (uint32_t)window->fences,
                           got->body.gate.version};
    return !ext_window_has_reached(window, gate) &&
           (got->head.flags & EXT_QUEUED || ext_dispatch_holds_early(got->head.window, got->from));
}

/* An UNLOCK that has been sent needs nothing more of this rank. It counts only if the probe can follow it to the target
 * that keeps it waiting. */
static bool withholds_lock(const ext_window *window, const probe *got, const wait *own)
{
    ext_link *link = ext_link_find(window, got->head.rank);
    if (!link || !(got->head.flags & EXT_WANTS_EXCLUSIVE || link->hold == EXT_HOLD_EXCLUSIVE))
        return false;
    if (link->lock == EXT_UNLOCKED && !(own && own->obstacle.window == window && own->obstacle.rank == link->rank))
        return false;
    ext_lock_seek_grant(link); /* the next search will know */
    return ext_lock_is_held_at_target(link);
}

static bool withholds_complete(const ext_window *window, const probe *got)
{
    const int rank = ext_window_rank_of(window, got->from->name);
    const ext_link *link = rank < 0 ? NULL : ext_link_find(window, rank);
    return link && link->posts;
}

/* `own` is NULL in MPI_Finalize. */
static bool holds_up(const probe *got, const wait *own)
{
    const ext_window *window = ext_window_find(ext_id_key(got->head.window));
    const enum ext_probe kind = got->head.value;

    if (!window)
        return kind != EXT_PROBE_LOCK && kind != EXT_PROBE_COMPLETE && !ext_window_was_created(got->head.window);
    if (window->broken)
        return false;
    if (kind == EXT_PROBE_LOCK)
        return withholds_lock(window, got, own);
    if (kind == EXT_PROBE_COMPLETE)
        return withholds_complete(window, got);
    return kind == EXT_PROBE_ANYWAY || withholds_gate(window, got);
}

/* ---- In a wait ---- */

static bool is_change(const wait *own)
{
    const enum ext_sync_name name = own->completion->sync.name;
    return own->obstacle.what == EXT_AWAITS_SIGNAL && (name == EXT_SYNC_SET_INFO || name == EXT_SYNC_SET_COUNTERS);
}

static bool may_await_rebind(const wait *own)
{
    const ext_obstacle *obstacle = &own->obstacle;
    return (obstacle->what == EXT_AWAITS_OPERATIONS || obstacle->what == EXT_AWAITS_LOCK ||
            obstacle->what == EXT_AWAITS_GATE) &&
           obstacle->window->own.version > 1 && ext_link_behind(ext_link_to(obstacle->window, obstacle->rank));
}

static void search(const wait *own)
{
    if (!is_change(own) && !may_await_rebind(own))
        return;
    probe *sent = ext_zalloc(sizeof *sent + sizeof(ext_hop));
    sent->body.search = ext_mix(ext.self->name + ext_mix(++ext.probes->searches)) | 1;
    sent->path[sent->hops++] = own->hop;
    address(sent, &own->obstacle);
    send_to_rank(own->obstacle.window, own->obstacle.rank, is_change(own) ? EXT_PROBE_ANYWAY : EXT_PROBE_VERSION, sent);
    free(sent);
}

static bool is_own(ext_hop hop, const wait *own)
{
    return hop.name == own->hop.name && hop.wait == own->hop.wait;
}

static void read_probe(probe *got, const wait *own)
{
    if (got->head.value == EXT_PROBE_CONFIRM) {
        if (!is_own(got->path[--got->hops], own))
            return;
        if (got->hops)
            confirm(got);
        else
            ext_window_break(own->obstacle.window, is_change(own) ? EXT_CHANGED_ALONE : EXT_NEVER_REBOUND);
    } else if (!holds_up(got, own)) {
        return;
    } else if (got->path[0].name == own->hop.name) {
        confirm(got);
    } else if (got->hops < EXT_MOST_HOPS && !ext_map_get(&ext.probes->seen, got->body.search | 1)) {
        ext_map_set(&ext.probes->seen, got->body.search | 1, 1);
        got->path[got->hops++] = own->hop;
        pass_on(got, &own->obstacle);
    }
}

/* `own` is NULL if the wait is over. */
static void empty_inbox(const wait *own)
{
    while (ext.probes->inbox) {
        probe *got = ext.probes->inbox;
        ext.probes->inbox = got->next;
        if (own && !(own->obstacle.window && own->obstacle.window->broken))
            read_probe(got, own);
        free(got);
    }
}

static void on_wait(const ext_completion *completion, enum ext_moment moment, uint64_t waited_ns)
{
    struct ext_probes *probes = ext.probes;

    if (moment == EXT_LEAVING && probes->waiting) {
        probes->waiting = false;
        empty_inbox(NULL);
        ext_map_clear(&probes->seen);
    }
    if (moment != EXT_WAITING || opal_using_threads())
        return;
    if (!probes->waiting) {
        probes->waiting = true;
        probes->waits++;
        probes->next_search = FIRST_SEARCH_NS;
    }
    if (ext.pendings->closing) {
        empty_inbox(NULL);
        return;
    }
    const ext_obstacle obstacle = ext_completion_obstacle(completion);
    const uint64_t which =
        (uintptr_t)obstacle.window + ext_mix((uint64_t)obstacle.what << 32 | (uint32_t)obstacle.rank);
    const wait own = {completion, obstacle, {ext.self->name, ext_mix(probes->waits) + which}};
    if (waited_ns >= probes->next_search) {
        probes->next_search = waited_ns + ext_min(waited_ns / 2, LONGEST_PAUSE_NS);
        search(&own);
    }
    empty_inbox(&own);
}

void ext_take_probe(ext_peer *from, const ext_message *message)
{
    const size_t size = message->head.data_size;

    if ((!ext.probes->waiting && !ext_finalizing()) || ext.pendings->closing)
        return;
    probe *got = ext_alloc(sizeof *got + size + sizeof(ext_hop));
    *got = (probe){ext.probes->inbox, from, message->head, message->body.probe, size / sizeof(ext_hop)};
    memcpy(got->path, message->data, size);
    if (ext.probes->waiting) {
        ext.probes->inbox = got;
        return;
    }
    if (got->head.value != EXT_PROBE_CONFIRM && holds_up(got, NULL))
        confirm(got);
    free(got);
}

void ext_deadlocks_open(void)
{
    static const ext_observer observer = {.wait = on_wait};
    ext.probes = ext_zalloc(sizeof *ext.probes);
    ext_observe(&observer);
}

void ext_deadlocks_close(void)
{
    free(ext.probes);
}
