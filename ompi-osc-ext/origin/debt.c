/* The list of peers that are owed something. */
#include "origin/debt.h"

#include "base/system.h"
#include "origin/completion.h"
#include "window/set.h"

#include <stdlib.h>

enum { SEVERAL_WINDOWS = 0 };                 /* no window has this key */
enum { LEAST_PATIENCE_NS = 2 * 1000 * 1000 }; /* enough for a peer that has come back meanwhile */

void ext_debts_open(void)
{
    ext.debts = ext_zalloc(sizeof *ext.debts);
    ext_list_init(&ext.debts->creditors);
}

void ext_debts_close(void)
{
    free(ext.debts);
}

/* A peer that takes nothing uses the patience up, so that a row of calls does not wait for it again and again. */
static uint64_t give_patience(ext_peer *peer, uint64_t asked)
{
    if (peer->stuck_at != peer->packets_done)
        peer->patience_given = 0;
    peer->stuck_at = peer->packets_done;
    const uint64_t left = asked - ext_min(asked, peer->patience_given);
    peer->patience_given += left;
    return ext_max(left, ext_min(asked, LEAST_PATIENCE_NS));
}

void ext_owe(ext_peer *peer, uint64_t patience_ns)
{
    if (peer->packets_done == peer->packets_made)
        return;
    if (!ext_listed(&peer->creditor))
        peer->debt_deadline = 0;
    peer->debt_deadline = ext_max(peer->debt_deadline, ext_now_ns() + give_patience(peer, patience_ns));
    peer->debt_packets = peer->packets_made;
    ext_list_add(&ext.debts->creditors, &peer->creditor);
}

void ext_owe_reply(ext_peer *peer, ext_id window)
{
    if (EXT_UNLIKELY(!peer->packets_done))
        ext_owe(peer, EXT_PATIENCE_NS);
    if (ext_reached(peer->packets_done, peer->reply_packets) || peer->reply_window == ext_id_key(window))
        peer->reply_window = ext_id_key(window);
    else
        peer->reply_window = SEVERAL_WINDOWS;
    peer->reply_packets = peer->packets_made;
}

static void owe_replies(ext_peer *peer, void *set)
{
    if (ext_reached(peer->packets_done, peer->reply_packets))
        return;
    EXT_SET_FOREACH (member, (ext_window *)set)
        if (peer->reply_window == ext_id_key(member->id) || peer->reply_window == SEVERAL_WINDOWS)
            ext_owe(peer, EXT_PATIENCE_NS);
}

void ext_owe_replies_of(ext_window *set)
{
    ext_channels_visit_sending(owe_replies, set);
}

bool ext_in_debt(void)
{
    EXT_LIST_FOREACH (node, &ext.debts->creditors) {
        const ext_peer *peer = EXT_CONTAINER(node, ext_peer, creditor);
        if (!ext_reached(peer->packets_done, peer->debt_packets) && ext_now_ns() < peer->debt_deadline)
            return true;
        ext_list_remove(node);
    }
    return false;
}

static bool paid(ext_completion *completion)
{
    return !ext_in_debt() || ext_blocked(completion, EXT_AWAITS_TRANSPORT, NULL, EXT_ALL_RANKS);
}

EXT_OUT_OF_LINE void ext_await_debts(void)
{
    static const ext_stage stages[] = {{.once = paid}, EXT_END_OF_STAGES};
    ext_completion completion;

    ext_completion_start(&completion, (ext_sync){.name = EXT_SYNC_RETURN, .rank = EXT_ALL_RANKS}, stages);
    ext_await(&completion);
}
