/* MCA parameters and MPI_T performance variables. */
#include "component/component.h"

#include "base/report.h"
#include "base/settings.h"

#include "opal/mca/base/mca_base_pvar.h"

static const struct {
    const char *name, *help;
    bool *value;
} switches[] = {
    {"cma",
     "Use cross-memory attach for memory on this host that can't be mapped. 0: send messages, as when the "
     "kernel refuses it; the target must then be in MPI",
     &ext_settings.cma},
    {"shared_memory", "Reach ranks on the same host through shared memory. 0: through UCX, like all others",
     &ext_settings.shared_memory},
    {"private_structures",
     "Use Open MPI's private structures where a trial shows that they are as expected. 0: take the plain, slower "
     "routes",
     &ext_settings.private_structures},
    {"summary", "Print each rank's profile, and hints that would have helped, in MPI_Finalize", &ext_settings.summary},
    {"check",
     "Report races between one-sided accesses, buffers that are used too early, and leaks. All operations then go by "
     "message, and a progress thread serves them",
     &ext_settings.check},
    {"log", "Print a line for each call, and for each record that is sent or received. For maintainers",
     &ext_settings.log},
};

static char *hint_defaults[EXT_HINTS];
static char standard_texts[EXT_HINTS][EXT_HINT_TEXT];

static int add_parameter(const char *name, const char *help, mca_base_var_type_t type, mca_base_var_enum_t *choices,
                         void *value)
{
    const int index =
        mca_base_component_var_register(&mca_osc_ext_component.super.osc_version, name, help, type, choices, 0, 0,
                                        OPAL_INFO_LVL_4, MCA_BASE_VAR_SCOPE_READONLY, value);
    if (index < 0) /* Open MPI's own message goes through the launcher, which may end the job before printing it */
        (void)fprintf(stderr, "osc ext: cannot use the value of the MCA parameter osc_ext_%s. %s\n", name, help);
    return index < 0 ? index : OMPI_SUCCESS;
}

/* `context` is the index of a path, times two, plus 1 for its bytes. */
static int read_path_count(const mca_base_pvar_t *variable, void *value, void *object)
{
    const uintptr_t which = (uintptr_t)variable->ctx;
    const ext_path_count count = ext_counted_on((enum ext_path)(which / 2));

    (void)object;
    *(unsigned long long *)value = which % 2 ? count.bytes : count.ops;
    return OPAL_SUCCESS;
}

static int read_messages(const mca_base_pvar_t *variable, void *value, void *object)
{
    (void)variable, (void)object;
    *(unsigned long long *)value = ext_counted_messages();
    return OPAL_SUCCESS;
}

/* Without `read`, `context` points to the value. */
static void add_counter(const char *name, const char *help, mca_base_get_value_fn_t read, void *context)
{
    mca_base_component_pvar_register(&mca_osc_ext_component.super.osc_version, name, help, OPAL_INFO_LVL_4,
                                     MPI_T_PVAR_CLASS_COUNTER, MCA_BASE_VAR_TYPE_UNSIGNED_LONG_LONG, NULL,
                                     MPI_T_BIND_NO_OBJECT, MCA_BASE_PVAR_FLAG_READONLY | MCA_BASE_PVAR_FLAG_CONTINUOUS,
                                     read, NULL, NULL, context);
}

static void add_counters(void)
{
    static const char *const paths[EXT_PATHS] = {"load_store", "cma", "ucx_rma", "ucx_atomic", "message"};

    add_counter("messages", "Packets and errand batches sent to other processes", read_messages, NULL);
    add_counter("network_messages", "Packets sent to other hosts", NULL, &ext.statistics.network_packets);
    add_counter("descriptor_fetches", "Descriptors of other ranks that had to be read or asked for", NULL,
                &ext.statistics.descriptor_fetches);
    add_counter("wait_ns",
                "Nanoseconds spent waiting, in a job on one host without the first microsecond or so of each wait",
                NULL, &ext.statistics.wait_ns);
    add_counter("registrations", "Times that memory of a window was registered with UCX for other ranks to reach", NULL,
                &ext.statistics.registrations);
    add_counter("bytes_in_place", "Bytes of messages that were received straight into a window or a result buffer",
                NULL, &ext.statistics.bytes_in_place);
    for (uintptr_t path = 0; path < EXT_PATHS; path++) {
        char name[32], help[80];
        (void)snprintf(name, sizeof name, "ops_%s", paths[path]);
        (void)snprintf(help, sizeof help, "Operations that went by %s", ext_path_text(path));
        add_counter(name, help, read_path_count, (void *)(2 * path));
        (void)snprintf(name, sizeof name, "bytes_%s", paths[path]);
        (void)snprintf(help, sizeof help, "Bytes that went by %s", ext_path_text(path));
        add_counter(name, help, read_path_count, (void *)(2 * path + 1));
    }
}

