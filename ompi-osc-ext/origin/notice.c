/* A link counts its notifications from the first, since it may learn only later that its target has arrivals. */
#include "origin/notice.h"

static ext_lanes *map_lanes(ext_link *link, uint32_t count)
{
    if (link->peer == ext.self)
        return ext_inbox_lanes(link->window->inbox);
    return ext_segment_map(link->peer->segment, link->descriptor.notifications, ext_lanes_size(count),
                           &link->notifications_view);
}

/* The bell tells the target where this origin's credit goes, even if all its notifications travel as records. */
static void claim_lane(ext_link *link)
{
    ext_lanes *lanes = map_lanes(link, 0);
    const uint32_t number = atomic_fetch_add_explicit(&lanes->claimed, 1, memory_order_relaxed) + 1;

    if (number > lanes->count)
        ext_fatal("rank %u has no room for this rank's arrivals, as it takes it to be on another host",
                  ext_peer_rank(link->peer));
    link->lane = &map_lanes(link, number)->each[number - 1];
    link->lane->number = number;
    link->lane->rank = link->window->rank;
    ext_lane_ring(link->lane);
}

void ext_link_credit(ext_link *link, uint32_t count)
{
    link->untaken -= (uint16_t)ext_min(count, link->untaken);
}

static void read_credit(ext_link *link)
{
    ext_lane *lane = link->lane;
    const uint32_t credited = atomic_load_explicit(&lane->credited, memory_order_acquire);
    const bool abandoned = atomic_load_explicit(&ext_lanes_of(lane)->abandoned, memory_order_relaxed);

    ext_link_credit(link, abandoned ? link->untaken : credited - lane->redeemed);
    lane->redeemed = credited;
}

bool ext_op_admit(ext_op *op)
{
    ext_link *link = op->link;

    if (op->admitted)
        return true;
    if (link->control) {
        if (!ext_link_describe(link))
            return false;
        if (link->descriptor.has_arrivals && !link->lane)
            claim_lane(link);
        if (ext_link_inbox_full(link))
            read_credit(link);
    } else if (EXT_UNLIKELY(!link->descriptor.version && link->untaken >= EXT_MOST_UNTAKEN / 2)) {
        ext_link_seek_confirmation(link); /* a fetch's result has no descriptor with it */
    }
    if (EXT_UNLIKELY(ext_link_inbox_full(link))) {
        ext_link_close(link); /* later accumulates must not overtake this one */
        return false;
    }
    link->untaken++;
    return op->admitted = true;
}
