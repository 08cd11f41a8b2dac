/* The table of info keys, and the syntax of their values. */
#include "window/hints.h"

#include "base/report.h"
#include "base/util.h"
#include "data/reduce.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum syntax { CHOICE, LIST, NUMBER, POWER_OF_TWO, RANK };

enum {
    CREATE = 1 << MPI_WIN_FLAVOR_CREATE,
    SHARED = 1 << MPI_WIN_FLAVOR_SHARED,
    ALLOCATING = 1 << MPI_WIN_FLAVOR_ALLOCATE | SHARED,
    ALL = CREATE | ALLOCATING | 1 << MPI_WIN_FLAVOR_DYNAMIC,
    LEAST_ALIGNMENT = 64
};

typedef struct {
    const char *text;
    unsigned value; /* of a choice; in a list, the number of its bit */
} word;

#define WORDS(...) ((const word[]){__VA_ARGS__, {0}})
#define BOOLEAN WORDS({"false", 0}, {"true", 1})

static const struct {
    const char *key;
    enum syntax syntax;
    const word *words;
    uint32_t standard;
    unsigned flavors;
    bool changeable;
    const char *help;
} keys[EXT_HINTS] = {
    [EXT_HINT_NO_LOCKS] = {"no_locks", CHOICE, BOOLEAN, 0, ALL, false, NULL},
    [EXT_HINT_ORDERING] = {"accumulate_ordering", LIST, WORDS({"rar", 0}, {"raw", 1}, {"war", 2}, {"waw", 3}), 0xf, ALL,
                           true, NULL},
    [EXT_HINT_SAME_OP] = {"accumulate_ops", CHOICE, WORDS({"same_op_no_op", 0}, {"same_op", 1}), 0, ALL, true, NULL},
    [EXT_HINT_SAME_SIZE] = {"same_size", CHOICE, BOOLEAN, 0, CREATE | ALLOCATING, false, NULL},
    [EXT_HINT_SAME_UNIT] = {"same_disp_unit", CHOICE, BOOLEAN, 0, CREATE | ALLOCATING, false, NULL},
    [EXT_HINT_NONCONTIGUOUS] = {"alloc_shared_noncontig", CHOICE, BOOLEAN, 0, SHARED, false, NULL},
    [EXT_HINT_ALIGNMENT] = {"mpi_minimum_memory_alignment", POWER_OF_TWO, NULL, LEAST_ALIGNMENT, ALLOCATING, false,
                            NULL},
    [EXT_HINT_OPS] = {"which_accumulate_ops", LIST,
                      WORDS({"max", EXT_MAX}, {"min", EXT_MIN}, {"sum", EXT_SUM}, {"prod", EXT_PROD},
                            {"maxloc", EXT_MAXLOC}, {"minloc", EXT_MINLOC}, {"band", EXT_BAND}, {"bor", EXT_BOR},
                            {"bxor", EXT_BXOR}, {"land", EXT_LAND}, {"lor", EXT_LOR}, {"lxor", EXT_LXOR},
                            {"replace", EXT_REPLACE}, {"no_op", EXT_NO_OP}, {"cswap", EXT_CSWAP}),
                      (1U << EXT_OP_CODES) - (1U << EXT_MAX), ALL, true, NULL},
    [EXT_HINT_SINGLE] = {"acc_single_intrinsic", CHOICE, BOOLEAN, 0, ALL, true, NULL},
    [EXT_HINT_CALLS] = {"osc_ext_ops", LIST,
                        WORDS({"put", EXT_CALL_PUT}, {"get", EXT_CALL_GET}, {"accumulate", EXT_CALL_ACCUMULATE},
                              {"get_accumulate", EXT_CALL_GET_ACCUMULATE}, {"fetch_and_op", EXT_CALL_FETCH_AND_OP},
                              {"compare_and_swap", EXT_CALL_COMPARE_AND_SWAP}),
                        0x3f, ALL, true,
                        "The calls that windows are used with. A list without accumulate and get_accumulate selects "
                        "hardware atomics; other calls then fail"},
    [EXT_HINT_ONLY_RANK] = {"osc_ext_only_rank", RANK, NULL, EXT_NO_RANK, ALL, false,
                            "The only rank that gives memory to windows, or none"},
    [EXT_HINT_EAGER] = {"osc_ext_exchange", CHOICE, WORDS({"deferred", 0}, {"eager", 1}), 0, ALL, false,
                        "deferred: creating a window sends nothing and waits for nobody. eager: creation exchanges "
                        "descriptors, and so synchronises unless an info key makes that a broadcast or nothing"},
    [EXT_HINT_COUNTERS] = {"osc_ext_num_notify", NUMBER, NULL, 0, ALL, false,
                           "The number of notification counters that a window has from its creation on"},
    [EXT_HINT_SEPARATE] = {"osc_ext_memory_model", CHOICE, WORDS({"unified", 0}, {"separate", 1}), 0, ALLOCATING, false,
                           "unified, or separate: allocated and shared windows keep a private copy for loads and "
                           "stores, which exposes missing synchronisation"},
    [EXT_HINT_EAGER_LOCKS] = {"osc_ext_lock_all", CHOICE, WORDS({"lazy", 0}, {"eager", 1}), 0, ALL, true,
                              "lazy: MPI_Win_lock_all locks a rank when it is first accessed. eager: it takes every "
                              "lock, in rank order, before it returns"},
    [EXT_HINT_ARRIVALS] = {"osc_ext_arrivals", CHOICE, BOOLEAN, 0, ALL, false, NULL},
    [EXT_HINT_MOST_COUNTERS] = {"mpi_assert_max_num_notify", NUMBER, NULL, 0, ALL, false, NULL},
    [EXT_HINT_SAME_COUNTERS] = {"mpi_assert_same_num_notifications", CHOICE, BOOLEAN, 0, ALL, false, NULL},
    [EXT_HINT_GRANULARITY] = {"mpi_accumulate_granularity", NUMBER, NULL, 0, ALL, true, NULL},
};

