/* Chooses info keys, and notes what they oblige the rest of the program to. */
#include <string.h>

#include "generator.h"
#include "scratch.h"

enum { INFO_SIZE = 640 };

static void add(char *info, const char *key, const char *value)
{
    const size_t used = strlen(info);
    (void)snprintf(info + used, INFO_SIZE - used, "%s%s=%s", used ? " " : "", key, value);
}

static void add_number(char *info, const char *key, int value)
{
    char text[16];
    (void)snprintf(text, sizeof text, "%d", value);
    add(info, key, text);
}

static void add_list(char *info, const char *key, unsigned set, const char *const names[])
{
    char list[INFO_SIZE / 4] = "";
    EACH (member, set) {
        const size_t used = strlen(list);
        (void)snprintf(list + used, sizeof list - used, "%s%s", used ? "," : "", names[member]);
    }
    add(info, key, list);
}

static bool maybe(struct generator *g, char *info, const char *key, const char *value, int rarity)
{
    const bool chosen = one_in(g->random, rarity);
    if (chosen)
        add(info, key, value);
    return chosen;
}

/* Leaves out keys at their default unless `all` is set. */
static void choose_promises(struct generator *g, char *info, struct promises *promises, bool all)
{
    static const char *const orderings[] = {"rar,raw,war,waw", "waw", "rar,raw", "none"};
    const unsigned atomics = bit(CALL_FETCH_AND_OP) | bit(CALL_COMPARE_AND_SWAP);
    const unsigned all_calls = bit(CALLS) - 1;
    const unsigned all_ops = bit(OPS) - 1;
    struct random *random = g->random;

    *promises = (struct promises){.calls = all_calls, .ops = all_ops};
    if (one_in(random, 4))
        promises->ordering = between(random, ORDER_WRITES, ORDER_NONE);
    promises->same_op = one_in(random, 6);
    promises->single_intrinsic = one_in(random, 8);
    if (one_in(random, 6)) {
        const unsigned from = one_in(random, 2) ? atomics : all_calls;
        promises->calls = some_of(random, from);
        promises->calls |= bit(one_of(random, from));
    }
    if (one_in(random, 6)) {
        const unsigned common = bit(OP_SUM) | bit(OP_REPLACE) | bit(OP_NO_OP) | bit(OP_CSWAP);
        promises->ops = most_of(random, one_in(random, 2) ? common : all_ops) | bit(OP_SUM);
    }

    if (all || promises->ordering != ORDER_ALL)
        add(info, "accumulate_ordering", orderings[promises->ordering]);
    if (all || promises->same_op)
        add(info, "accumulate_ops", promises->same_op ? "same_op" : "same_op_no_op");
    if (all || promises->single_intrinsic)
        add(info, "acc_single_intrinsic", promises->single_intrinsic ? "true" : "false");
    if (all || promises->calls != all_calls)
        add_list(info, "osc_ext_ops", promises->calls, call_names);
    if (all || promises->ops != all_ops)
        add_list(info, "which_accumulate_ops", promises->ops, op_names);
}

const char *changed_hints(struct generator *g, struct promises *promises)
{
    char *info = scratch(INFO_SIZE);
    choose_promises(g, info, promises, true);
    return info;
}

const char *creation_hints(struct generator *g, int window)
{
    struct window *facts = &g->program->windows[window];
    struct handle *handle = &g->handle[window];
    char *info = scratch(INFO_SIZE);

    choose_promises(g, info, &handle->promises, false);
    handle->no_locks = maybe(g, info, "no_locks", "true", 6);
    handle->same_unit = maybe(g, info, "same_disp_unit", "true", 5);
    handle->same_size = maybe(g, info, "same_size", "true", 6);
    maybe(g, info, "alloc_shared_noncontig", "true", facts->flavor == FLAVOR_SHARED ? 2 : 16);
    maybe(g, info, "mpi_minimum_memory_alignment", "4096", 12);
    maybe(g, info, "osc_ext_exchange", "eager", 6);
    if (!handle->same_size && one_in(g->random, 10)) {
        handle->only_rank = one_of(g->random, handle->ranks);
        add_number(info, "osc_ext_only_rank", g->program->comms[facts->comm].rank_of[handle->only_rank]);
    }
    if (g->setting->plain)
        return info;

    if (facts->flavor == FLAVOR_ALLOCATE || facts->flavor == FLAVOR_SHARED)
        facts->separate = maybe(g, info, "osc_ext_memory_model", "separate", 5);
    handle->arrivals = maybe(g, info, "osc_ext_arrivals", "true", 3);
    if (one_in(g->random, 2)) {
        const int counters = between(g->random, 1, MAX_COUNTERS);
        add_number(info, "osc_ext_num_notify", counters);
        EACH (rank, handle->ranks)
            handle->memory[rank].counters = counters;
    }
    return info;
}
