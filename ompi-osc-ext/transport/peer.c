/* Finding peers, and choosing the route to each. A process publishes a card, and its UCX address if it has one,
 * followed by a byte that says whether it has RDMA. */
#include "transport/peer.h"

#include "base/report.h"
#include "base/settings.h"
#include "transport/launcher.h"
#include "transport/shm/cma.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define CARD_KEY "osc.ext.card"
#define ADDRESS_KEY "osc.ext.ucx"

/* Host names can repeat across machines, and the boot id across containers on one. */
typedef struct {
    uint64_t name, boot; /* boot is 0 if it could not be read */
} host_id;

typedef struct {
    host_id host;
    uint32_t shared_memory; /* the parameter, which must be on at both ends */
    uint32_t lacks_cma;
    ext_segment_card segment;
} card;

struct ext_peers {
    ext_map by_name, lost;
    ext_list finding; /* those whose look-up is under way */
    host_id this_host;
    bool address_published;
    uint64_t *hosts; /* by rank in the job, as far as they have been asked for */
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
    return (host_id){ext_hash_text(opal_process_info.nodename), ext_hash_text(boot)};
}

static bool is_this_host(host_id host)
{
    return host.name == ext.peers->this_host.name &&
           (host.boot == ext.peers->this_host.boot || !host.boot || !ext.peers->this_host.boot);
}

static ext_peer *add_peer(ext_name name)
{
    ext_peer *peer = ext_zalloc(sizeof *peer);
    peer->name = name;
    ext_map_set(&ext.peers->by_name, name, (uintptr_t)peer);
    return peer;
}

/* A process that fails here still publishes, so that its peers learn of that and don't wait. */
static void publish_card(void)
{
    const int error = ext.segment->header ? 0 : ext_segment_create();
    if (error)
        ext_warn("cannot make a shared-memory segment: %s. %s", strerror(error), ext_segment_advice(error));
    if (ext_settings.cma && ext_settings.shared_memory)
        ext_cma_allow();
    ext.lacks_cma = !ext_settings.cma || error || !ext_cma_is_likely();
    ext.peers->this_host = identify_host();
    ext.self = add_peer(ext_name_of(OPAL_PROC_MY_NAME));
    ext.self->same_host = true;
    ext.self->route = error ? EXT_ROUTE_NONE : EXT_ROUTE_RING;
    ext.self->segment = error ? NULL : ext.segment;
    const card own = {.host = ext.peers->this_host,
                      .shared_memory = ext_settings.shared_memory,
                      .lacks_cma = ext.lacks_cma,
                      .segment = ext.segment->card};
    ext_bootstrap_publish(CARD_KEY, &own, sizeof own);
}

static void publish_address(ext_ucx_handlers handlers)
{
    const char *cause = ext_ucx_start(handlers);
    if (cause)
        ext_fatal("cannot start UCX, which carries windows between hosts: %s. Check UCX_TLS and UCX_NET_DEVICES "
                  "against `ucx_info -d`",
                  cause);
    size_t size;
    const void *address = ext_ucx_address(&size);
    char *published = memcpy(ext_alloc(size + 1), address, size);
    published[size] = (char)ext.ucx->has_rdma;
    ext_bootstrap_publish(ADDRESS_KEY, published, size + 1);
    free(published);
}

int ext_peers_start(bool network, ext_ucx_handlers handlers)
{
    if (!ext.self)
        publish_card();
    if (network && !ext.peers->address_published)
        publish_address(handlers);
    ext.peers->address_published |= network;
    return ext.self->segment ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

EXT_OUT_OF_LINE static ext_peer *start_finding(ext_name name)
{
    ext_peer *peer = add_peer(name);
    peer->lookup = ext_lookup_start(name, CARD_KEY);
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

static void read_card(ext_peer *peer, const card *theirs)
{
    peer->card_read = true;
    peer->same_host = is_this_host(theirs->host);
    if (theirs->segment.fd < 0) {
        peer->route = EXT_ROUTE_NONE;
        return;
    }
    if (peer->same_host) {
        if (theirs->shared_memory != ext_settings.shared_memory)
            ext_fatal("osc_ext_shared_memory differs between this rank and rank %u", ext_peer_rank(peer));
        ext.lacks_cma |= theirs->lacks_cma;
        peer->mapped.card = theirs->segment;
        const int error = ext_segment_open(&peer->mapped);
        peer->segment = error ? NULL : &peer->mapped;
        if (error && ext_settings.shared_memory) {
            if (error == EOWNERDEAD)
                give_up(peer, "cannot map the memory of rank %u. %s", ext_peer_rank(peer), ext_segment_advice(error));
            else
                give_up(peer, "cannot map the memory of rank %u through /proc/%d/fd: %s. %s", ext_peer_rank(peer),
                        theirs->segment.pid, strerror(error), ext_segment_advice(error));
            if (error != EOWNERDEAD && error != ENOENT &&
                error != ESRCH) /* it is alive, and may load from our memory */
                ext_peer_check_reachable(peer);
            return;
        }
    }
    if (peer->same_host && ext_settings.shared_memory)
        choose_ring(peer);
    else if (!ext.peers->address_published)
        ext_fatal("Open MPI places rank %u on this host, but its host name differs. Run with "
                  "--mca osc_ext_shared_memory 0",
                  ext_peer_rank(peer));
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
    const void *value = ext_lookup_poll(peer->lookup, &size);
    if (!value)
        return;
    if (peer->card_read)
        choose_ucx(peer, value, size);
    else if (size == sizeof(card))
        read_card(peer, value);
    else
        ext_fatal("rank %u runs another release of this component", ext_peer_rank(peer));
    ext_lookup_end(peer->lookup);
    peer->lookup = peer->route == EXT_ROUTE_UNKNOWN ? ext_lookup_start(peer->name, ADDRESS_KEY) : NULL;
    if (!peer->lookup)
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
    free(ext.peers->hosts);
    free(ext.peers);
    ext.self = NULL;
}
