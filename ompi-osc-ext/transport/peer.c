/* Finding peers, and choosing the route to each. A process publishes a card, and its UCX address if it has one,
 * followed by a byte that says whether it has RDMA.
 *
 * If a process of its job needs its door, it opens that before the card is out. Of other jobs it knows nothing, so it
 * opens the door for the first window that it shares with one, and then publishes whether that has worked. */
#include "transport/peer.h"

#include "base/report.h"
#include "base/settings.h"
#include "transport/launcher.h"
#include "transport/shm/cma.h"
#include "transport/shm/door.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define CARD_KEY "osc.ext.card"
#define ADDRESS_KEY "osc.ext.ucx"
#define DOOR_KEY "osc.ext.door"

/* Host names can repeat across machines, and the boot id across containers on one. Containers may also have names of
 * their own, so within a job the launcher's word counts too. */
typedef struct {
    uint64_t name, boot; /* boot is 0 if it could not be read */
    uint64_t company;    /* stands for the job and its ranks on the host; 0 if they are not known */
} host_id;

typedef struct {
    host_id host;
    uint32_t shared_memory; /* the parameter, which must be on at both ends */
    uint32_t lacks_cma;
    ext_segment_card segment;
} card;

/* What a process has published, where the launcher exchanges only once. */
typedef struct {
    void *card, *address;
    size_t card_size, address_size;
} fetched;

struct ext_peers {
    ext_map by_name, lost;
    ext_list finding; /* those whose look-up is under way */
    host_id this_host;
    bool started, address_published, door_published, meets_other_jobs;
    const char *ucx_failure; /* at an early start */
    ext_map fetched;         /* by name */
    uint64_t *hosts;         /* by rank in the job, as far as they have been asked for */
};

void ext_peers_open(void)
{
    ext.peers = ext_zalloc(sizeof *ext.peers);
    ext_list_init(&ext.peers->finding);
}

static host_id identify_host(void)
{
    char boot[64] = "";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (file) {
        if (!fgets(boot, sizeof boot, file))
            boot[0] = '\0';
        (void)fclose(file);
    }
    char *ranks = ext_launcher_local_ranks();
    const uint64_t company = ranks ? ext_mix(ext_hash_text(ranks) + OPAL_PROC_MY_NAME.jobid) : 0;
    free(ranks);
    return (host_id){ext_hash_text(opal_process_info.nodename), ext_hash_text(boot), company};
}

static const host_id *this_host(void)
{
    if (!ext.peers->this_host.name)
        ext.peers->this_host = identify_host();
    return &ext.peers->this_host;
}

static bool is_this_host(host_id host)
{
    const host_id *own = this_host();
    return (host.name == own->name || (host.company && host.company == own->company)) &&
           (host.boot == own->boot || !host.boot || !own->boot);
}

static ext_peer *add_peer(ext_name name)
{
    ext_peer *peer = ext_zalloc(sizeof *peer);
    peer->name = name;
    ext_map_set(&ext.peers->by_name, name, (uintptr_t)peer);
    return peer;
}

static void open_door(void)
{
    const int error = ext.segment->header && !ext.segment->door ? ext_door_open() : 0;
    if (error)
        ext_warn("cannot offer this rank's memory on a Unix socket, for ranks that may not open its /proc/PID/fd: %s",
                 strerror(error));
}

/* A process that fails here still publishes, so that its peers learn of that and don't wait. */
static void publish_card(bool with_door)
{
    const int error = ext.segment->header ? 0 : ext_segment_create();
    if (error)
        ext_warn("cannot make a shared-memory segment: %s. %s", strerror(error), ext_segment_advice(error));
    if (with_door)
        open_door();
    if (ext_settings.cma && ext_settings.shared_memory)
        ext_cma_allow();
    ext.lacks_cma = !ext_settings.cma || error || !ext_cma_is_likely();
    ext.self = add_peer(ext_name_of(OPAL_PROC_MY_NAME));
    ext.self->same_host = true;
    ext.self->route = error ? EXT_ROUTE_NONE : EXT_ROUTE_RING;
    ext.self->segment = error ? NULL : ext.segment;
    const card own = {.host = *this_host(),
                      .shared_memory = ext_settings.shared_memory,
                      .lacks_cma = ext.lacks_cma,
                      .segment = ext.segment->card};
    ext_bootstrap_publish(CARD_KEY, &own, sizeof own);
}

/* Returns NULL, or why UCX does not start. */
static const char *publish_address(ext_ucx_handlers handlers)
{
    const char *cause = ext_ucx_start(handlers);
    if (cause)
        return cause;
    size_t size;
    const void *address = ext_ucx_address(&size);
    char *published = memcpy(ext_alloc(size + 1), address, size);
    published[size] = (char)ext.ucx->has_rdma;
    ext_bootstrap_publish(ADDRESS_KEY, published, size + 1);
    free(published);
    ext.peers->address_published = true;
    return NULL;
}

