/* A rank can be at most one barrier ahead of another, so signals are filed by the parity of their barrier.
 * They say which call their barrier is for, and after how many fences, so that ranks which disagree don't hang. */
#include "target/barrier.h"

#include "base/wait.h"
#include "target/breakage.h"

static ext_peer *peer_at(const ext_window *window, int64_t rank)
{
    return ext_peer_named(ext_window_name(window, (int)(rank < window->ranks ? rank : rank - window->ranks)));
}

void ext_append_described(const ext_window *window, ext_peer *peer, ext_record head)
{
    const bool useful = peer->route != EXT_ROUTE_RING &&
                        (window->flavor == MPI_WIN_FLAVOR_CREATE || window->flavor == MPI_WIN_FLAVOR_ALLOCATE);
    head.data_size = useful ? sizeof window->own : 0;
    void *data = ext_channel_append(peer, &head, NULL);
    if (useful)
        memcpy(data, &window->own, sizeof window->own);
}

static void send_signal(const ext_window *window, ext_peer *peer, ext_record head, enum ext_barrier_cargo cargo,
                        const uint64_t values[2])
{
    if (cargo >= EXT_SUFFIX_SUM) {
        head.flags |= EXT_HAS_VALUES;
        head.data_size = 2 * sizeof *values;
        memcpy(ext_channel_append(peer, &head, NULL), values, head.data_size);
    } else if (cargo == EXT_DESCRIPTOR_ALL || (cargo == EXT_DESCRIPTOR_FIRST && !head.round && !window->announced)) {
        ext_append_described(window, peer, head);
    } else {
        ext_channel_signal(peer, &head);
    }
}

enum ext_barrier_call ext_creation_barrier(const ext_window *window)
{
    const uint32_t *hints = window->hints.of;
    if (window->flavor == MPI_WIN_FLAVOR_SHARED && !hints[EXT_HINT_NONCONTIGUOUS])
        return EXT_FOR_SHARING;
    return hints[EXT_HINT_EAGER] && hints[EXT_HINT_ONLY_RANK] == EXT_NO_RANK &&
                   !(hints[EXT_HINT_SAME_SIZE] && hints[EXT_HINT_SAME_UNIT])
               ? EXT_FOR_EXCHANGE
               : 0;
}

/* For this rank's part in a barrier, and for each signal. */
static void note_purpose(ext_window *window, bool odd, const ext_record *head)
{
    if (EXT_UNLIKELY(window->signal_call[odd] &&
                     (window->signal_call[odd] != head->call || window->signal_fences[odd] != head->value)))
        ext_window_break(window, EXT_CALLS_DIFFER);
    window->signal_call[odd] = head->call;
    window->signal_fences[odd] = head->value;
}

void ext_barrier_check_not_passed(ext_window *window)
{
    const bool odd = window->signal_parity;
    if (EXT_UNLIKELY(window->signal_call[odd] && !ext_reached(window->signal_fences[odd], (uint32_t)window->fences)))
        ext_window_break(window, EXT_CALLS_DIFFER);
}

unsigned ext_barrier(ext_window *window, enum ext_barrier_call call, unsigned votes, enum ext_barrier_cargo cargo,
                     uint64_t values[2])
{
    const bool odd = window->signal_parity;
    ext_record head = ext_window_record(window, EXT_SIGNAL, window->rank);

    head.call = (uint8_t)call;
    head.value = (uint32_t)window->fences;
    note_purpose(window, odd, &head);
    atomic_thread_fence(memory_order_release);
    for (int64_t distance = 1; distance < window->ranks && !window->broken; distance *= 2, head.round++) {
        ext_peer *peer =
            peer_at(window, window->rank + (cargo == EXT_SUFFIX_SUM ? window->ranks - distance : distance));
        head.flags = (uint8_t)(votes * EXT_VOTE | (odd ? EXT_ODD : 0));
        send_signal(window, peer, head, cargo, values);
        if (peer->first)
            ext_channel_drain(peer);
        EXT_WAIT_UNTIL(window->signals[odd] >> head.round & 1 || window->broken);
        votes |= window->signal_votes[odd];
        if (cargo == EXT_SUFFIX_SUM && window->rank + distance < window->ranks &&
            __builtin_add_overflow(values[0], window->gathering->values[odd][head.round][0], &values[0]))
            values[0] = UINT64_MAX;
        for (int i = 0; cargo == EXT_OR_OF_VALUES && i < 2; i++)
            values[i] |= window->gathering->values[odd][head.round][i];
    }
    window->signals[odd] = window->signal_call[odd] = window->signal_votes[odd] = 0;
    window->signal_parity = !odd;
    window->announced |= cargo == EXT_DESCRIPTOR_FIRST || cargo == EXT_DESCRIPTOR_ALL;
    return votes;
}

void ext_barrier_signalled(ext_window *window, const ext_message *signal)
{
    const bool odd = signal->head.flags & EXT_ODD;

    if (EXT_UNLIKELY(signal->head.call <= EXT_FOR_SHARING && signal->head.call != ext_creation_barrier(window)))
        ext_window_break(window, EXT_KEYS_DIFFER);
    note_purpose(window, odd, &signal->head);
    ext_barrier_check_not_passed(window);
    window->signals[odd] |= 1U << signal->head.round;
    window->signal_votes[odd] |= signal->head.flags / EXT_VOTE;
    if (!(signal->head.flags & EXT_HAS_VALUES)) {
        if (signal->head.data_size)
            ext_link_learn(ext_link_to(window, signal->head.rank), signal->data);
    } else if (window->gathering) {
        memcpy(window->gathering->values[odd][signal->head.round], signal->data, signal->head.data_size);
    }
}

void ext_announce(ext_window *window, int root)
{
    struct ext_gathering *gathering = window->gathering;
    const int64_t place = ((int64_t)window->rank - root + window->ranks) % window->ranks;
    ext_record head = ext_window_record(window, EXT_ANNOUNCE, root);

    head.data_size = sizeof(ext_descriptor);
    EXT_WAIT_UNTIL(!place || gathering->announced || window->broken);
    for (int64_t distance = 1; place + distance < window->ranks && !window->broken; distance *= 2) {
        if (distance <= place)
            continue;
        ext_peer *peer = peer_at(window, window->rank + distance);
        memcpy(ext_channel_append(peer, &head, NULL), place ? &gathering->announcement : &window->own, head.data_size);
        ext_channel_drain(peer);
    }
}

void ext_announced(ext_window *window, const ext_message *announcement)
{
    if (!window->gathering)
        return;
    window->gathering->announced = true;
    memcpy(&window->gathering->announcement, announcement->data, sizeof(ext_descriptor));
    ext_link_learn(ext_link_to(window, announcement->head.rank), announcement->data);
}
