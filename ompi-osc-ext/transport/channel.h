/* The ordered stream of records to each peer. Records collect in packets until ext_channel_send or progress sends
 * them, so that operations travel with the synchronisation that follows. Nothing here waits. */
#ifndef EXT_TRANSPORT_CHANNEL_H
#define EXT_TRANSPORT_CHANNEL_H

#include "transport/intake.h"

/* Publishes what has to go with Open MPI's own exchange at start-up. */
void ext_channels_announce(void);
/* Makes the context's parts of this layer, unless the above had to. */
void ext_channels_open(void);
/* Makes this process reachable, over UCX too if `network`. Returns an MPI error class. May be repeated. */
int ext_channels_start(bool network, ext_recipient recipient);
/* In two steps, between which UCX's memory can be released. `all_came`: all of the job's processes are ending too. */
void ext_channels_disconnect(bool all_came);
void ext_channels_close(void);

/* Appends a record, and returns where its head->data_size bytes of data go. Write them before the next append to
 * that peer, which may move them. */
void *ext_channel_append(ext_peer *peer, const ext_record *head, const void *body);

/* The same, but if the last record has the same head and body, and room for the data, that one grows instead. The size
 * of the data is a multiple of 8. */
void *ext_channel_extend(ext_peer *peer, const ext_record *head, const ext_access_body *body);

/* Appends a record without body or data, and sends it. */
void ext_channel_signal(ext_peer *peer, const ext_record *head);

/* Appends a record whose data is read later from where it is. `returned` is done after that, unless it is NULL.
 * To a peer that UCX reaches, the data may be a piece. */
void ext_channel_lend(ext_peer *peer, const ext_record *head, const void *body, const void *data,
                      ext_callback *returned);

/* Makes sure that the peer has the layout, and returns its slot there. */
uint8_t ext_channel_share_layout(ext_peer *peer, ext_layout *layout);

/* Lets go, here and at the peers, of the large layouts whose datatypes are freed. */
void ext_channels_recall_orphans(void);

/* Flow control: operations wait while this is false. Replies and synchronisation don't. */
static inline bool ext_channel_has_room(const ext_peer *peer)
{
    return peer->packets_made - peer->packets_done < 16;
}

/* Has progress run the peer's errands. */
void ext_channel_note_errands(ext_peer *peer);

/* Sends what the transport takes now: all packets, or those that are full, or all packets to all peers. */
void ext_channel_send(ext_peer *peer);
void ext_channel_send_full(ext_peer *peer);
void ext_channels_send(void);

/* Visits the peers that have packets under way. */
void ext_channels_visit_sending(void (*each)(ext_peer *peer, void *argument), void *argument);

/* False if ext_intake_poll and ext_channels_flush would find nothing to do. */
bool ext_channels_have_work(void);
/* Sends and runs what has collected. */
void ext_channels_flush(void);
/* Whether there is any such thing. */
bool ext_channels_sending(void);

#endif