/* The others' marks have not come yet, so nothing says whether the door is needed. */
void ext_peers_publish_early(ext_ucx_handlers handlers)
{
    const int neighbours = opal_process_info.num_local_peers;

    publish_card(neighbours > 0);
    if (neighbours + 1 < ompi_proc_world_size() || !ext_settings.shared_memory) {
        ext_ucx_settle_hooks();
        ext.peers->ucx_failure = publish_address(handlers);
    }
}

/* The kernel refuses CMA wherever it refuses /proc, and a target must know that before an origin needs it. */
EXT_OUT_OF_LINE static void start(void)
{
    const enum ext_likeness circles = ext_bootstrap_compare_marks(ext_circle());

    if (!ext.self)
        publish_card(circles != EXT_ALL_ALIKE);
    ext.lacks_cma |= circles == EXT_SOME_UNLIKE;
    ext.peers->started = true;
}

EXT_OUT_OF_LINE static void start_network(ext_ucx_handlers handlers)
{
    const char *cause = ext.peers->ucx_failure ? ext.peers->ucx_failure : publish_address(handlers);
    if (cause)
        ext_fatal("cannot start UCX, which carries windows between hosts: %s. Check UCX_TLS and UCX_NET_DEVICES "
                  "against `ucx_info -d`",
                  cause);
}

