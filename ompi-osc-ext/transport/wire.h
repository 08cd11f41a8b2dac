/* The messages that processes exchange. Each ordered pair of processes has one ordered stream of records, which
 * travel in packets through the receiver's ring or as UCX active messages. All processes have the same byte order.
 *
 * A record is an ext_record, the body of its type, and `data_size` bytes padded to 8. The records that act on the
 * receiver's window (LOCK to COMPLETE) take effect in the order sent: one that is early, because the window is not
 * created, a fence or rebind is not reached or a lock is taken, is parked along with those behind it. */
#ifndef EXT_TRANSPORT_WIRE_H
#define EXT_TRANSPORT_WIRE_H

#include "data/apply.h"

enum {
    EXT_PACKET_SIZE = 63 * 1024,
    EXT_FRAGMENT_SIZE = 62 * 1024, /* the most data in a record, */
    EXT_PIECE_SIZE = 16 << 20,     /* or in one of a contiguous put or get through UCX, which lands in place */
    EXT_LAYOUT_SLOTS = 256
};

/* The header of a UCX message, which has the records as its data. With lent data, the one record follows the
 * envelope in the header. UCX may reorder messages over several rails, hence the sequence number. */
typedef struct {
    ext_name sender;
    uint64_t sequence;
} ext_envelope;

/* The `count`-th window, from 1, on the communicators that share a group and a context id. */
typedef struct {
    uint64_t family, count;
} ext_id;

/* What tables file a window under. Count 0 stands for the family itself. */
static inline uint64_t ext_id_key(ext_id id)
{
    return id.family + id.count * 0x9e3779b97f4a7c16U; /* families are odd, so keys are never 0 */
}

enum ext_domain {
    EXT_DOMAIN_LOCK,  /* accumulates hold the target process's accumulate lock */
    EXT_DOMAIN_CPU,   /* they use CPU atomics where the element allows */
    EXT_DOMAIN_NIC,   /* they use UCX's atomics where the element allows */
    EXT_DOMAIN_DEVICE /* the memory is an accelerator's, so the target carries out every operation itself */
};

/* What an origin needs to know about one rank's part of a window. */
typedef struct {
    uint64_t version; /* from 1; goes up, on all ranks alike, whenever the rest may change */
    uint64_t address, size;
    uint64_t memory;             /* in the rank's segment, or 0: the memory, or a dynamic window's table of regions */
    uint64_t notifications : 63; /* in the rank's segment: its counters or, if it has arrivals, its lanes */
    uint64_t has_arrivals : 1;
    uint32_t disp_unit;
    uint32_t counter_count : 30, domain : 2;
} ext_descriptor;

enum { EXT_MOST_COUNTERS = (1 << 30) - 1 };

/* Of a rank that has freed the window. */
#define EXT_GONE_DESCRIPTOR ((ext_descriptor){.version = UINT64_MAX, .disp_unit = 1})

enum ext_record_type {
    EXT_LOCK,     /* takes the window's lock for rank `value`; not answered, since what follows waits behind it */
    EXT_UNLOCK,   /* releases it; `value` is the same */
    EXT_ACCESS,   /* a fragment of an operation: `value` bytes at the target; data is the operand */
    EXT_ASK,      /* asks for an ANSWER, which thereby shows that all records before it have taken effect */
    EXT_NOTE,     /* for osc_ext_check, about the records round it; `call` is an enum ext_word */
    EXT_COMPLETE, /* ends the sender's access epoch */
    EXT_ANSWER,   /* data is an ext_area with its keys, if that was wanted and is of use */
    EXT_RESULT,   /* `value` bytes that the oldest unanswered ACCESS fetched; no data if it was refused */
    EXT_FAULT,    /* an ACCESS was refused; `value` is the enum ext_fault */
    EXT_CREDIT,   /* `value` more of the receiver's notifications have been taken as arrivals, or refused */
    EXT_POST,     /* data is the sender's descriptor, unless the receiver can map it */
    EXT_SIGNAL,   /* round `round` of the barrier of `call`; `value` is the sender's count of fences */
    EXT_ANNOUNCE, /* data is the descriptor of the window's only rank with memory */
    EXT_BROKEN,   /* the window is unusable; `value` is the enum ext_breakage */
    EXT_LAYOUT,   /* data is the next bytes of the layout in slot `value`; belongs to no window */
    EXT_PROBE,    /* a step in the search for a deadlock, which target/deadlock.c explains; data is ext_hops */
    EXT_WORD,     /* from one report to another, whatever the state of its window; `call` is an enum ext_word */
    EXT_RECORD_TYPES
};

