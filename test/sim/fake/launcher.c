/* Stands in for transport/launcher.c, under the real transport/bootstrap.c. A look-up takes a while, and one that comes
 * before its key is published either fails or waits in the server. */
#include "transport/launcher.h"

#include <stdio.h>
#include <string.h>

#include "arena.h"
#include "base/report.h"
#include "fakes.h"

struct entry {
    struct entry *next;
    const char *key;
    const void *bytes;
    size_t size;
};

struct lookup {
    struct timed_event event;
    struct lookup *next, *older; /* in the server; of the same asker */
    struct rank *asker, *owner;
    ext_question *question; /* NULL once answered */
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

static const struct entry *find(struct rank *owner, const char *key)
{
    static const struct entry mark = {.bytes = "", .size = 1};

    if (strcmp(key, "osc.ext") == 0) /* Open MPI's own exchange has carried it */
        return &mark;
    for (const struct entry *entry = publisher_of(owner)->entries; entry; entry = entry->next)
        if (strcmp(entry->key, key) == 0)
            return entry;
    return NULL;
}

static void answer(struct lookup *lookup, const struct entry *entry)
{
    lookup->question->answered(lookup->question, entry ? entry->bytes : NULL, entry ? entry->size : 0);
    lookup->question = NULL;
}

static void reach_server(struct timed_event *event)
{
    struct lookup *lookup = (struct lookup *)event;

    if (!lookup->question)
        return;
    const struct entry *entry = find(lookup->owner, lookup->question->key);
    if (!entry && job.setup.lookups_wait) {
        lookup->next = lookup->owner->pmix->waiting;
        lookup->owner->pmix->waiting = lookup;
        return;
    }
    answer(lookup, entry);
    if (entry)
        nudge(lookup->asker);
}

static void ask(struct lookup *lookup)
{
    event_after(&lookup->event, some_time(MICROSECOND, job.setup.contact_delay));
}

bool ext_launcher_ask(ext_question *question)
{
    struct lookup *lookup = scratch(sizeof *lookup);

    *lookup = (struct lookup){.event.happen = reach_server,
                              .older = publisher_of(self)->asked,
                              .asker = self,
                              .owner = &job.ranks[ext_name_parts(question->about).vpid],
                              .question = question};
    self->pmix->asked = lookup;
    ask(lookup);
    return true;
}

/* Only the marks are there from the start. */
void *ext_launcher_get(ext_name about, const char *key, size_t *size)
{
    const struct entry *entry = find(&job.ranks[ext_name_parts(about).vpid], key);

    *size = entry ? entry->size : 0;
    return entry ? memcpy(ext_alloc(entry->size), entry->bytes, entry->size) : NULL;
}

bool ext_launcher_exchanges_once(void)
{
    return false;
}

char *ext_launcher_local_ranks(void)
{
    char *list = NULL;
    size_t size;
    FILE *stream = open_memstream(&list, &size);

    for (int rank = 0, count = 0; rank < job.setup.ranks; rank++)
        if (job.ranks[rank].host == self->host)
            fprintf(stream, count++ ? ",%d" : "%d", rank);
    fclose(stream);
    return list;
}

uint64_t ext_launcher_host(ext_name name)
{
    return 1 + (uint64_t)job.ranks[ext_name_parts(name).vpid].host;
}

const char *ext_launcher_put(const char *key, const void *bytes, size_t size)
{
    struct publisher *publisher = publisher_of(self);
    const struct entry entry = {publisher->entries, scratch_copy(key, strlen(key) + 1), scratch_copy(bytes, size),
                                size};

    publisher->entries = scratch_copy(&entry, sizeof entry);
    return NULL;
}

const char *ext_launcher_commit(void)
{
    for (; self->pmix->waiting; self->pmix->waiting = self->pmix->waiting->next)
        ask(self->pmix->waiting);
    return NULL;
}

/* The job has had its barrier before it ends the component. */
#if OMPI_MAJOR_VERSION >= 5
pmix_status_t __wrap_PMIx_Fence_nb(const pmix_proc_t processes[], size_t count, const pmix_info_t info[],
                                   size_t info_count, pmix_op_cbfunc_t done, void *argument)
{
    (void)processes, (void)count, (void)info, (void)info_count;
    done(PMIX_SUCCESS, argument);
    return PMIX_SUCCESS;
}
#else
static int pass_fence(opal_list_t *processes, int collect, opal_pmix_op_cbfunc_t done, void *argument)
{
    (void)processes, (void)collect;
    done(OPAL_SUCCESS, argument);
    return OPAL_SUCCESS;
}

__attribute__((constructor)) static void offer_fence(void)
{
    opal_pmix.fence_nb = pass_fence;
}
#endif

bool can_be_found(const struct rank *rank)
{
    const bool by_ring = rank->host == self->host && job.setup.shared_memory;
    return rank->pmix && rank->pmix->entries && (by_ring || rank->ucx);
}

void lookups_end(void)
{
    for (struct lookup *lookup = publisher_of(self)->asked; lookup; lookup = lookup->older)
        if (lookup->question)
            answer(lookup, NULL);
}
