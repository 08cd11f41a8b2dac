/* From 5.0 on, Open MPI calls PMIx itself, and so do we. 4.1 has the table `opal_pmix` instead, and that is the only
 * way to what is behind it: a PMIx that may be embedded under other names, or a launcher without PMIx. */
#include "transport/launcher.h"

#include "base/util.h"

#include <stdlib.h>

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

static char *host_name(ext_name name)
{
    const pmix_info_t only_here = {.key = PMIX_OPTIONAL, .value = {.type = PMIX_BOOL, .data.flag = true}};
    const pmix_proc_t process = process_named(name);
    pmix_value_t *value = NULL;

    const bool found =
        PMIx_Get(&process, PMIX_HOSTNAME, &only_here, 1, &value) == PMIX_SUCCESS && value->type == PMIX_STRING;
    char *host = found ? value->data.string : NULL;
    free(value);
    return host;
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

/* This version's mpirun tells a process the number of no host but its own, so names it must be. */
static char *host_name(ext_name name)
{
    const opal_process_name_t process = process_named(name);
    char *host = NULL;
    int status;

    OPAL_MODEX_RECV_VALUE_OPTIONAL(status, OPAL_PMIX_HOSTNAME, &process, &host, OPAL_STRING);
    return status == OPAL_SUCCESS ? host : NULL;
}

#endif

uint64_t ext_launcher_host(ext_name name)
{
    char *host = host_name(name);
    const uint64_t hash = host ? ext_hash_text(host) : 0;
    free(host);
    return hash;
}