enum ext_record_flag {
    EXT_EXCLUSIVE = 1,      /* LOCK, UNLOCK */
    EXT_AWAITS_VERSION = 2, /* LOCK: an access follows, so it waits for the gate's version too */
    EXT_HAS_LAYOUT = 1,     /* ACCESS: the target is laid out as in `slot` */
    EXT_MAY_LEND = 2,       /* ACCESS: the epoch stays open until the result has arrived, so it need not be copied */
    EXT_SERIES = 4,         /* ACCESS: several like operations; data is each one's displacement and padded operand */
    EXT_GATED = 1,          /* ASK: waits for the gate, so that the answer describes the origin's version */
    EXT_WANT_KEY = 2,       /* ASK, and its ANSWER: the area with its keys, for which the target registers it */
    EXT_WANT_AREA = 4,      /* the same for the bounds alone. In a dynamic window, the ASK's data is an address in it */
    EXT_OF_FETCH = 1,       /* FAULT: an empty RESULT follows */
    EXT_ODD = 1,            /* SIGNAL: the parity of the barrier's number */
    EXT_HAS_VALUES = 2,     /* SIGNAL: data is the two words of a scan or broadcast, not a descriptor */
    EXT_VOTE = 4,           /* SIGNAL: the lowest of the bits that have the or of the barrier's votes so far */
    EXT_TELL_ALL = 1,       /* BROKEN: the sender has freed the window, so the receiver tells the other ranks */
    EXT_QUEUED = 1,         /* PROBE: the sender has something that waits for the gate, and that it has not sent */
    EXT_WANTS_EXCLUSIVE = 2, /* PROBE */
    EXT_FIRST = 1,           /* LAYOUT */
    EXT_LAST = 2             /* LAYOUT */
};

enum ext_fault {
    EXT_NO_FAULT,
    EXT_FAULT_RANGE,
    EXT_FAULT_COUNTER,
    EXT_FAULT_STALE,
    EXT_FAULT_SIZE,
    EXT_FAULT_UNIT,
    EXT_FAULTS
};

enum ext_breakage {
    EXT_INTACT,
    EXT_CREATION_FAILED,
    EXT_KEYS_DIFFER,
    EXT_CALLS_DIFFER,
    EXT_CHANGED_ALONE,
    EXT_NEVER_REBOUND,
    EXT_LEFT_AT_FINALIZE,
    EXT_BREAKAGES
};

/* The `value` of a PROBE: what the receiver must be withholding if the sender is to be waiting for it. */
enum ext_probe {
    EXT_PROBE_ANYWAY,   /* its next step, whatever that is */
    EXT_PROBE_GATE,     /* its creation of the window, a fence or a version */
    EXT_PROBE_VERSION,  /* a version */
    EXT_PROBE_LOCK,     /* a lock on `rank` */
    EXT_PROBE_COMPLETE, /* a COMPLETE for the sender's POST */
    EXT_PROBE_CONFIRM,  /* nothing: the probe has come full circle, and is on its way back */
    EXT_PROBES
};

/* A process that a probe has passed, and what identifies the wait that it was in. */
typedef struct {
    uint64_t name, wait;
} ext_hop;

enum { EXT_MOST_HOPS = 1024 };

/* What a NOTE or a WORD is. The file beside each defines its data, and checks it. */
enum ext_word {
    EXT_WORD_QUESTION, /* report/inquiry.c */
    EXT_WORD_STANDING, /* report/inquiry.c */
    EXT_WORD_SITE,     /* report/site.c */
    EXT_WORD_ARROW,    /* report/trace.c */
    EXT_WORD_CLOCK,    /* report/check/clock.c */
    EXT_WORD_HEARSAY,  /* report/check/clock.c */
    EXT_NOTE_ISSUE,    /* report/check/notes.h, as are the next two */
    EXT_NOTE_DONE,
    EXT_NOTE_RELEASE
};

