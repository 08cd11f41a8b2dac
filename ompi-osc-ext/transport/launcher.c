/* From 5.0 on, Open MPI calls PMIx itself, and so do we. 4.1 has the table `opal_pmix` instead, and that is the only
 * way to what is behind it: a PMIx that may be embedded under other names, or a launcher without PMIx. */
#include "transport/launcher.h"

#include "base/report.h"
#include "base/util.h"

#include <stdlib.h>

static void *copy_of(const void *bytes, size_t size, size_t *copied)
{
    *copied = size;
    return memcpy(ext_alloc(size), bytes, size);
}

#if OMPI_MAJOR_VERSION >= 5

static pmix_proc_t process_named(ext_name name)
{
    pmix_proc_t process = {.rank = ext_name_parts(name).vpid};
    ext_name_space(name, process.nspace, sizeof process.nspace);
    return process;
}

static const char *cause_of(pmix_status_t status)
{
    return status == PMIX_SUCCESS ? NULL : PMIx_Error_string(status);
}

const char *ext_launcher_put(const char *key, const void *bytes, size_t size)
{
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {.bytes = (char *)bytes, .size = size}};
    return cause_of(PMIx_Put(PMIX_GLOBAL, key, &value));
}

const char *ext_launcher_commit(void)
{
    return cause_of(PMIx_Commit());
}

static void pass_on(pmix_status_t status, pmix_value_t *value, void *argument)
{
    ext_question *question = argument;
    const bool found = status == PMIX_SUCCESS && value && value->type == PMIX_BYTE_OBJECT;
    question->answered(question, found ? value->data.bo.bytes : NULL, found ? value->data.bo.size : 0);
}

bool ext_launcher_ask(ext_question *question)
{
    const pmix_proc_t process = process_named(question->about);
    return PMIx_Get_nb(&process, question->key, NULL, 0, pass_on, question) == PMIX_SUCCESS;
}

void *ext_launcher_get(ext_name about, const char *key, size_t *size)
{
    static const pmix_info_t at_once = {.key = PMIX_IMMEDIATE, .value = {.type = PMIX_BOOL, .data.flag = true}};
    const pmix_proc_t process = process_named(about);
    pmix_value_t *value = NULL;

    if (PMIx_Get(&process, key, &at_once, 1, &value) != PMIX_SUCCESS)
        return NULL;
    void *copy = value->type == PMIX_BYTE_OBJECT ? copy_of(value->data.bo.bytes, value->data.bo.size, size) : NULL;
    PMIX_VALUE_RELEASE(value);
    return copy;
}

bool ext_launcher_exchanges_once(void)
{
    return false;
}

static char *text_about(pmix_proc_t process, const char *key)
{
    static const pmix_info_t only_here = {.key = PMIX_OPTIONAL, .value = {.type = PMIX_BOOL, .data.flag = true}};
    pmix_value_t *value = NULL;

    const bool found = PMIx_Get(&process, key, &only_here, 1, &value) == PMIX_SUCCESS && value->type == PMIX_STRING;
    char *text = found ? value->data.string : NULL;
    free(value);
    return text;
}

static char *local_ranks(void)
{
    pmix_proc_t job = process_named(ext_name_of(OPAL_PROC_MY_NAME));

    job.rank = PMIX_RANK_WILDCARD;
    return text_about(job, PMIX_LOCAL_PEERS);
}

static char *host_name(ext_name name)
{
    return text_about(process_named(name), PMIX_HOSTNAME);
}

#else

/* The table refuses a job that this process has not yet heard of. */
static opal_process_name_t process_named(ext_name name)
{
    const opal_process_name_t process = ext_name_parts(name);
    char space[EXT_KEY_SIZE];

    if (process.jobid != OPAL_PROC_MY_NAME.jobid) {
        ext_name_space(name, space, sizeof space);
        opal_pmix.register_jobid(process.jobid, space);
    }
    return process;
}

static const char *cause_of(int status)
{
    return status == OPAL_SUCCESS ? NULL : opal_strerror(status);
}

/* The table is empty in ompi_info. */
const char *ext_launcher_put(const char *key, const void *bytes, size_t size)
{
    opal_value_t value = {
        .key = (char *)key, .type = OPAL_BYTE_OBJECT, .data.bo = {.bytes = (uint8_t *)bytes, .size = (int32_t)size}};
    return cause_of(opal_pmix.put ? opal_pmix.put(OPAL_PMIX_GLOBAL, &value) : OPAL_ERR_NOT_INITIALIZED);
}

const char *ext_launcher_commit(void)
{
    return cause_of(opal_pmix.commit());
}

static void pass_on(int status, opal_value_t *value, void *argument)
{
    ext_question *question = argument;
    const bool found = status == OPAL_SUCCESS && value && value->type == OPAL_BYTE_OBJECT;
    question->answered(question, found ? value->data.bo.bytes : NULL, found ? (size_t)value->data.bo.size : 0);
}

bool ext_launcher_ask(ext_question *question)
{
    const opal_process_name_t process = process_named(question->about);
    return opal_pmix.get_nb(&process, question->key, NULL, pass_on, question) == OPAL_SUCCESS;
}

void *ext_launcher_get(ext_name about, const char *key, size_t *size)
{
    const opal_process_name_t process = process_named(about);
    opal_byte_object_t *value = NULL;
    int status;

    OPAL_MODEX_RECV_VALUE_IMMEDIATE(status, key, &process, &value, OPAL_BYTE_OBJECT);
    if (status != OPAL_SUCCESS)
        return NULL;
    void *copy = copy_of(value->bytes, (size_t)value->size, size);
    free(value->bytes);
    free(value);
    return copy;
}

/* Only the tables that lead to PMIx can also run a server. */
bool ext_launcher_exchanges_once(void)
{
    return opal_pmix.put && !opal_pmix.server_init;
}

static char *text_about(opal_process_name_t process, const char *key)
{
    char *text = NULL;
    int status;

    OPAL_MODEX_RECV_VALUE_OPTIONAL(status, key, &process, &text, OPAL_STRING);
    return status == OPAL_SUCCESS ? text : NULL;
}

static char *local_ranks(void)
{
    return text_about((opal_process_name_t){OPAL_PROC_MY_NAME.jobid, OPAL_VPID_WILDCARD}, OPAL_PMIX_LOCAL_PEERS);
}

/* This version's mpirun tells a process the number of no host but its own, so names it must be. */
static char *host_name(ext_name name)
{
    return text_about(process_named(name), OPAL_PMIX_HOSTNAME);
}

#endif

/* With PMIX_MCA_gds=hash, PMIx 4.2 under Open MPI 4.1 gives every host the list of the last one. */
char *ext_launcher_local_ranks(void)
{
    char *ranks = local_ranks();

    for (char *at = ranks; at && *at; at += *at != '\0')
        if (strtoul(at, &at, 10) == OPAL_PROC_MY_NAME.vpid)
            return ranks;
    free(ranks);
    return NULL;
}

uint64_t ext_launcher_host(ext_name name)
{
    char *host = host_name(name);
    const uint64_t hash = host ? ext_hash_text(host) : 0;
    free(host);
    return hash;
}
