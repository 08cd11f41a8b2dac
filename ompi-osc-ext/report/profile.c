/* The profiles' observer. */
#include "report/profile.h"

#include "base/system.h"
#include "origin/call.h"
#include "origin/completion.h"
#include "origin/op.h"
#include "window/set.h"

#include <stdlib.h>

enum {
    MOST_KIN = 256,
    BARRIER_NS = 2000 * 1000, /* a longer wait in one is for a late rank, and without it would only come later */
    UNSERVED_NS = 200 * 1000  /* far longer than a round trip */
};

struct ext_profiles {
    ext_map live; /* by window */
    ext_profile *kin[MOST_KIN + 1];
    int kin_count;
};

/* NULL once the window's end has been reported. */
static ext_profile *profile_of(const ext_window *window)
{
    return ext_map_pointer(&ext.profiles->live, (uintptr_t)window);
}

static ext_profile_row *row_of(ext_profile *profile, const char *call, enum ext_path path)
{
    for (int i = 0; i < profile->row_count; i++)
        if (profile->rows[i].call == call && profile->rows[i].path == path)
            return &profile->rows[i];
    profile->rows = ext_realloc(profile->rows, ((size_t)profile->row_count + 1) * sizeof *profile->rows);
    profile->rows[profile->row_count] = (ext_profile_row){.call = call, .path = path};
    return &profile->rows[profile->row_count++];
}

static void add_wait(ext_profile *profile, uint64_t key, uint64_t ns)
{
    if (ns)
        ext_map_set(&profile->waits, key, ext_map_get(&profile->waits, key) + ns);
}

/* ---- Kin ---- */

static void destroy(ext_profile *profile)
{
    if (profile->label)
        ext_label_drop(profile->label);
    ext_map_clear(&profile->waits);
    free(profile->rows);
    free(profile);
}

static bool are_kin(const ext_label *a, const ext_label *b)
{
    return !a || (!strcmp(ext_label_name(a), ext_label_name(b)) &&
                  (*ext_label_name(a) || (a->site == b->site && a->flavor == b->flavor)));
}

static void merge(ext_profile *into, ext_profile *from)
{
    into->windows += from->windows;
    into->waited_ns += from->waited_ns;
    into->locked |= from->locked;
    into->free_ns += from->free_ns;
    into->unserved_ns += from->unserved_ns;
    into->moving_ns += from->moving_ns;
    for (const ext_profile_row *row = from->rows; row < from->rows + from->row_count; row++) {
        ext_profile_row *sum = row_of(into, row->call, row->path);
        sum->count += row->count;
        sum->bytes += row->bytes;
        sum->waited_ns += row->waited_ns;
    }
    EXT_MAP_FOREACH (slot, &from->waits)
        add_wait(into, slot->key, slot->value);
    destroy(from);
}

static void add_to_kin(ext_profile *profile)
{
    struct ext_profiles *profiles = ext.profiles;

    for (int i = 0; i < profiles->kin_count; i++) {
        if (are_kin(profiles->kin[i]->label, profile->label)) {
            merge(profiles->kin[i], profile);
            return;
        }
    }
    if (profiles->kin_count == MOST_KIN) {
        ext_label_drop(profile->label);
        profile->label = NULL;
    }
    profiles->kin[profiles->kin_count++] = profile;
}

/* ---- Hooks ---- */

/* Only the barrier of a free tells whether another rank has locked the window. */
static void on_life(ext_window *window, enum ext_moment moment)
{
    ext_profile *profile = moment == EXT_ENTERING ? ext_zalloc(sizeof *profile) : profile_of(window);

    if (moment == EXT_ENTERING) {
        *profile = (ext_profile){.label = ext_label_hold(window), .windows = 1, .last_origin = -1};
        ext_map_set(&ext.profiles->live, (uintptr_t)window, (uintptr_t)profile);
        return;
    }
    profile->locked = window->ever_locked || window->broken || ext_finalizing();
    ext_map_erase(&ext.profiles->live, (uintptr_t)window);
    add_to_kin(profile);
}

static void time_moving(const ext_window *window, enum ext_moment moment)
{
    uint64_t *began = &ext_me()->profile.began;
    const uint64_t now = ext_now_ns();

    if (moment == EXT_LEAVING && *began)
        profile_of(window)->moving_ns += now - *began;
    *began = moment == EXT_ENTERING ? now : 0;
}

static void on_operation(ext_op *op, const ext_call *call, enum ext_moment moment)
{
    (void)call;
    time_moving(op->link->window, moment);
}