/* What a barrier is for. The first two are parts of a creation. */
enum ext_barrier_call {
    EXT_FOR_EXCHANGE = 1,
    EXT_FOR_SHARING,
    EXT_FOR_COMBINE,
    EXT_FOR_FENCE,
    EXT_FOR_CHANGE,
    EXT_FOR_FREE
};

typedef struct {
    uint8_t type, flags;
    uint8_t round, call;
    uint32_t data_size;
    int32_t rank; /* in the window, of the side that is the target; in SIGNAL, of the sender */
    uint32_t value;
    ext_id window;
} ext_record;

/* The low bits of the fence count and version that the target must have reached. */
typedef struct {
    uint32_t fences, version;
} ext_gate;

typedef struct {
    ext_gate gate;
    uint64_t after; /* the key of a window whose lock the sender must get first, or 0 */
} ext_lock_body;

typedef struct {
    ext_gate gate;
    int64_t displacement;
    uint64_t bytes, position; /* of the whole operation, and of this fragment in it */
    int32_t counter;          /* goes up after the last fragment; -1: none */
    ext_action action;
    uint8_t slot;
} ext_access_body;

typedef struct {
    ext_descriptor descriptor;
    uint64_t fences;
} ext_answer_body;

/* Memory that one UCX key can cover: a rank's part of a window, or a region of a dynamic one. The packed keys follow.
 */
typedef struct {
    uint64_t start, end;
    uint64_t beacon;   /* its address, or 0 */
    uint64_t detaches; /* as in the beacon now */
    uint32_t key_size, beacon_key_size;
} ext_area;

enum { EXT_BEACON_REGIONS = 6 }; /* so that a beacon is one cache line */

/* What an origin reads by UCX's get, to learn without the target's help whether it may use its keys. */
typedef struct {
    _Atomic(uint64_t) fences;              /* that the target has finished */
    _Atomic(uint64_t) detaches;            /* of regions that had a key */
    uint64_t detached[EXT_BEACON_REGIONS]; /* a ring of where the last of those began */
} ext_beacon;

typedef struct {
    int64_t displacement;
    uint64_t bytes;
} ext_fault_body;

typedef struct {
    ext_gate gate;
    uint64_t search; /* the same in all probes that one wait has set off at one time */
} ext_probe_body;

typedef union {
    ext_lock_body lock;
    ext_access_body access;
    ext_gate ask;
    ext_answer_body answer;
    ext_fault_body fault;
    ext_probe_body probe;
    int64_t extent; /* LAYOUT */
} ext_body;

static inline size_t ext_body_size(unsigned type)
{
    static const uint8_t sizes[EXT_RECORD_TYPES] = {
        [EXT_LOCK] = sizeof(ext_lock_body),   [EXT_ACCESS] = sizeof(ext_access_body),
        [EXT_ASK] = sizeof(ext_gate),         [EXT_ANSWER] = sizeof(ext_answer_body),
        [EXT_FAULT] = sizeof(ext_fault_body), [EXT_PROBE] = sizeof(ext_probe_body),
        [EXT_LAYOUT] = sizeof(int64_t)};
    return sizes[type];
}

/* What an operation of `bytes` takes in the data of a series. */
static inline size_t ext_series_step(size_t bytes)
{
    return sizeof(int64_t) + ext_round_up(bytes, 8);
}

/* A record as its handler sees it. */
typedef struct {
    ext_record head;
    ext_body body;
    const char *data;   /* at any alignment */
    ext_layout *layout; /* of an ACCESS */
    bool in_place;      /* the data has landed where it belongs */
} ext_message;

/* Makes `one` the operation that starts at `at` in the data of a series. From 0 on, it must be given the same `one`. */
static inline void ext_series_take(const ext_message *series, size_t at, ext_message *one)
{
    if (!at)
        *one = *series;
    one->head.data_size = series->head.value;
    memcpy(&one->body.access.displacement, series->data + at, sizeof(int64_t));
    one->data = series->data + at + sizeof(int64_t);
}

/* Decodes the record that starts the `size` bytes at `bytes`, and returns how many it takes up, or 0 if it is
 * malformed. If `detached` is not NULL, the record's data is the `detached_size` bytes there. */
size_t ext_wire_decode(const char *bytes, size_t size, const char *detached, size_t detached_size,
                       ext_message *message);

#endif
