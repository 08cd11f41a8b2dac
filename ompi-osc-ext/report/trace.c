/* osc_ext_trace: collects this rank's part of the timeline. */
#include "report/observers.h"

#include "base/settings.h"
#include "base/system.h"
#include "origin/call.h"
#include "origin/completion.h"
#include "origin/op.h"
#include "report/timeline.h"

#include <stdlib.h>
#include <time.h>

enum {
    JOB_SLICES = 400 * 1000, /* are shared out among the ranks, */
    FEWEST_SLICES = 1000,    /* within these bounds */
    MOST_SLICES = 100 * 1000,
    SHORTEST_NS = 4 /* so that an arrow's end fits inside */
};

/* The keys of a window's open epochs. A lock's is the last plus its target's rank. */
enum { ACCESS = 1, EXPOSURE, LOCK };

typedef struct {
    ext_label *label;
    uint64_t scope;
    const char *access; /* the name of that epoch */
    ext_map epochs;     /* their starts */
} traced;

typedef struct {
    uint16_t number;
    uint64_t operation_began, call_began;
    enum ext_sync_name call;
    const ext_op *op; /* whose call this thread is in, and */
    enum ext_path path;
} track;

struct ext_trace {
    ext_timeline timeline;
    size_t limit;    /* of the slices, and of the arrows */
    uint64_t offset; /* from ext_now_ns to real time */
    ext_map windows, tracks;
};

static uint64_t now(void)
{
    return ext_now_ns() + ext.trace->offset;
}

static traced *traced_of(const ext_window *window)
{
    return ext_map_pointer(&ext.trace->windows, (uintptr_t)window);
}

static track *own_track(void)
{
    track *own = ext_map_pointer(&ext.trace->tracks, (uintptr_t)ext_me());

    if (!own) {
        own = ext_zalloc(sizeof *own);
        own->number = (uint16_t)ext.trace->timeline.threads++;
        ext_map_set(&ext.trace->tracks, (uintptr_t)ext_me(), (uintptr_t)own);
    }
    return own;
}

static ext_slice slice_until_now(const traced *window, enum ext_slice_kind kind, const char *name, uint64_t start)
{
    return (ext_slice){.start = start,
                       .end = ext_max(now(), start + SHORTEST_NS),
                       .name = name,
                       .label = window->label,
                       .scope = window->scope,
                       .rank = -1,
                       .counter = EXT_NO_COUNTER,
                       .thread = own_track()->number,
                       .kind = kind};
}

static bool add(const ext_slice *slice)
{
    ext_timeline *timeline = &ext.trace->timeline;

    if (timeline->slice_count == ext.trace->limit) {
        timeline->dropped++;
        return false;
    }
    timeline->slices[timeline->slice_count++] = *slice;
    slice->label->holds++;
    return true;
}

/* ---- Epochs ---- */

static void end_epoch(traced *window, uint64_t key)
{
    const uint64_t start = ext_map_get(&window->epochs, key);

    if (!start)
        return;
    ext_slice slice = slice_until_now(window, EXT_SLICE_EPOCH,
                                      key == ACCESS     ? window->access
                                      : key == EXPOSURE ? "exposure epoch"
                                                        : "lock epoch",
                                      start);
    slice.rank = key >= LOCK ? (int32_t)(key - LOCK) : -1;
    add(&slice);
    ext_map_erase(&window->epochs, key);
}

static void begin_access(traced *window, const char *name)
{
    window->access = name;
    ext_map_set(&window->epochs, ACCESS, now());
}

/* A fence that another kind of epoch follows has opened none. */
static void follow_epochs(traced *window, int rank, const ext_sync *sync)
{
    static const char fence_epoch[] = "fence epoch";

    if (window->access == fence_epoch && (sync->name == EXT_SYNC_POST || sync->name == EXT_SYNC_LOCK))
        ext_map_erase(&window->epochs, ACCESS);
    switch (sync->name) {
    case EXT_SYNC_FENCE:
        end_epoch(window, ACCESS);
        if (!(sync->assertion & MPI_MODE_NOSUCCEED))
            begin_access(window, fence_epoch);
        break;
    case EXT_SYNC_START:
    case EXT_SYNC_LOCK_ALL:
        begin_access(window, sync->name == EXT_SYNC_START ? "access epoch" : "lock_all epoch");
        break;
    case EXT_SYNC_COMPLETE:
    case EXT_SYNC_UNLOCK_ALL:
        end_epoch(window, ACCESS);
        break;
    case EXT_SYNC_POST:
    case EXT_SYNC_LOCK:
        ext_map_set(&window->epochs, sync->name == EXT_SYNC_POST ? EXPOSURE : LOCK + (uint64_t)rank, now());
        break;
    case EXT_SYNC_WAIT:
    case EXT_SYNC_TEST:
    case EXT_SYNC_UNLOCK:
        end_epoch(window, sync->name == EXT_SYNC_UNLOCK ? LOCK + (uint64_t)rank : EXPOSURE);
        break;
    case EXT_SYNC_SET_COUNTERS:
        window->scope = ext_mix(window->scope);
        break;
    default:
        break;
    }
}

