/* Processes publish at their first window, long after Open MPI's own exchange. So a value must be committed by hand,
 * and a look-up that comes too early fails and is repeated, or waits in the server.
 *
 * Meanwhile PMIx makes every other request about that process wait for ours, and share its failure: Open MPI's first
 * message to it could hang. So a look-up first gets a mark that Open MPI's exchange has carried. With that comes all
 * that the process published then, and Open MPI need not ask any more. */
#include "transport/bootstrap.h"

#include "base/report.h"
#include "base/system.h"
#include "base/util.h"
#include "transport/launcher.h"

#include <stdlib.h>
#include <string.h>

#define MARK_KEY "osc.ext"

enum { FIRST_PAUSE_NS = 50 * 1000, LONGEST_PAUSE_NS = 20 * 1000 * 1000 };

enum { RESTING, ASKING, FOUND, ABANDONED };

struct ext_lookup {
    atomic_int state; /* PMIx's thread owns the rest while this is ASKING */
    ext_question question;
    const char *key;
    bool has_mark;
    uint64_t next_try, pause;
    void *value;
    size_t size;
};

/* There is no launcher in ompi_info, and then nobody will ask. */
void ext_bootstrap_mark(uint64_t mark)
{
    (void)ext_launcher_put(MARK_KEY, &mark, sizeof mark);
}

static enum ext_likeness compare_mark(opal_process_name_t other, uint64_t mark)
{
    size_t size = 0;

    if (other.vpid == OPAL_PROC_MY_NAME.vpid)
        return EXT_ALL_ALIKE;
    uint64_t *theirs = ext_launcher_get(ext_name_of(other), MARK_KEY, &size);
    const bool known = theirs && size == sizeof mark, alike = known && *theirs == mark;
    free(theirs);
    return !mark || (known && !alike) ? EXT_SOME_UNLIKE : known ? EXT_ALL_ALIKE : EXT_SOME_UNKNOWN;
}

enum ext_likeness ext_bootstrap_compare_marks(uint64_t mark)
{
    char *ranks = opal_process_info.num_local_peers ? ext_launcher_local_ranks() : NULL, *rest;
    enum ext_likeness worst = opal_process_info.num_local_peers && !ranks ? EXT_SOME_UNKNOWN : EXT_ALL_ALIKE;

    for (const char *rank = ranks ? strtok_r(ranks, ",", &rest) : NULL; rank && worst != EXT_SOME_UNLIKE;
         rank = strtok_r(NULL, ",", &rest)) {
        const opal_process_name_t other = {OPAL_PROC_MY_NAME.jobid, (opal_vpid_t)strtoul(rank, NULL, 10)};
        worst = (enum ext_likeness)ext_max(worst, compare_mark(other, mark));
    }
    free(ranks);
    return worst;
}

void ext_bootstrap_publish(const char *key, const void *bytes, size_t size)
{
    char name[EXT_KEY_SIZE];

    const char *cause = ext_launcher_put(key, bytes, size);
    ext_run_key(key, name, sizeof name);
    if (!cause && strcmp(name, key) != 0) /* other jobs know only the plain name */
        cause = ext_launcher_put(name, bytes, size);
    if (!cause && !ext_launcher_exchanges_once()) /* there Open MPI's commit must be the only one */
        cause = ext_launcher_commit();
    if (cause)
        ext_fatal("cannot publish %s through PMIx: %s", key, cause);
}

static void destroy(ext_lookup *lookup)
{
    free(lookup->value);
    free(lookup);
}

static void postpone(ext_lookup *lookup)
{
    lookup->next_try = ext_now_ns() + lookup->pause;
    lookup->pause = ext_min(lookup->pause + lookup->pause / 2, LONGEST_PAUSE_NS);
}

static void answered(ext_question *question, const void *bytes, size_t size)
{
    ext_lookup *lookup = EXT_CONTAINER(question, ext_lookup, question);
    const bool found = bytes && lookup->has_mark;

    if (found) {
        lookup->size = size;
        lookup->value = memcpy(ext_alloc(size), bytes, size);
    } else if (bytes) {
        lookup->has_mark = true;
    } else {
        postpone(lookup);
    }
    if (atomic_exchange(&lookup->state, found ? FOUND : RESTING) == ABANDONED)
        destroy(lookup);
}

static void ask(ext_lookup *lookup)
{
    ext_question *question = &lookup->question;

    if (lookup->has_mark && ext_name_parts(question->about).jobid == OPAL_PROC_MY_NAME.jobid)
        ext_run_key(lookup->key, question->key, sizeof question->key);
    else
        (void)snprintf(question->key, sizeof question->key, "%s", lookup->has_mark ? lookup->key : MARK_KEY);
    atomic_store(&lookup->state, ASKING);
    if (!ext_launcher_ask(question)) {
        postpone(lookup);
        atomic_store(&lookup->state, RESTING);
    }
}

ext_lookup *ext_lookup_start(ext_name name, const char *key)
{
    ext_lookup *lookup = ext_alloc(sizeof *lookup);

    *lookup = (ext_lookup){.question = {.about = name, .answered = answered}, .key = key, .pause = FIRST_PAUSE_NS};
    ask(lookup);
    return lookup;
}

const void *ext_lookup_poll(ext_lookup *lookup, size_t *size)
{
    const int state = atomic_load(&lookup->state);

    if (state == FOUND) {
        *size = lookup->size;
        return lookup->value;
    }
    if (state == RESTING && ext_now_ns() >= lookup->next_try)
        ask(lookup);
    return NULL;
}

void ext_lookup_end(ext_lookup *lookup)
{
    if (lookup && atomic_exchange(&lookup->state, ABANDONED) != ASKING)
        destroy(lookup);
}
