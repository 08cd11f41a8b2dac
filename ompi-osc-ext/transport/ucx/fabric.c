/* UCX's context: its settings, and what the transports that it has chosen can do. */
#include "transport/ucx/ucx.h"

#include "base/compat.h"
#include "base/report.h"
#include "base/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucp/api/ucp.h>
#include <ucs/async/async_fwd.h>
#include <ucs/sys/string.h>
#include <uct/api/uct.h>

/* Over TCP, UCX would copy a packet of 8 to 64 KiB into several fragments, though it can send it as one. */
#define ZERO_COPY_FROM "6k"

/* UCX tells its settings, and its choice of transports, only in print. One of the two is given. */
static char *printed(const ucp_config_t *config, ucp_context_h context)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);

    if (!stream)
        return NULL;
    if (config)
        ucp_config_print(config, stream, NULL, UCS_CONFIG_PRINT_CONFIG);
    else
        ucp_context_print_info(context, stream);
    (void)fclose(stream);
    return text;
}

/* ---- Settings ---- */

/* A setting that the site has made, in the environment or in a ucx.conf, stands. */
static void adjust(ucp_config_t *config, const char *settings)
{
    const char *line = strstr(settings, "UCX_ZCOPY_THRESH=");
    char threshold[32] = "auto";

    if (line)
        (void)sscanf(strchr(line, '=') + 1, "%31s", threshold);
    if (strcmp(threshold, "auto") == 0 && !getenv("UCX_ZCOPY_THRESH"))
        ucp_config_modify(config, "ZCOPY_THRESH", memcpy(threshold, ZERO_COPY_FROM, sizeof ZERO_COPY_FROM));
    if (strcmp(threshold, "auto") != 0)
        ucs_str_to_memunits(threshold, &ext.ucx->zero_copy_from);
    if (!strstr(settings, "UCX_TLS=all\n") || getenv("UCX_TLS"))
        return;
    if (ext_settings.shared_memory) /* UCX's own would carry nothing, and take half of its start-up time */
        ucp_config_modify(config, "TLS", "^sm");
    else if (ext_settings.check) /* these two fail among ranks that may not look into each other */
        ucp_config_modify(config, "TLS", "^posix,cma");
}

/* By the estimates UCX chooses DC, whose memory does not grow with the peers, over RC. */
static ucs_status_t make_context(void)
{
    const ucp_params_t parameters = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS | UCP_PARAM_FIELD_ESTIMATED_NUM_PPN,
        .features = UCP_FEATURE_AM | UCP_FEATURE_RMA | UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64 |
                    (ext_settings.progress_thread ? UCP_FEATURE_WAKEUP : 0),
        .estimated_num_eps = (size_t)ompi_proc_world_size(),
        .estimated_num_ppn = (size_t)opal_process_info.num_local_peers + 1};
    ucp_config_t *config;
    ucs_status_t status = ucp_config_read(NULL, NULL, &config);

    if (status != UCS_OK)
        return status;
    char *settings = printed(config, NULL);
    if (settings)
        adjust(config, settings);
    free(settings);
    status = ucp_init(&parameters, config, &ext.ucx->context);
    ucp_config_release(config);
    return status;
}

/* ---- What the transports can do ----
 *
 * UCX emulates put and get wherever it must, so its upper layer never says whether they are real. The lower one does,
 * for a transport that is opened on trial. */

static bool names(const char *chosen, const char *first, const char *second)
{
    char words[UCT_TL_NAME_MAX + UCT_DEVICE_NAME_MAX + UCT_MD_NAME_MAX];
    (void)snprintf(words, sizeof words, second ? " %s/%s\n" : " %s ", first, second);
    return strstr(chosen, words);
}

