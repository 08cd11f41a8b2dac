/* Vector clocks, indexed by the rank in the job. */
#include "report/check/clock.h"

#include "origin/event.h"

#include <stdlib.h>

typedef struct {
    size_t holds;
    ext_clock clock;
} snapshot;

struct ext_clocks {
    uint32_t count; /* of a clock that sees */
    uint64_t tick;
    ext_clock *own, *hearsay, *of_messages;
    snapshot *current; /* NULL if the clock has changed since the last */
    const char *cause;
    bool admitted;
};

ext_clock *ext_clock_new(void)
{
    ext_clock *clock = ext_zalloc(sizeof *clock + ext.check.clock->count * sizeof *clock->ticks);
    clock->job = OPAL_PROC_MY_NAME.jobid;
    clock->count = ext.check.clock->count;
    return clock;
}

void ext_clock_join(ext_clock *clock, const void *other, size_t size)
{
    if (size != ext_clock_size(clock) || memcmp(other, clock, sizeof *clock) != 0)
        clock->count = 0;
    for (uint32_t i = 0; i < clock->count; i++) {
        uint64_t tick;
        memcpy(&tick, (const char *)other + sizeof *clock + i * sizeof tick, sizeof tick);
        clock->ticks[i] = ext_max(clock->ticks[i], tick);
    }
}

void ext_clock_assign(ext_clock *clock, const void *other, size_t size)
{
    clock->count = ext.check.clock->count;
    memset(clock->ticks, 0, clock->count * sizeof *clock->ticks);
    ext_clock_join(clock, other, size);
}

/* ---- This process's ---- */

const ext_clock *ext_own_clock(void)
{
    return ext.check.clock->own;
}

uint64_t ext_own_tick(void)
{
    return ext.check.clock->tick;
}

void ext_clock_drop(const ext_clock *held)
{
    snapshot *shared = EXT_CONTAINER(held, snapshot, clock);
    if (!--shared->holds)
        free(shared);
}

static ext_clock *change_own(void)
{
    struct ext_clocks *clocks = ext.check.clock;

    if (clocks->current)
        ext_clock_drop(&clocks->current->clock);
    clocks->current = NULL;
    return clocks->own;
}

const ext_clock *ext_clock_hold(void)
{
    struct ext_clocks *clocks = ext.check.clock;

    if (!clocks->current) {
        clocks->current = ext_alloc(offsetof(snapshot, clock) + ext_clock_size(clocks->own));
        clocks->current->holds = 1;
        memcpy(&clocks->current->clock, clocks->own, ext_clock_size(clocks->own));
    }
    clocks->current->holds++;
    return &clocks->current->clock;
}

uint64_t ext_clock_advance(void)
{
    ext_clock *own = change_own();

    ext.check.clock->tick++;
    if (own->count)
        own->ticks[OPAL_PROC_MY_NAME.vpid] = ext.check.clock->tick;
    return ext.check.clock->tick;
}

void ext_clock_learn(const void *other, size_t size)
{
    ext_clock_join(change_own(), other, size);
}

void ext_clock_learn_by_message(const void *other, size_t size)
{
    ext_clock_learn(other, size);
    ext_clock_join(ext.check.clock->of_messages, other, size);
}

const ext_clock *ext_clock_of_messages(void)
{
    return ext.check.clock->of_messages;
}

void ext_clock_go_blind(const char *cause)
{
    if (!ext.check.clock->cause)
        ext.check.clock->cause = cause;
    change_own()->count = 0;
}

void ext_clock_admit_blindness(void)
{
    struct ext_clocks *clocks = ext.check.clock;

    if (!clocks->admitted)
        ext_verbose(
            -1, "osc_ext_check cannot tell what orders the ranks, because %s. It leaves out races that depend on that",
            clocks->cause ? clocks->cause : "another rank cannot");
    clocks->admitted = true;
}

/* ---- Words ---- */

static void send_as(enum ext_word word, ext_peer *peer, const ext_clock *clock)
{
    if (peer != ext.self)
        memcpy(ext_append_word(peer, word, ext_clock_size(clock)), clock, ext_clock_size(clock));
}

void ext_clock_send(ext_peer *peer, const ext_clock *clock)
{
    send_as(EXT_WORD_CLOCK, peer, clock);
}

void ext_clock_send_hearsay(ext_peer *peer)
{
    struct ext_clocks *clocks = ext.check.clock;

    ext_clock_advance();
    ext_clock_join(clocks->hearsay, clocks->own, ext_clock_size(clocks->own));
    send_as(EXT_WORD_HEARSAY, peer, clocks->hearsay);
}

void ext_clock_believe_hearsay(void)
{
    ext_clock_learn(ext.check.clock->hearsay, ext_clock_size(ext.check.clock->hearsay));
}

void ext_clock_take(const ext_message *message)
{
    if (ext_is_word(message, EXT_WORD_CLOCK))
        ext_clock_learn(message->data, message->head.data_size);
    else if (ext_is_word(message, EXT_WORD_HEARSAY))
        ext_clock_join(ext.check.clock->hearsay, message->data, message->head.data_size);
}

void ext_clocks_open(void)
{
    struct ext_clocks *clocks = ext.check.clock = ext_zalloc(sizeof *clocks);

    if (ompi_proc_world_size() <= EXT_MOST_CLOCKED)
        clocks->count = (uint32_t)ompi_proc_world_size();
    else
        clocks->cause = "the job has more than 256 ranks";
    clocks->own = ext_clock_new();
    clocks->hearsay = ext_clock_new();
    clocks->of_messages = ext_clock_new();
}

void ext_clocks_close(void)
{
    free(change_own());
    free(ext.check.clock->hearsay);
    free(ext.check.clock->of_messages);
    free(ext.check.clock);
}