static int add_ucx_rma(void)
{
    static const mca_base_var_enum_value_t values[] = {
        {EXT_UCX_RMA_AUTO, "auto"}, {EXT_UCX_RMA_ALWAYS, "always"}, {EXT_UCX_RMA_NEVER, "never"}, {0, NULL}};
    mca_base_var_enum_t *choices;

    int error = mca_base_var_enum_create("osc_ext_ucx_rma", values, &choices);
    if (error)
        return error;
    error = add_parameter("ucx_rma",
                          "When to use UCX's put, get and atomics instead of messages. auto: where the transport does "
                          "them without the target. always: also where UCX emulates them, as over TCP",
                          MCA_BASE_VAR_TYPE_INT, choices, &ext_settings.ucx_rma);
    OBJ_RELEASE(choices);
    return error;
}

int ext_register_parameters(void)
{
    int error = add_ucx_rma();

    if (!error)
        error =
            add_parameter("alloc_mem",
                          "When ext is named, let windows over MPI_Alloc_mem's memory be reached by load and store. "
                          "auto: it is private until a window is made over it. 1: it is shared memory from the "
                          "start. 0: it is Open MPI's own",
                          MCA_BASE_VAR_TYPE_INT, &mca_base_var_enum_auto_bool, &ext_settings.alloc_mem);
    if (!error)
        error =
            add_parameter("progress_thread",
                          "Serve other ranks, and go on with transfers, while the application is outside MPI. auto: "
                          "wherever they would otherwise wait, that is between hosts and where cross-memory attach "
                          "is refused. 1: everywhere. 0: start no thread",
                          MCA_BASE_VAR_TYPE_INT, &mca_base_var_enum_auto_bool, &ext_settings.progress_thread);
    if (!error)
        error = add_parameter("stall_report", "Seconds after which a waiting rank says what it waits for. 0: never",
                              MCA_BASE_VAR_TYPE_INT, NULL, &ext_settings.stall_report);
    if (!error)
        error = add_parameter("trace", "A folder that gets the job's timeline, for Perfetto, in MPI_Finalize",
                              MCA_BASE_VAR_TYPE_STRING, NULL, &ext_settings.trace);
    for (size_t i = 0; i < EXT_LENGTH(switches) && !error; i++)
        error = add_parameter(switches[i].name, switches[i].help, MCA_BASE_VAR_TYPE_BOOL, NULL, switches[i].value);
    ext_hints_reset_defaults();
    for (int hint = 0; hint < EXT_HINTS && !error; hint++) {
        if (!ext_hint_help(hint))
            continue;
        ext_hint_format(hint, ext_default_hints.of[hint], standard_texts[hint]);
        hint_defaults[hint] = standard_texts[hint];
        error = add_parameter(ext_hint_key(hint) + strlen("osc_ext_"), ext_hint_help(hint), MCA_BASE_VAR_TYPE_STRING,
                              NULL, &hint_defaults[hint]);
    }
    add_counters();
    return error;
}

void ext_parameters_apply(void)
{
    if (ext_settings.stall_report < 0) {
        ext_warn("ignoring the MCA parameter osc_ext_stall_report: it is %d, and must not be negative",
                 ext_settings.stall_report);
        ext_settings.stall_report = EXT_STALL_REPORT_SECONDS;
    }
    if (ext_settings.check) { /* a target must apply every operation itself, and whatever it is doing */
        ext_settings.shared_memory = false;
        ext_settings.ucx_rma = EXT_UCX_RMA_NEVER;
        ext_settings.progress_thread = ext_settings.progress_thread ? ext_settings.progress_thread : EXT_AUTO;
    }
    for (int hint = 0; hint < EXT_HINTS; hint++)
        if (hint_defaults[hint] &&
            !ext_hint_parse(hint, hint_defaults[hint], "MCA parameter", &ext_default_hints.of[hint]))
            ext_warn("%s stays \"%s\"", ext_hint_key(hint), standard_texts[hint]);
}
