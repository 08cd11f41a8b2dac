/* Signals say which call their barrier is for, and after how many fences, so that ranks which disagree don't hang. */
#include "target/barrier.h"

#include "origin/stages.h"
#include "target/breakage.h"

enum { STEPS_BEFORE_CALLING = 4096 };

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
    } else if (cargo == EXT_DESCRIPTOR_ALL ||
               (cargo == EXT_DESCRIPTOR_FIRST && !head.round && !ext_target_of(window)->announced)) {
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
static void note_purpose(ext_window *window, bool odd, uint8_t call, uint32_t fences)
{
    ext_target *target = ext_target_of(window);

    if (EXT_UNLIKELY(target->signals[odd].call &&
                     (target->signals[odd].call != call || target->signals[odd].fences != fences)))
        ext_window_break(window, EXT_CALLS_DIFFER);
    target->signals[odd].call = call;
    target->signals[odd].fences = fences;
}

void ext_barrier_check_not_passed(ext_window *window)
{
    const ext_target *target = ext_target_of(window);
    if (EXT_UNLIKELY(ext_barrier_is_awaited(window) &&
                     !ext_reached(target->signals[target->odd].fences, (uint32_t)window->fences)))
        ext_window_break(window, EXT_CALLS_DIFFER);
}

/* The exchanges of a creation carry values or descriptors to fixed partners. */
static ext_round round_of(const ext_barrier *barrier, const ext_window *window)
{
    const ext_rounds *rounds = barrier->call > EXT_FOR_SHARING ? ext_rounds_of(window) : NULL;
    const ext_round round = ext_round_at(rounds, window, barrier->round);
    return barrier->cargo == EXT_SUFFIX_SUM ? (ext_round){round.from, round.to, round.slot, round.awaited_slot} : round;
}

static ext_record signal_for(const ext_barrier *barrier, const ext_window *window, uint8_t slot)
{
    ext_record head = ext_window_record(window, EXT_SIGNAL, window->rank);

    head.call = (uint8_t)barrier->call;
    head.round = slot;
    head.value = (uint32_t)window->fences;
    head.flags = (uint8_t)(barrier->votes * EXT_VOTE | (ext_target_of(window)->odd ? EXT_ODD : 0));
    return head;
}

static void begin_round(ext_barrier *barrier, ext_window *window, ext_round round)
{
    barrier->begun = true;
    barrier->steps = 0;
    barrier->signalled = round.to < 0 ? NULL : ext_peer_named(ext_window_name(window, round.to));
    if (!barrier->signalled)
        return;
    EXT_ON(window, sending, window, barrier->signalled, EXT_SIGNAL);
    atomic_thread_fence(memory_order_release);
    send_signal(window, barrier->signalled, signal_for(barrier, window, round.slot), barrier->cargo, barrier->values);
    if (barrier->signalled->next)
        ext_channel_send(barrier->signalled);
    barrier->packets = barrier->signalled->packets_made;
}

/* A rank that waits for its child has told nobody yet, so ranks that are in other calls could not notice the mistake.
 * It calls the child, with a signal that counts for nothing and comes before the one that releases it. */
static bool await_signal(ext_barrier *barrier, ext_window *window, ext_round round)
{
    if (round.to < 0 && barrier->steps <= STEPS_BEFORE_CALLING && barrier->steps++ == STEPS_BEFORE_CALLING) {
        const ext_record head = signal_for(barrier, window, EXT_SPARE_SLOT);
        ext_channel_signal(ext_peer_named(ext_window_name(window, round.from)), &head);
    }
    ext_peer_check_not_lost(ext_window_name(window, round.from));
    return ext_blocked(&barrier->completion, EXT_AWAITS_SIGNAL, window, round.from);
}

static void gather(ext_barrier *barrier, const ext_window *window)
{
    const ext_target *target = ext_target_of(window);
    const uint64_t *theirs = target->gathering->values[target->odd][barrier->round];
    uint64_t *values = barrier->values;

    if (barrier->cargo == EXT_OR_OF_VALUES) {
        values[0] |= theirs[0];
        values[1] |= theirs[1];
    } else if (window->rank + ((int64_t)1 << barrier->round) < window->ranks &&
               __builtin_add_overflow(values[0], theirs[0], &values[0])) {
        values[0] = UINT64_MAX;
    }
}

bool ext_stage_barrier(ext_completion *completion)
{
    ext_barrier *barrier = (ext_barrier *)completion;
    ext_window *window = completion->sync.set;
    ext_target *target = ext_target_of(window);
    const bool odd = target->odd;

    if (!barrier->round && !barrier->begun)
        note_purpose(window, odd, (uint8_t)barrier->call, (uint32_t)window->fences);
    for (; !window->broken; barrier->round++) {
        const ext_round round = round_of(barrier, window);
        if (round.to < 0 && round.from < 0)
            break;
        if (!barrier->begun)
            begin_round(barrier, window, round);
        if (round.from >= 0 && !(target->signals[odd].rounds >> round.awaited_slot & 1))
            return await_signal(barrier, window, round);
        if (barrier->signalled && !ext_reached(barrier->signalled->packets_done, barrier->packets))
            return ext_blocked(completion, EXT_AWAITS_TRANSPORT, window, round.to);
        barrier->votes |= target->signals[odd].votes;
        if (barrier->cargo >= EXT_SUFFIX_SUM)
            gather(barrier, window);
        barrier->begun = false;
    }
    target->signals[odd].rounds = target->signals[odd].call = target->signals[odd].votes = 0;
    target->odd = !odd;
    target->announced |= barrier->cargo == EXT_DESCRIPTOR_FIRST || barrier->cargo == EXT_DESCRIPTOR_ALL;
    return true;
}

unsigned ext_pass_barrier(ext_window *window, enum ext_sync_name name, enum ext_barrier_call call, unsigned votes,
                          enum ext_barrier_cargo cargo, uint64_t values[2])
{
    static const ext_stage stages[] = {{.once = ext_stage_barrier}, EXT_END_OF_STAGES};
    ext_barrier barrier;

    ext_barrier_start(&barrier, (ext_sync){.name = name, .set = window, .rank = EXT_ALL_RANKS}, stages, call, cargo);
    barrier.votes = votes;
    barrier.values = values;
    ext_await(&barrier.completion);
    ext_on_sync(&barrier.completion.sync, EXT_LEAVING);
    return barrier.votes;
}

void ext_barrier_signalled(ext_window *window, const ext_message *signal)
{
    ext_target *target = ext_target_of(window);
    const bool odd = signal->head.flags & EXT_ODD;

    if (EXT_UNLIKELY(signal->head.call <= EXT_FOR_SHARING && signal->head.call != ext_creation_barrier(window)))
        ext_window_break(window, EXT_KEYS_DIFFER);
    note_purpose(window, odd, signal->head.call, signal->head.value);
    ext_barrier_check_not_passed(window);
    EXT_ASSERT(window->broken || !(target->signals[odd].rounds >> signal->head.round & 1));
    target->signals[odd].rounds |= 1U << signal->head.round;
    target->signals[odd].votes |= signal->head.flags / EXT_VOTE;
    if (!(signal->head.flags & EXT_HAS_VALUES)) {
        if (signal->head.data_size)
            ext_link_learn(ext_link_to(window, signal->head.rank), signal->data);
    } else if (target->gathering) {
        memcpy(target->gathering->values[odd][signal->head.round], signal->data, signal->head.data_size);
    }
}

/* The completion's rank is the root. */
static bool passed_on(ext_completion *completion)
{
    ext_window *window = completion->sync.set;
    const struct ext_gathering *gathering = ext_target_of(window)->gathering;
    const int root = completion->sync.rank;
    const int64_t place = ((int64_t)window->rank - root + window->ranks) % window->ranks;
    ext_record head = ext_window_record(window, EXT_ANNOUNCE, root);

    if (place && !gathering->announced && !window->broken) {
        const int64_t parent = place - ((int64_t)1 << (63 - __builtin_clzll((uint64_t)place)));
        return ext_blocked(completion, EXT_AWAITS_SIGNAL, window, (int)((parent + root) % window->ranks));
    }
    head.data_size = sizeof(ext_descriptor);
    for (int64_t distance = 1; place + distance < window->ranks && !window->broken; distance *= 2) {
        if (distance <= place)
            continue;
        ext_link *child = ext_link_to(window, (int)((window->rank + distance) % window->ranks));
        memcpy(ext_channel_append(child->peer, &head, NULL), place ? &gathering->announcement : &window->own,
               head.data_size);
        ext_completion_add(completion, child);
    }
    return true;
}

void ext_announce(ext_window *window, int root)
{
    static const ext_stage stages[] = {
        {.once = passed_on}, {.each = ext_stage_send}, {.each = ext_stage_drained}, EXT_END_OF_STAGES};
    ext_completion completion;

    ext_completion_start(&completion, (ext_sync){.name = EXT_SYNC_CREATE, .set = window, .rank = root}, stages);
    ext_await(&completion);
}

void ext_announced(ext_window *window, const ext_message *announcement)
{
    struct ext_gathering *gathering = ext_target_of(window)->gathering;
    if (!gathering)
        return;
    gathering->announced = true;
    memcpy(&gathering->announcement, announcement->data, sizeof(ext_descriptor));
    ext_link_learn(ext_link_to(window, announcement->head.rank), announcement->data);
}