static uint64_t abilities_on(uct_worker_h worker, uct_md_h domain, const uct_tl_resource_desc_t *transport)
{
    const uct_iface_params_t parameters = {.field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE,
                                           .open_mode = UCT_IFACE_OPEN_MODE_DEVICE,
                                           .mode.device = {transport->tl_name, transport->dev_name}};
    uct_iface_attr_t attributes = {0};
    uct_iface_config_t *config;
    uct_iface_h interface;

    if (uct_md_iface_config_read(domain, transport->tl_name, NULL, NULL, &config) != UCS_OK)
        return 0;
    if (uct_iface_open(domain, worker, &parameters, config, &interface) == UCS_OK) {
        uct_iface_query(interface, &attributes);
        uct_iface_close(interface);
    }
    uct_config_release(config);
    return attributes.cap.flags;
}

static bool has_put_and_get(uct_md_h domain, const uct_tl_resource_desc_t *transport)
{
    const uint64_t both = UCT_IFACE_FLAG_PUT_ZCOPY | UCT_IFACE_FLAG_GET_ZCOPY;
    ucs_async_context_t *events;
    uct_worker_h worker;
    uint64_t abilities = 0;

    if (ucs_async_context_create(UCS_ASYNC_MODE_THREAD_SPINLOCK, &events) != UCS_OK)
        return false;
    if (uct_worker_create(events, UCS_THREAD_MODE_SINGLE, &worker) == UCS_OK) {
        abilities = abilities_on(worker, domain, transport);
        uct_worker_destroy(worker);
    }
    ucs_async_context_destroy(events);
    return (abilities & both) == both;
}

/* Only a device that needs memory to be registered reaches it without the processor. */
static void survey_domain(uct_md_h domain, const char *chosen)
{
    uct_tl_resource_desc_t *transports;
    uct_md_attr_t attributes;
    unsigned count;

    if (uct_md_query(domain, &attributes) != UCS_OK || !(attributes.cap.flags & UCT_MD_FLAG_NEED_MEMH) ||
        uct_md_query_tl_resources(domain, &transports, &count) != UCS_OK)
        return;
    for (const uct_tl_resource_desc_t *each = transports; each < transports + count && !ext.ucx->has_rdma; each++) {
        if (each->dev_type != UCT_DEVICE_TYPE_NET || !names(chosen, each->tl_name, each->dev_name))
            continue;
        ext.ucx->registers = true;
        ext.ucx->has_rdma = has_put_and_get(domain, each);
    }
    uct_release_tl_resource_list(transports);
}

static void survey_named_domain(uct_component_h component, const char *name, const char *chosen)
{
    uct_md_config_t *config;
    uct_md_h domain;

    if (!names(chosen, name, NULL) || uct_md_config_read(component, NULL, NULL, &config) != UCS_OK)
        return;
    if (uct_md_open(component, name, config, &domain) == UCS_OK) {
        survey_domain(domain, chosen);
        uct_md_close(domain);
    }
    uct_config_release(config);
}

static void survey_component(uct_component_h component, const char *chosen)
{
    uct_component_attr_t attributes = {.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT};

    if (uct_component_query(component, &attributes) != UCS_OK || !attributes.md_resource_count)
        return;
    attributes.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES;
    attributes.md_resources = ext_zalloc(attributes.md_resource_count * sizeof *attributes.md_resources);
    if (uct_component_query(component, &attributes) == UCS_OK)
        for (unsigned i = 0; i < attributes.md_resource_count && !ext.ucx->has_rdma; i++)
            survey_named_domain(component, attributes.md_resources[i].md_name, chosen);
    free(attributes.md_resources);
}

static void survey(void)
{
    char *chosen = printed(NULL, ext.ucx->context);
    uct_component_h *components;
    unsigned count;

    if (chosen && uct_query_components(&components, &count) == UCS_OK) {
        for (unsigned i = 0; i < count && !ext.ucx->has_rdma; i++)
            survey_component(components[i], chosen);
        uct_release_component_list(components);
    }
    free(chosen);
}

int ext_ucx_make_context(void)
{
    const ucs_status_t status = make_context();
    if (status == UCS_OK)
        survey();
    return status;
}
