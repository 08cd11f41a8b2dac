/* Other processes. A peer is set up once, at first need and without waiting, and then serves every window. */
#ifndef EXT_TRANSPORT_PEER_H
#define EXT_TRANSPORT_PEER_H

#include "base/list.h"
#include "transport/bootstrap.h"
#include "transport/shm/errand.h"
#include "transport/ucx/ucx.h"
#include "transport/wire.h"

enum ext_route {
    EXT_ROUTE_UNKNOWN, /* its address is being looked up */
    EXT_ROUTE_RING,
    EXT_ROUTE_UCX,
    EXT_ROUTE_NONE /* it could not start its transports, or has exited: messages to it are dropped */
};

typedef struct ext_peer {
    ext_name name;
    enum ext_route route;
    bool same_host;
    bool rdma;            /* UCX has it at both ends */
    bool cma;             /* the kernel lets us attach to it */
    ext_segment *segment; /* NULL unless it is on this host and we can map it */
    ext_endpoint *endpoint;
    unsigned links; /* windows' links to it */
    bool greeted;   /* a notification has waited for the first contact with it */
    bool notified;  /* one has been owed to it before its first packet had left */
    bool ended;     /* it has left MPI, and its segment is unmapped */
    bool unready;   /* scratch for ext_completion_take_ready */

    ext_list finding;
    ext_lookup *lookup;
    bool card_read, awaits_door;
    char *obstacle; /* why it could not be reached, or NULL */
    ext_segment mapped;

    /* The channel to it and from it. */
    ext_list sending;                       /* listed while it has packets or errands */
    struct ext_packet *first, *next, *last; /* the oldest unfinished, the oldest unsent and the newest packet */
    uint32_t packets_made, packets_done;
    uint32_t sent, received; /* the sequence numbers of UCX messages */
    uint32_t offers;         /* among those that are under way */
    struct ext_early *early;
    uint64_t known_head;
    ext_errands errands;

    struct ext_slots *layouts_sent, *layouts_received;

    /* What it is owed; see origin/debt.h. */
    ext_list creditor;
    uint64_t debt_deadline, patience_given; /* the second counts since `packets_done` was `stuck_at` */
    uint32_t stuck_at;
    uint32_t debt_packets, reply_packets; /* counts of packets that must have left */
    uint64_t reply_window;                /* the key of the window of the last reply */

    unsigned parked;    /* backlogs of its records */
    int completes_owed; /* for this rank's posts, in all windows */
} ext_peer;

void ext_peers_open(void);
void ext_peers_close(void);

/* Before Open MPI's own exchange, where the launcher has no other: publishes all that any window may need. */
void ext_peers_publish_early(ext_ucx_handlers handlers);

/* For each other member of a communicator, when it gets its first window. Returns whether that is on this host, of
 * which Open MPI's opinion is given. */
bool ext_peer_expect(ext_name name, bool on_this_host);

/* Makes this process reachable, over UCX too if `network`. Returns an MPI error class. May be repeated. */
int ext_peers_start(bool network, ext_ucx_handlers handlers);
/* `all_came`: all of the job's processes are ending too. */
void ext_peers_disconnect(bool all_came);
void ext_peers_visit(void (*each)(ext_peer *peer));

ext_peer *ext_peer_named(ext_name name);
/* NULL, where that would start to look for it. */
ext_peer *ext_peer_if_known(ext_name name);

/* A number that stands for the host of a process of this job on another host, or 0 if it is not known. */
uint64_t ext_host_of(ext_name name);

/* Ends the job if the route is EXT_ROUTE_NONE because we could not map or connect to the peer. */
void ext_peer_check_reachable(const ext_peer *peer);

/* Unmaps the segments of processes that have left MPI, whose memory stays for as long as they are mapped. */
void ext_peers_release_ended(void);

bool ext_peers_finding(void);
/* Advances the look-ups. Returns whether any is left. */
bool ext_peers_poll(void);

/* For UCX's atomics on this process's own memory. */
void ext_peer_connect_self(void);

/* The `lost` handler. */
void ext_peer_lost(void *peer, const char *cause);

/* For a call that waits for a record from that process: ends the job if the connection to it is lost. */
void ext_peer_check_not_lost(ext_name name);

static inline unsigned ext_peer_rank(const ext_peer *peer)
{
    return ext_name_parts(peer->name).vpid;
}

#endif
