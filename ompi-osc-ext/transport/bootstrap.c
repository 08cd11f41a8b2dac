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

#include <pmix.h>
#include <stdlib.h>
#include <string.h>

static const pmix_key_t mark = "osc.ext";

enum { FIRST_PAUSE_NS = 50 * 1000, LONGEST_PAUSE_NS = 20 * 1000 * 1000 };

enum { RESTING, ASKING, FOUND, ABANDONED };

struct ext_lookup {
    atomic_int state; /* PMIx's thread owns the rest while this is ASKING */
    pmix_proc_t process;
    pmix_key_t key;
    bool has_mark;
    uint64_t next_try, pause;
    void *value;
    size_t size;
};

/* PMIx is not running in ompi_info, and then nobody will ask. */
void ext_bootstrap_mark(void)
{
    (void)PMIx_Put(PMIX_GLOBAL, mark, &(pmix_value_t){.type = PMIX_BOOL, .data.flag = true});
}

void ext_bootstrap_publish(const char *key, const void *bytes, size_t size)
{
    pmix_key_t name = {0};
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {.bytes = (char *)bytes, .size = size}};

    (void)snprintf(name, sizeof name, "%s", key);
    pmix_status_t status = PMIx_Put(PMIX_GLOBAL, name, &value);
    ext_run_key(key, name, sizeof name);
    if (status == PMIX_SUCCESS && strcmp(name, key) != 0) /* other jobs know only the plain name */
        status = PMIx_Put(PMIX_GLOBAL, name, &value);
    if (status == PMIX_SUCCESS)
        status = PMIx_Commit();
    if (status != PMIX_SUCCESS)
        ext_fatal("cannot publish %s through PMIx: %s", key, PMIx_Error_string(status));
}

/* Open MPI 4.1's launcher tells a process the number of no host but its own. */
uint64_t ext_bootstrap_host(ext_name name)
{
    const pmix_info_t only_here = {.key = PMIX_OPTIONAL, .value = {.type = PMIX_BOOL, .data.flag = true}};
    static const pmix_key_t key = PMIX_HOSTNAME;
    pmix_proc_t process = {.rank = ext_name_parts(name).vpid};
    pmix_value_t *value = NULL;
    uint64_t hash = 0;

    ext_name_space(name, process.nspace, sizeof process.nspace);
    if (PMIx_Get(&process, key, &only_here, 1, &value) == PMIX_SUCCESS && value->type == PMIX_STRING) {
        for (const char *letter = value->data.string; letter && *letter; letter++)
            hash = ext_mix(hash + (unsigned char)*letter);
        free(value->data.string);
    }
    free(value);
    return hash;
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

static void answered(pmix_status_t status, pmix_value_t *value, void *argument)
{
    ext_lookup *lookup = argument;
    const bool found = status == PMIX_SUCCESS && value && value->type == PMIX_BYTE_OBJECT;

    if (found) {
        lookup->size = value->data.bo.size;
        lookup->value = memcpy(ext_alloc(lookup->size), value->data.bo.bytes, lookup->size);
    } else if (status == PMIX_SUCCESS && !lookup->has_mark) {
        lookup->has_mark = true;
    } else {
        postpone(lookup);
    }
    if (atomic_exchange(&lookup->state, found ? FOUND : RESTING) == ABANDONED)
        destroy(lookup);
}

static void ask(ext_lookup *lookup)
{
    atomic_store(&lookup->state, ASKING);
    const pmix_status_t status =
        PMIx_Get_nb(&lookup->process, lookup->has_mark ? lookup->key : mark, NULL, 0, answered, lookup);
    if (status != PMIX_SUCCESS) {
        postpone(lookup);
        atomic_store(&lookup->state, RESTING);
    }
}

ext_lookup *ext_lookup_start(ext_name name, const char *key)
{
    ext_lookup *lookup = ext_zalloc(sizeof *lookup);
    ext_name_space(name, lookup->process.nspace, sizeof lookup->process.nspace);
    lookup->process.rank = ext_name_parts(name).vpid;
    if (ext_name_parts(name).jobid == OPAL_PROC_MY_NAME.jobid)
        ext_run_key(key, lookup->key, sizeof lookup->key);
    else
        (void)snprintf(lookup->key, sizeof lookup->key, "%s", key);
    lookup->pause = FIRST_PAUSE_NS;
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