ext_hints ext_default_hints;

void ext_hints_reset_defaults(void)
{
    for (int hint = 0; hint < EXT_HINTS; hint++)
        ext_default_hints.of[hint] = keys[hint].standard;
}

const char *ext_hint_key(enum ext_hint hint)
{
    return keys[hint].key;
}

enum ext_hint ext_hint_named(const char *key)
{
    enum ext_hint hint = 0;
    while (hint < EXT_HINTS && (keys[hint].key[0] != key[0] || strcmp(keys[hint].key, key) != 0))
        hint++;
    return hint;
}

const char *ext_hint_help(enum ext_hint hint)
{
    return keys[hint].help;
}

bool ext_hint_changeable(enum ext_hint hint)
{
    return keys[hint].changeable;
}

/* Writes the words whose values have a bit in `chosen`, and returns the length of the text. */
static int join_words(const word *words, uint32_t chosen, const char *separator, char text[EXT_HINT_TEXT])
{
    int length = 0;
    for (; words && words->text; words++)
        if (chosen >> words->value & 1)
            length +=
                snprintf(text + length, EXT_HINT_TEXT - (size_t)length, "%s%s", length ? separator : "", words->text);
    return length;
}

void ext_hint_format(enum ext_hint hint, uint32_t value, char text[EXT_HINT_TEXT])
{
    int length = 0;
    if (keys[hint].words)
        length = join_words(keys[hint].words, keys[hint].syntax == LIST ? value : 1U << value, ",", text);
    else if (value != EXT_NO_RANK)
        length = snprintf(text, EXT_HINT_TEXT, "%u", value);
    if (!length)
        (void)snprintf(text, EXT_HINT_TEXT, "none");
}

/* Whether the text from `start` to `end`, without the spaces round it, is the word. */
static bool spells(const char *start, const char *end, const char *expected)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return strlen(expected) == (size_t)(end - start) && strncasecmp(start, expected, (size_t)(end - start)) == 0;
}