/* ---- Calls ---- */

static void note_seen(ext_slice *slice, const ext_sync *sync)
{
    if (sync->name == EXT_SYNC_NEXT_ARRIVAL && sync->value >= 0) {
        slice->seen = EXT_SEES_ARRIVAL;
        slice->value = (uint64_t)sync->value;
    } else if (sync->name >= EXT_SYNC_READ_COUNTER && sync->name <= EXT_SYNC_THRESHOLD) {
        slice->seen = sync->resets ? EXT_SEES_AND_RESETS : EXT_SEES_VALUE;
        slice->counter = sync->counter;
        slice->value = sync->value > 0 ? (uint64_t)sync->value : 0;
    }
}

/* A loop that polls and finds nothing new is one slice. */
static bool prolongs_last(const ext_slice *slice, enum ext_sync_name name)
{
    const ext_timeline *timeline = &ext.trace->timeline;
    ext_slice *last = timeline->slice_count ? &timeline->slices[timeline->slice_count - 1] : NULL;
    const bool polls = name == EXT_SYNC_MEMORY || (name == EXT_SYNC_NEXT_ARRIVAL && !slice->seen) ||
                       (name == EXT_SYNC_READ_COUNTER && (slice->seen == EXT_SEES_VALUE || !slice->value));

    if (!polls || !last || timeline->dropped || last->name != slice->name || last->label != slice->label ||
        last->thread != slice->thread || last->counter != slice->counter || last->seen != slice->seen ||
        last->value != slice->value || slice->start > last->end + ext_max(last->end - last->start, 10000))
        return false;
    last->end = slice->end;
    last->repeats++;
    return true;
}

/* A request may end within another call, so it gets a mark where it begins and one where it ends. A call on a combined
 * handle has one slice. */
static void on_sync(ext_window *window, int rank, const ext_sync *sync, enum ext_moment moment)
{
    const bool is_mark = sync->nonblocking || sync->name == EXT_SYNC_THRESHOLD;
    track *own = own_track();

    if (moment == EXT_LEAVING)
        follow_epochs(traced_of(window), rank, sync);
    if (moment == EXT_ENTERING && !is_mark) {
        own->call = sync->name;
        own->call_began = now();
    }
    if (is_mark ? moment == EXT_ENTERING && !sync->nonblocking
                : moment == EXT_ENTERING || !own->call_began || own->call != sync->name)
        return;
    ext_slice slice =
        slice_until_now(traced_of(sync->set), EXT_SLICE_CALL, ext_sync_call(*sync), is_mark ? now() : own->call_began);
    slice.rank = sync->rank;
    note_seen(&slice, sync);
    if (!prolongs_last(&slice, sync->name))
        add(&slice);
    if (!is_mark)
        own->call_began = 0;
}

static void on_wait(const ext_completion *completion, enum ext_moment moment, uint64_t waited_ns)
{
    const traced *window = completion->sync.set ? traced_of(completion->sync.set) : NULL;

    if (moment != EXT_LEAVING || !window)
        return;
    ext_slice slice =
        slice_until_now(window, EXT_SLICE_WAIT, ext_awaited_text(completion->obstacle.what), now() - waited_ns);
    *(completion->obstacle.what == EXT_AWAITS_COUNTER ? &slice.counter : &slice.rank) = completion->obstacle.rank;
    add(&slice);
}

/* ---- Transfers and notifications ---- */

static void keep_arrow(const void *arrow)
{
    ext_timeline *timeline = &ext.trace->timeline;

    if (timeline->arrow_count < ext.trace->limit)
        memcpy(&timeline->arrows[timeline->arrow_count++], arrow, sizeof(ext_arrow));
}

