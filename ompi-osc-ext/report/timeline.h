/* The job's timeline: one file in the Trace Event Format, which Perfetto opens. Each rank adds its part at its end. */
#ifndef EXT_REPORT_TIMELINE_H
#define EXT_REPORT_TIMELINE_H

#include "report/label.h"

enum ext_slice_kind {
    EXT_SLICE_TRANSFER,
    EXT_SLICE_CALL,
    EXT_SLICE_WAIT, /* on a track of its own, since it need not lie within its call's slice */
    EXT_SLICE_EPOCH
};

/* What a call has learnt of notifications, so that arrows can end at it. */
enum ext_seen { EXT_SEES_NOTHING, EXT_SEES_VALUE, EXT_SEES_AND_RESETS, EXT_SEES_ARRIVAL };

/* Times are nanoseconds of the real-time clock. */
typedef struct {
    uint64_t start, end;
    const char *name;
    ext_label *label; /* held */
    uint64_t value;   /* a transfer's bytes, or the value or source that was seen */
    uint64_t scope;   /* the window, and which of its sets of counters */
    int32_t rank;     /* or -1 */
    int32_t counter;
    uint32_t repeats; /* of a call that polls */
    uint16_t thread;
    uint8_t kind, seen, path;
} ext_slice;

/* A notification, as its origin tells its target: the data of a WORD_ARROW. */
typedef struct {
    uint64_t time, scope;
    int32_t counter, rank; /* of the origin in the window */
    uint32_t process, thread;
} ext_arrow;

typedef struct {
    ext_slice *slices;
    ext_arrow *arrows;
    size_t slice_count, arrow_count, dropped;
    int threads;
} ext_timeline;

/* Makes the folder, and removes the file of an earlier job. */
void ext_timeline_prepare(const char *folder);

/* Warns if it can't. It sorts the arrows. */
void ext_timeline_write(const char *folder, ext_timeline *timeline);

#endif