static const word *find_word(const word *words, const char *start, const char *end)
{
    while (words->text && !spells(start, end, words->text))
        words++;
    return words->text ? words : NULL;
}

static bool parse_list(const word *words, const char *text, uint32_t *value)
{
    *value = 0;
    for (const char *end = text; *end; text = end + 1) {
        end = strchrnul(text, ',');
        const word *found = find_word(words, text, end);
        if (!found)
            return false;
        *value |= 1U << found->value;
    }
    return *value != 0;
}

static bool parse(enum ext_hint hint, const char *text, uint32_t *value)
{
    const enum syntax syntax = keys[hint].syntax;
    const char *end = text + strlen(text);

    if (syntax == CHOICE) {
        const word *found = find_word(keys[hint].words, text, end);
        *value = found ? found->value : 0;
        return found;
    }
    if ((syntax == RANK || hint == EXT_HINT_ORDERING) && spells(text, end, "none")) {
        *value = syntax == RANK ? EXT_NO_RANK : 0;
        return true;
    }
    if (syntax == LIST)
        return parse_list(keys[hint].words, text, value);
    char *rest;
    const long number = strtol(text, &rest, 10);
    if (rest == text || !spells(rest, end, "") || number < 0 || number > INT32_MAX)
        return false;
    *value = (uint32_t)(syntax == POWER_OF_TWO && number < LEAST_ALIGNMENT ? LEAST_ALIGNMENT : number);
    return syntax != POWER_OF_TWO || __builtin_popcountl((unsigned long)number) == 1;
}

bool ext_hint_parse(enum ext_hint hint, const char *text, const char *origin, uint32_t *value)
{
    static const char *const expected[] = {[CHOICE] = "one of ",
                                           [LIST] = "a list of ",
                                           [NUMBER] = "a number from 0 to 2147483647",
                                           [POWER_OF_TWO] = "a power of two below 2147483648",
                                           [RANK] = "a rank or none"};
    char words[EXT_HINT_TEXT] = "";
    uint32_t parsed;

    if (parse(hint, text, &parsed)) {
        *value = parsed;
        return true;
    }
    join_words(keys[hint].words, UINT32_MAX, ", ", words);
    ext_warn("ignoring the %s %s: \"%s\" is not %s%s%s", origin, keys[hint].key, text, expected[keys[hint].syntax],
             words, hint == EXT_HINT_ORDERING ? ", or none" : "");
    return false;
}

void ext_hints_fit(ext_hints *hints, int flavor, int ranks)
{
#pragma GCC unroll 32
    for (int hint = 0; hint < EXT_HINTS; hint++)
        if (!(keys[hint].flavors >> flavor & 1))
            hints->of[hint] = keys[hint].standard;
    if (hints->of[EXT_HINT_ONLY_RANK] != EXT_NO_RANK && hints->of[EXT_HINT_ONLY_RANK] >= (uint32_t)ranks) {
        ext_warn("ignoring osc_ext_only_rank=%u: the window has %d ranks", hints->of[EXT_HINT_ONLY_RANK], ranks);
        hints->of[EXT_HINT_ONLY_RANK] = EXT_NO_RANK;
    }
}

bool ext_hints_allow_atomics(const ext_hints *hints)
{
    const uint32_t bulk_calls = 1U << EXT_CALL_ACCUMULATE | 1U << EXT_CALL_GET_ACCUMULATE;
    const uint32_t hardware_ops = 1U << EXT_SUM | 1U << EXT_BAND | 1U << EXT_BOR | 1U << EXT_BXOR | 1U << EXT_REPLACE |
                                  1U << EXT_NO_OP | 1U << EXT_CSWAP;
    if (hints->of[EXT_HINT_CALLS] < 1U << EXT_CALL_ACCUMULATE) /* only put and get */
        return false;
    return hints->of[EXT_HINT_SINGLE] || !(hints->of[EXT_HINT_CALLS] & bulk_calls) ||
           !(hints->of[EXT_HINT_OPS] & ~hardware_ops);
}