static void on_start(ext_op *op, enum ext_path path)
{
    if (!op->bytes)
        return;
    ext_profile_row *row = row_of(profile_of(op->link->window),
                                  ext_operation_text(op->call, op->has_request, op->counter != EXT_NO_COUNTER), path);
    row->count++;
    row->bytes += op->bytes;
}

static bool is_flush(enum ext_sync_name name)
{
    return name >= EXT_SYNC_FLUSH && name <= EXT_SYNC_FLUSH_LOCAL_ALL;
}

/* A call on a combined handle counts for the handle, which has its waits, and for each member. */
static void on_sync(ext_window *window, int rank, const ext_sync *sync, enum ext_moment moment)
{
    (void)rank;
    window->ever_locked |= sync->name == EXT_SYNC_LOCK || sync->name == EXT_SYNC_LOCK_ALL;
    if (is_flush(sync->name) && !sync->nonblocking)
        time_moving(window, moment);
    if (moment != EXT_ENTERING)
        return;
    row_of(profile_of(window), ext_sync_call(*sync), EXT_PATHS)->count++;
    if (window != sync->set && window == ext_set_member(sync->set, 0))
        row_of(profile_of(sync->set), ext_sync_call(*sync), EXT_PATHS)->count++;
}

static void on_record(ext_window *window, ext_peer *from, const ext_message *message)
{
    if (window && message->head.type == EXT_COMPLETE && profile_of(window))
        profile_of(window)->last_origin = ext_window_rank_of(window, from->name);
}

/* In the ranks of the call's window or handle; negative if the wait is for no rank that is known yet. */
static int awaited_rank(const ext_completion *completion)
{
    const ext_obstacle *obstacle = &completion->obstacle;

    if (obstacle->what == EXT_AWAITS_COUNTER || obstacle->rank < 0 || !obstacle->window)
        return -1;
    return ext_translate_rank(obstacle->window, obstacle->rank, completion->sync.set);
}

static void on_wait(const ext_completion *completion, enum ext_moment moment, uint64_t waited_ns)
{
    ext_profile *profile = completion->sync.set ? profile_of(completion->sync.set) : NULL;
    ext_thread *me = ext_me();

    if (!profile)
        return;
    me->profile.began = 0;
    if (moment != EXT_ENTERING && me->profile.rank >= 0)
        add_wait(profile, 1 + (uint64_t)me->profile.rank, waited_ns - me->profile.waited);
    me->profile.waited = waited_ns;
    me->profile.rank = awaited_rank(completion);
    if (moment != EXT_LEAVING)
        return;
    const ext_obstacle *last = &completion->obstacle;
    const int origin = last->what == EXT_AWAITS_COMPLETES ? profile_of(last->window)->last_origin : -1;
    if (origin >= 0)
        add_wait(profile, 1 + (uint64_t)ext_translate_rank(last->window, origin, completion->sync.set), waited_ns);
    row_of(profile, ext_sync_call(completion->sync), EXT_PATHS)->waited_ns += waited_ns;
    profile->waited_ns += waited_ns;
    if (completion->sync.name == EXT_SYNC_FREE)
        profile->free_ns += ext_min(waited_ns, BARRIER_NS);
    if (waited_ns > UNSERVED_NS && last->what == EXT_AWAITS_OPERATIONS && completion->sync.name >= EXT_SYNC_LOCK &&
        completion->sync.name <= EXT_SYNC_FLUSH_NOTIFY)
        profile->unserved_ns += waited_ns;
}

void ext_profiles_open(void)
{
    static const ext_observer observer = {.all_windows = true,
                                          .life = on_life,
                                          .operation = on_operation,
                                          .start = on_start,
                                          .record = on_record,
                                          .sync = on_sync,
                                          .wait = on_wait};
    ext.profiles = ext_zalloc(sizeof *ext.profiles);
    ext_observe(&observer);
}

static int by_time(const void *left, const void *right)
{
    const ext_profile *a = *(ext_profile *const *)left, *b = *(ext_profile *const *)right;
    const uint64_t first = a->waited_ns + a->moving_ns, second = b->waited_ns + b->moving_ns;
    return (first < second) - (first > second);
}

ext_profile *const *ext_profiles_sorted(int *count)
{
    *count = ext.profiles->kin_count;
    qsort(ext.profiles->kin, (size_t)*count, sizeof *ext.profiles->kin, by_time);
    return ext.profiles->kin;
}

void ext_profiles_close(void)
{
    for (int i = 0; i < ext.profiles->kin_count; i++)
        destroy(ext.profiles->kin[i]);
    ext_map_clear(&ext.profiles->live);
    free(ext.profiles);
}
