/* ompi-osc-ext-info: checks the installation and the hosts, and then tries a window. */
#include "mpix/mpix_osc_ext.h"
#include "tools/findings.h"
#include "tools/host.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucp/api/ucp.h>
#include <unistd.h>
#if OMPI_MAJOR_VERSION >= 5
#include <pmix.h>
#endif

/* Set when the command has started itself again under ompi-osc-ext-env. */
#define RETRIED "OMPI_OSC_EXT_INFO_RETRIED"

static const char usage[] =
    "usage: ompi-osc-ext-info                      check this host\n"
    "       mpirun [OPTION...] ompi-osc-ext-info   check every host of a job, with the job's settings\n"
    "       ompi-osc-ext-info --version            print the release, and the Open MPI that it is built for\n"
    "Checks the installation of the one-sided component ext, the versions, memory, cross-memory attach (CMA) and\n"
    "UCX's transports, tries a window, and says how to fix what is wrong. The status is 1 if windows would not work.\n";

static bool check_versions(void)
{
    char running[MPI_MAX_LIBRARY_VERSION_STRING], built[32];
    int length;

    MPI_Get_library_version(running, &length);
    running[strcspn(running, ",")] = '\0';
    length = snprintf(built, sizeof built, "Open MPI v%d.%d.", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION);
    if (strncmp(running, built, (size_t)length) != 0) {
        finding(FAILURE, "versions", "ext is built for %sx, but this is %s", built, running);
        remedy("use the Open MPI that ext was built for, or build ext again with this one's mpicc");
        return false;
    }
#if OMPI_MAJOR_VERSION >= 5
    const char *pmix = PMIx_Get_version(); /* "OpenPMIx 4.2.2 (details)" */
#else
    const char *pmix = "PMIx through Open MPI";
#endif
    const char *details = strstr(pmix, " (");
    finding(FINE, "versions", "ext " EXT_VERSION ", %s, UCX %s, %.*s", running, ucp_get_version_string(),
            details ? (int)(details - pmix) : INT_MAX, pmix);
    return true;
}

static bool is_our_series(const char *version)
{
    char series[16];
    return strncmp(version, series,
                   (size_t)snprintf(series, sizeof series, "%d.%d.", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION)) == 0;
}

/* This command finds its own libmpi under any mpirun. The programs that go with another mpirun would not. */
static bool check_launcher(void)
{
    static const char fix[] = "use " EXT_MPIRUN " and the mpicc beside it, or build ext again for the other MPI";

    if (getenv("OMPI_COMM_WORLD_SIZE")) {
        /* mpirun tells its version from 5.0 on, when ORTE went. */
        const char *version = getenv("OMPI_MCA_orte_launch") ? "4.1.x or earlier" : getenv("OMPI_VERSION");
        if (!version || is_our_series(version))
            return true;
        finding(FAILURE, "mpirun", "this job's is of Open MPI %s, which ext is not built for", version);
        remedy(fix);
        return false;
    }
    char line[128] = "";
    FILE *answer = popen("mpirun --version 2>/dev/null", "r"); // NOLINT(cert-env33-c): PATH is what is checked
    if (!answer)
        return true;
    const char *version = fgets(line, sizeof line, answer) ? strstr(line, "(Open MPI) ") : NULL;
    pclose(answer);
    if (line[0] && !(version && is_our_series(version + strlen("(Open MPI) ")))) {
        finding(WARNING, "mpirun", "ext is not built for the one on PATH: %.*s", (int)strcspn(line, "\n"), line);
        remedy(fix);
    }
    return true;
}

/* Returns only if there is no ompi-osc-ext-env beside this program. */
static void retry_with_paths(void)
{
    char self[PATH_MAX], folder[PATH_MAX], wrapper[PATH_MAX + 32];

    if (getenv(RETRIED) || !realpath("/proc/self/exe", self))
        return;
    memcpy(folder, self, sizeof folder);
    (void)snprintf(wrapper, sizeof wrapper, "%s/ompi-osc-ext-env", dirname(folder));
    setenv(RETRIED, "1", 1);
    execl(wrapper, wrapper, self, NULL);
}

enum loaded { THIS_EXT, NO_EXT, ANOTHER_EXT };

/* The component is loaded if its parameters are known. */
static enum loaded load_components(void)
{
    int provided, index;

