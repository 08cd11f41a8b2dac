/* Info keys. The table in hints.c is the only place that declares them. */
#ifndef EXT_WINDOW_HINTS_H
#define EXT_WINDOW_HINTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ext_hint {
    EXT_HINT_CALLS,    /* a bit for each enum ext_call_name */
    EXT_HINT_OPS,      /* a bit for each enum ext_op_code */
    EXT_HINT_SINGLE,   /* acc_single_intrinsic */
    EXT_HINT_ORDERING, /* 0: none */
    EXT_HINT_SAME_OP,  /* accumulate_ops */
    EXT_HINT_NO_LOCKS,
    EXT_HINT_SAME_SIZE,
    EXT_HINT_SAME_UNIT,
    EXT_HINT_NONCONTIGUOUS,
    EXT_HINT_ALIGNMENT,
    EXT_HINT_ONLY_RANK, /* or EXT_NO_RANK */
    EXT_HINT_EAGER,
    EXT_HINT_COUNTERS,
    EXT_HINT_SEPARATE,
    EXT_HINT_EAGER_LOCKS,
    EXT_HINT_ARRIVALS,
    EXT_HINT_MOST_COUNTERS, /* 0: any number */
    EXT_HINT_SAME_COUNTERS,
    EXT_HINT_GRANULARITY, /* only reported: accumulates are atomic in larger pieces at no cost */
    EXT_HINTS
};

enum ext_call_name {
    EXT_CALL_PUT,
    EXT_CALL_GET,
    EXT_CALL_ACCUMULATE,
    EXT_CALL_GET_ACCUMULATE,
    EXT_CALL_FETCH_AND_OP,
    EXT_CALL_COMPARE_AND_SWAP
};

#define EXT_NO_RANK UINT32_MAX

enum { EXT_HINT_TEXT = 128 }; /* room for any value */

typedef struct {
    uint32_t of[EXT_HINTS];
} ext_hints;

const char *ext_hint_key(enum ext_hint hint);
/* EXT_HINTS for an unknown key. */
enum ext_hint ext_hint_named(const char *key);
/* The help text of the MCA parameter that sets the key's default; NULL if there is none. */
const char *ext_hint_help(enum ext_hint hint);
/* Whether MPI_Win_set_info changes it. */
bool ext_hint_changeable(enum ext_hint hint);

void ext_hint_format(enum ext_hint hint, uint32_t value, char text[EXT_HINT_TEXT]);

/* If the text makes no sense, warns, leaves `*value` alone and returns false. `origin` says where it is from. */
bool ext_hint_parse(enum ext_hint hint, const char *text, const char *origin, uint32_t *value);

/* What a window has without info. The MCA parameters change it. */
extern ext_hints ext_default_hints;
void ext_hints_reset_defaults(void);

/* Resets the keys that don't apply to a window of this flavour and number of ranks. */
void ext_hints_fit(ext_hints *hints, int flavor, int ranks);

/* Whether the application has promised to accumulate only in ways that suit hardware atomics. */
bool ext_hints_allow_atomics(const ext_hints *hints);

#endif