int ext_peers_start(bool network, ext_ucx_handlers handlers)
{
    struct ext_peers *peers = ext.peers;

    if (EXT_UNLIKELY(!peers->started))
        start();
    if (EXT_UNLIKELY(peers->meets_other_jobs && !peers->door_published)) {
        open_door();
        ext_bootstrap_publish(DOOR_KEY, &(char){ext.segment->door != NULL}, 1);
        peers->door_published = true;
    }
    if (network && !peers->address_published)
        start_network(handlers);
    return ext.self->segment ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

/* A progress thread may be the first to need the peer, and must not call such a launcher. */
static void fetch(ext_name name, bool on_this_host)
{
    const unsigned rank = ext_name_parts(name).vpid;
    fetched *values = ext_zalloc(sizeof *values);

    ext_map_set(&ext.peers->fetched, name, (uintptr_t)values);
    values->card = ext_launcher_get(name, CARD_KEY, &values->card_size);
    if (!values->card)
        ext_fatal("rank %u has not loaded this component. Give all ranks the same paths and parameters", rank);
    if (!ext.peers->address_published || (on_this_host && ext_settings.shared_memory))
        return;
    values->address = ext_launcher_get(name, ADDRESS_KEY, &values->address_size);
    if (!values->address)
        ext_fatal("rank %u has not started UCX. Check its UCX_TLS and UCX_NET_DEVICES against `ucx_info -d`", rank);
    if (!on_this_host)
        ext_host_of(name);
}

/* Open MPI goes by the launcher's list of the host's ranks, even where that is another host's. */
bool ext_peer_expect(ext_name name, bool on_this_host)
{
    if (ext_name_parts(name).jobid != OPAL_PROC_MY_NAME.jobid) {
        ext.peers->meets_other_jobs = true;
        return on_this_host;
    }
    if (!this_host()->company && ext_host_of(name))
        on_this_host = ext_host_of(name) == ext_host_of(ext_name_of(OPAL_PROC_MY_NAME));
    if (ext_launcher_exchanges_once() && !ext_map_get(&ext.peers->fetched, name))
        fetch(name, on_this_host);
    return on_this_host;
}

static void look_up(ext_peer *peer, const char *key)
{
    if (!ext_launcher_exchanges_once())
        peer->lookup = ext_lookup_start(peer->name, key);
}

/* NULL until the value is there. */
static const void *looked_up(const ext_peer *peer, size_t *size)
{
    if (peer->lookup)
        return ext_lookup_poll(peer->lookup, size);
    const fetched *values = ext_map_pointer(&ext.peers->fetched, peer->name);
    if (!values)
        return NULL;
    *size = peer->card_read ? values->address_size : values->card_size;
    return peer->card_read ? values->address : values->card;
}

EXT_OUT_OF_LINE static ext_peer *start_finding(ext_name name)
{
    ext_peer *peer = add_peer(name);
    look_up(peer, CARD_KEY);
    ext_list_add(&ext.peers->finding, &peer->finding);
    return peer;
}

ext_peer *ext_peer_if_known(ext_name name)
{
    return ext_map_pointer(&ext.peers->by_name, name);
}

ext_peer *ext_peer_named(ext_name name)
{
    ext_peer *peer = ext_peer_if_known(name);
    return EXT_LIKELY(peer) ? peer : start_finding(name);
}

uint64_t ext_host_of(ext_name name)
{
    if (!ext.peers->hosts)
        ext.peers->hosts = ext_zalloc((size_t)ompi_proc_world_size() * sizeof(uint64_t));
    uint64_t *host = &ext.peers->hosts[ext_name_parts(name).vpid];
    if (!*host)
        *host = ext_launcher_host(name);
    return *host;
}

/* A process of another job may have exited before its look-up ends, so the job goes on unless it is needed. */
EXT_PRINTF(2) static void give_up(ext_peer *peer, const char *format, ...)
{
    enum { ROOM = 400 };
    va_list arguments;

    peer->route = EXT_ROUTE_NONE;
    peer->obstacle = ext_alloc(ROOM);
    va_start(arguments, format);
    (void)vsnprintf(peer->obstacle, ROOM, format, arguments);
    va_end(arguments);
}

void ext_peer_check_reachable(const ext_peer *peer)
{
    if (peer->obstacle)
        ext_fatal("%s", peer->obstacle);
}

static void choose_ring(ext_peer *peer)
{
    const int refused = ext_settings.cma ? ext_cma_probe(peer->segment) : 0;
    peer->cma = ext_settings.cma && !refused;
    ext.lacks_cma |= !peer->cma;
    peer->route = EXT_ROUTE_RING;
    ext_verbose(1, "rank %u is on this host: load/store on mapped memory, and %s%s for the rest", ext_peer_rank(peer),
                peer->cma  ? "cross-memory attach"
                : !refused ? "messages (osc_ext_cma is 0)"
                           : "messages, because cross-memory attach is refused: ",
                refused ? strerror(refused) : "");
}

static void attach(ext_peer *peer)
{
    const int error = ext_segment_open(&peer->mapped);
    const bool refused = error == EACCES || error == EPERM;

    peer->awaits_door = refused && !peer->awaits_door && !peer->mapped.card.has_door &&
                        ext_name_parts(peer->name).jobid != OPAL_PROC_MY_NAME.jobid;
    peer->segment = error ? NULL : &peer->mapped;
    if (peer->awaits_door || !ext_settings.shared_memory)
        return;
    if (!error) {
        choose_ring(peer);
    } else if (error == EOWNERDEAD) {
        give_up(peer, "cannot map the memory of rank %u. %s", ext_peer_rank(peer), ext_segment_advice(error));
    } else {
        give_up(peer, "cannot map the memory of rank %u: %s. %s", ext_peer_rank(peer), strerror(error),
                ext_segment_advice(error));
        if (error != ENOENT && error != ESRCH) /* it is alive, and may load from our memory */
            ext_peer_check_reachable(peer);
    }
}

static void read_card(ext_peer *peer, const card *theirs)
{
    peer->card_read = true;
    peer->same_host = is_this_host(theirs->host);
    if (theirs->segment.fd < 0) {
        peer->route = EXT_ROUTE_NONE;
    } else if (peer->same_host) {
        if (theirs->shared_memory != ext_settings.shared_memory)
            ext_fatal("osc_ext_shared_memory differs between this rank and rank %u", ext_peer_rank(peer));
        ext.lacks_cma |= theirs->lacks_cma;
        peer->mapped.card = theirs->segment;
        attach(peer);
    } else if (!ext.peers->address_published) {
        ext_fatal("Open MPI places rank %u on this host, but its host name differs. Run with "
                  "--mca osc_ext_shared_memory 0",
                  ext_peer_rank(peer));
    }
}

/* To report a peer's failure, UCX does without its shared-memory transports, and without the lanes for put and get of
 * some devices. With those a failure ends the job by itself. */
static bool connect_ucx(ext_peer *peer, const void *address)
{
    const char *cause;
    peer->endpoint = ext_ucx_connect(address, !peer->same_host && !peer->rdma, peer, &cause);
    if (!peer->endpoint)
        give_up(peer, "UCX cannot reach rank %u: %s. Check UCX_TLS and UCX_NET_DEVICES against `ucx_info -d`",
                ext_peer_rank(peer), cause);
    return peer->endpoint;
}

static void choose_ucx(ext_peer *peer, const char *address, size_t size)
{
    peer->rdma = ext.ucx->has_rdma && address[size - 1];
    if (!connect_ucx(peer, address))
        return;
    peer->route = EXT_ROUTE_UCX;
    ext_verbose(1, "rank %u is reached through UCX, because %s: active messages%s", ext_peer_rank(peer),
                peer->same_host ? "osc_ext_shared_memory is 0" : "it is on another host",
                ext_settings.ucx_rma == EXT_UCX_RMA_NEVER                  ? " only (osc_ext_ucx_rma is never)"
                : ext_settings.ucx_rma == EXT_UCX_RMA_ALWAYS || peer->rdma ? ", put and get"
                : peer->same_host                                          ? ", and put and get on allocated windows"
                                  : " only, since no transport to it has RDMA");
}

void ext_peer_connect_self(void)
{
    size_t size;
    if (!ext.self->endpoint && !connect_ucx(ext.self, ext_ucx_address(&size)))
        ext_peer_check_reachable(ext.self);
}

static void advance(ext_peer *peer)
{
    size_t size;
    const char *value = looked_up(peer, &size);
    if (!value)
        return;
    if (peer->awaits_door) {
        peer->mapped.card.has_door = *value != 0;
        attach(peer);
    } else if (peer->card_read) {
        choose_ucx(peer, value, size);
    } else if (size == sizeof(card)) {
        read_card(peer, (const card *)value);
    } else {
        ext_fatal("rank %u runs another release of this component", ext_peer_rank(peer));
    }
    ext_lookup_end(peer->lookup);
    peer->lookup = NULL;
    if (peer->route == EXT_ROUTE_UNKNOWN)
        look_up(peer, peer->awaits_door ? DOOR_KEY : ADDRESS_KEY);
    else
        ext_list_remove(&peer->finding);
}

bool ext_peers_finding(void)
{
    return !ext_list_empty(&ext.peers->finding);
}

bool ext_peers_poll(void)
{
    EXT_LIST_FOREACH (node, &ext.peers->finding)
        advance(EXT_CONTAINER(node, ext_peer, finding));
    return !ext_list_empty(&ext.peers->finding);
}

/* Barriers and posts reach a peer without a link, so a loss is passed over only if the peer may just have exited. */
void ext_peer_lost(void *argument, const char *cause)
{
    ext_peer *peer = argument;
    if (peer->links && !ext_finalizing())
        ext_note_loss("lost the connection to rank %u, which shares a window with this one: %s", ext_peer_rank(peer),
                      cause);
    else if (ext_must_be_running(peer->name))
        ext_note_loss("lost the connection to rank %u: %s", ext_peer_rank(peer), cause);
    peer->route = EXT_ROUTE_NONE;
    ext_map_set(&ext.peers->lost, peer->name, 1);
}

void ext_peer_check_not_lost(ext_name name)
{
    if (EXT_UNLIKELY(ext.peers->lost.used) && ext_map_get(&ext.peers->lost, name) && !ext_finalizing())
        ext_note_loss("lost the connection to rank %u, for which a call is waiting", ext_name_parts(name).vpid);
}

void ext_peers_visit(void (*each)(ext_peer *peer))
{
    EXT_MAP_FOREACH (slot, &ext.peers->by_name)
        each((ext_peer *)(uintptr_t)slot->value);
}

static void release_if_ended(ext_peer *peer)
{
    if (peer->links || !peer->mapped.header || !atomic_load(&peer->mapped.header->directory.closed))
        return;
    ext_errands_destroy(&peer->errands);
    ext_segment_close(&peer->mapped);
    peer->segment = NULL;
    peer->ended = true;
    peer->route = EXT_ROUTE_NONE;
}

void ext_peers_release_ended(void)
{
    ext_peers_visit(release_if_ended);
}

/* A process of this job that is ending needs nothing more, and may be gone before it could acknowledge a close. */
void ext_peers_disconnect(bool all_came)
{
    EXT_MAP_FOREACH (slot, &ext.peers->by_name) {
        ext_peer *peer = (ext_peer *)(uintptr_t)slot->value;
        const bool is_ending = all_came && ext_name_parts(peer->name).jobid == OPAL_PROC_MY_NAME.jobid;
        if (peer->endpoint && (!is_ending || peer->links))
            ext_ucx_disconnect(peer->endpoint);
        peer->endpoint = NULL;
    }
    ext_ucx_await_disconnects();
}

static void destroy(ext_peer *peer)
{
    ext_lookup_end(peer->lookup);
    ext_errands_destroy(&peer->errands);
    ext_segment_close(&peer->mapped);
    free(peer->obstacle);
    free(peer);
}

void ext_peers_close(void)
{
    ext_peers_visit(destroy);
    ext_map_clear(&ext.peers->by_name);
    ext_map_clear(&ext.peers->lost);
    EXT_MAP_FOREACH (slot, &ext.peers->fetched) {
        fetched *values = (fetched *)(uintptr_t)slot->value;
        free(values->card);
        free(values->address);
        free(values);
    }
    ext_map_clear(&ext.peers->fetched);
    free(ext.peers->hosts);
    free(ext.peers);
    ext.self = NULL;
}