    if (MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) != MPI_SUCCESS ||
        MPI_T_cvar_get_index("osc_ext_summary", &index) != MPI_SUCCESS)
        return NO_EXT;
    return dlopen(EXT_COMPONENT_FILE, RTLD_NOW | RTLD_NOLOAD) ? THIS_EXT : ANOTHER_EXT;
}

/* After MPI_T_init_thread, Open MPI 4.1's MPI_Init fails in a process that has no PMIx server. */
static enum loaded load_components_in_child(void)
{
    int status;
    const pid_t child = fork();

    if (child == 0)
        _exit((int)load_components());
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status) || WEXITSTATUS(status) > ANOTHER_EXT)
        return load_components();
    return (enum loaded)WEXITSTATUS(status);
}

/* MPI_Init would abort without the component, and say less. */
static bool check_component(void)
{
    const enum loaded loaded = load_components_in_child();

    if (loaded != THIS_EXT)
        retry_with_paths();
    if (loaded != NO_EXT) {
        finding(FINE, "component", "%s",
                getenv(RETRIED) ? "found through ompi-osc-ext-env: mpirun --mca osc ext ompi-osc-ext-env PROGRAM"
                                : "found with the paths as they are here: mpirun --mca osc ext PROGRAM");
        return true;
    }
    if (dlopen(EXT_COMPONENT_FILE, RTLD_NOW)) {
        finding(FAILURE, "component", "Open MPI does not take up " EXT_COMPONENT_FILE);
        remedy("mend what Open MPI has printed above, or put ompi-osc-ext-env in front of this command");
    } else {
        finding(FAILURE, "component", "%s", dlerror());
        remedy("run `make install` so that every host sees the files; in a build tree, use its ext-env");
    }
    return false;
}

static void check_host(void)
{
    MPI_Comm host;
    int ranks, ranks_here;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_size(host, &ranks_here);
    bool has_memory = check_memory();
    MPI_Allreduce(MPI_IN_PLACE, &has_memory, 1, MPI_C_BOOL, MPI_LAND, host);
    if (check_agreement(host) && has_memory)
        check_neighbours(host);
    check_ucx(ranks_here < ranks);
    MPI_Comm_free(&host);
}

/* Each rank puts its number into the next one's window, through the MPIX_ library. Errors abort the job. */
static bool window_works(void)
{
    int rank, ranks, *word;
    MPI_Info info;
    MPI_Win win;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    /* The job's defaults for these keys may rule this window out. */
    MPI_Info_create(&info);
    MPI_Info_set(info, "osc_ext_ops", "put");
    MPI_Info_set(info, "osc_ext_only_rank", "none");
    MPI_Win_allocate(sizeof *word, sizeof *word, info, MPI_COMM_WORLD, &word, &win);
    MPI_Info_free(&info);
    *word = -1;
    MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);
    MPI_Win_fence(0, win);
    MPIX_Put_notify(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, 1, MPI_INT, 0, win);
    MPI_Win_fence(0, win);
    MPIX_Win_wait_notify(win, 0, 1);
    bool works = *word == (rank + ranks - 1) % ranks;
    MPI_Win_free(&win);
    MPI_Allreduce(MPI_IN_PLACE, &works, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    return works;
}

int main(int argc, char **argv)
{
    int provided, rank;

    if (argc > 1 && strcmp(argv[1], "--version") == 0) {
        printf("ompi-osc-ext " EXT_VERSION " for Open MPI %d.%d\n", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION);
        return 0;
    }
    if (argc > 1) {
        const bool help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
        (void)fputs(usage, help ? stdout : stderr);
        return help ? 0 : 2;
    }
    /* The check is of ext whatever the job selects. */
    setenv("OMPI_MCA_osc", "ext", 1);
    if (!check_versions() || !check_launcher() || !check_component()) {
        print_own_findings();
        return 1;
    }

    MPI_Init(&argc, &argv);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    check_host();
    const bool failed = print_all_findings(), works = !failed && window_works();
    if (rank == 0)
        puts(works    ? "A window works on all ranks."
             : failed ? "No window was tried: fix what has failed first."
                      : "A window gave wrong data. Please report this as a bug.");
    MPI_T_finalize();
    MPI_Finalize();
    return !works;
}