static void send_arrow(const ext_op *op, const ext_slice *slice)
{
    const ext_arrow arrow = {slice->start,           slice->scope,           op->counter,
                             op->link->window->rank, OPAL_PROC_MY_NAME.vpid, slice->thread};
    ext_peer *target = op->link->peer;

    if (target == ext.self)
        keep_arrow(&arrow);
    else if (ext_name_parts(target->name).jobid == OPAL_PROC_MY_NAME.jobid)
        memcpy(ext_append_word(target, EXT_WORD_ARROW, sizeof arrow), &arrow, sizeof arrow);
}

static void on_operation(ext_op *op, const ext_call *call, enum ext_moment moment)
{
    const bool notifies = op->counter != EXT_NO_COUNTER;
    track *own = own_track();

    own->op = moment == EXT_ENTERING ? op : NULL;
    if (moment == EXT_ENTERING) {
        own->operation_began = now();
        own->path = EXT_PATHS;
        return;
    }
    ext_slice slice =
        slice_until_now(traced_of(op->link->window), EXT_SLICE_TRANSFER,
                        call->target.type ? ext_operation_text(op->call, op->has_request, notifies) : "notification",
                        own->operation_began);
    slice.rank = op->link->rank;
    slice.counter = op->counter;
    slice.value = op->bytes;
    slice.path = own->path;
    if (!op->fault && add(&slice) && notifies)
        send_arrow(op, &slice);
}

static void on_start(ext_op *op, enum ext_path path)
{
    if (op->in_call && own_track()->op == op)
        own_track()->path = path;
}

static void on_record(ext_window *window, ext_peer *from, const ext_message *message)
{
    (void)window, (void)from;
    if (ext_is_word(message, EXT_WORD_ARROW) && message->head.data_size == sizeof(ext_arrow))
        keep_arrow(message->data);
}

/* ---- Life ---- */

static void on_life(ext_window *window, enum ext_moment moment)
{
    traced *own = moment == EXT_ENTERING ? ext_zalloc(sizeof *own) : traced_of(window);

    if (moment == EXT_ENTERING) {
        *own = (traced){.label = ext_label_hold(window), .scope = ext_id_key(window->id)};
        ext_map_set(&ext.trace->windows, (uintptr_t)window, (uintptr_t)own);
        return;
    }
    while (ext_finalizing() && own->epochs.used)
        end_epoch(own, ext_map_next(&own->epochs, NULL)->key);
    ext_map_erase(&ext.trace->windows, (uintptr_t)window);
    ext_map_clear(&own->epochs);
    ext_label_drop(own->label);
    free(own);
}

void ext_trace_open(void)
{
    static const ext_observer observer = {.all_windows = true,
                                          .life = on_life,
                                          .operation = on_operation,
                                          .start = on_start,
                                          .record = on_record,
                                          .sync = on_sync,
                                          .wait = on_wait};
    struct ext_trace *trace = ext.trace = ext_zalloc(sizeof *ext.trace);
    struct timespec real;

    clock_gettime(CLOCK_REALTIME, &real);
    trace->offset = (uint64_t)real.tv_sec * 1000000000 + (uint64_t)real.tv_nsec - ext_now_ns();
    trace->limit = ext_min(ext_max(JOB_SLICES / (size_t)ompi_proc_world_size(), FEWEST_SLICES), MOST_SLICES);
    trace->timeline.slices = ext_alloc(trace->limit * sizeof(ext_slice));
    trace->timeline.arrows = ext_alloc(trace->limit * sizeof(ext_arrow));
    ext_timeline_prepare(ext_settings.trace);
    ext_observe(&observer);
}

void ext_trace_close(void)
{
    ext_timeline *timeline = &ext.trace->timeline;

    ext_timeline_write(ext_settings.trace, timeline);
    for (size_t i = 0; i < timeline->slice_count; i++)
        ext_label_drop(timeline->slices[i].label);
    EXT_MAP_FOREACH (slot, &ext.trace->tracks)
        free((void *)(uintptr_t)slot->value);
    ext_map_clear(&ext.trace->tracks);
    ext_map_clear(&ext.trace->windows);
    free(timeline->slices);
    free(timeline->arrows);
    free(ext.trace);
    ext.trace = NULL;
}
