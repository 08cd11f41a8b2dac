/* Stands in for PMIx under the real transport/bootstrap.c. A look-up takes a while, and one that comes before its key
 * is published either fails or waits in the server. */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "fakes.h"

struct entry {
    struct entry *next;
    const char *key;
    pmix_value_t value;
};

struct lookup {
    struct timed_event event;
    struct lookup *next, *older; /* in the server; of the same asker */
    struct rank *asker, *owner;
    const char *key;
    pmix_value_cbfunc_t answer; /* NULL once called */
    void *argument;
};

struct publisher {
    struct entry *entries;
    struct lookup *waiting, *asked;
};

static struct publisher *publisher_of(struct rank *rank)
{
    if (!rank->pmix)
        rank->pmix = scratch(sizeof *rank->pmix);
    return rank->pmix;
}

static pmix_value_t *find(struct rank *owner, const char *key)
{
    static pmix_value_t mark = {.type = PMIX_BOOL};

    if (strcmp(key, "osc.ext") == 0) /* Open MPI's own exchange has carried it */
        return &mark;
    for (struct entry *entry = publisher_of(owner)->entries; entry; entry = entry->next)
        if (strcmp(entry->key, key) == 0)
            return &entry->value;
    return NULL;
}

static void reach_server(struct timed_event *event)
{
    struct lookup *lookup = (struct lookup *)event;
    pmix_value_t *value = find(lookup->owner, lookup->key);

    if (!lookup->answer)
        return;
    if (!value && job.setup.lookups_wait) {
        lookup->next = lookup->owner->pmix->waiting;
        lookup->owner->pmix->waiting = lookup;
        return;
    }
    lookup->answer(value ? PMIX_SUCCESS : PMIX_ERR_NOT_FOUND, value, lookup->argument);
    lookup->answer = NULL;
    if (value)
        nudge(lookup->asker);
}

static void ask(struct lookup *lookup)
{
    event_after(&lookup->event, some_time(MICROSECOND, job.setup.contact_delay));
}

pmix_status_t __wrap_PMIx_Get_nb(const pmix_proc_t *process, const char key[], const pmix_info_t info[], size_t count,
                                 pmix_value_cbfunc_t answer, void *argument)
{
    struct lookup *lookup = scratch(sizeof *lookup);

    (void)info, (void)count;
    *lookup = (struct lookup){.event.happen = reach_server,
                              .older = publisher_of(self)->asked,
                              .asker = self,
                              .owner = &job.ranks[process->rank],
                              .key = scratch_copy(key, strlen(key) + 1),
                              .answer = answer,
                              .argument = argument};
    self->pmix->asked = lookup;
    ask(lookup);
    return PMIX_SUCCESS;
}

/* Only the name of a host is asked for in this way. */
pmix_status_t __wrap_PMIx_Get(const pmix_proc_t *process, const char key[], const pmix_info_t info[], size_t count,
                              pmix_value_t **value)
{
    char name[32];

    (void)key, (void)info, (void)count;
    snprintf(name, sizeof name, "host%d", job.ranks[process->rank].host);
    *value = malloc(sizeof **value);
    **value = (pmix_value_t){.type = PMIX_STRING, .data.string = memcpy(malloc(sizeof name), name, sizeof name)};
    return PMIX_SUCCESS;
}

pmix_status_t __wrap_PMIx_Put(pmix_scope_t scope, const char key[], pmix_value_t *value)
{
    struct publisher *publisher = publisher_of(self);
    struct entry entry = {publisher->entries, scratch_copy(key, strlen(key) + 1), *value};

    (void)scope;
    entry.value.data.bo.bytes = scratch_copy(value->data.bo.bytes, value->data.bo.size);
    publisher->entries = scratch_copy(&entry, sizeof entry);
    return PMIX_SUCCESS;
}

pmix_status_t __wrap_PMIx_Commit(void)
{
    for (; self->pmix->waiting; self->pmix->waiting = self->pmix->waiting->next)
        ask(self->pmix->waiting);
    return PMIX_SUCCESS;
}

/* The job has had its barrier before it ends the component. */
pmix_status_t __wrap_PMIx_Fence_nb(const pmix_proc_t processes[], size_t count, const pmix_info_t info[],
                                   size_t info_count, pmix_op_cbfunc_t done, void *argument)
{
    (void)processes, (void)count, (void)info, (void)info_count;
    done(PMIX_SUCCESS, argument);
    return PMIX_SUCCESS;
}

bool can_be_found(const struct rank *rank)
{
    const bool by_ring = rank->host == self->host && job.setup.shared_memory;
    return rank->pmix && rank->pmix->entries && (by_ring || rank->ucx);
}

void lookups_end(void)
{
    for (struct lookup *lookup = publisher_of(self)->asked; lookup; lookup = lookup->older) {
        if (lookup->answer)
            lookup->answer(PMIX_ERR_NOT_FOUND, NULL, lookup->argument);
        lookup->answer = NULL;
    }
}
