/* Lists the component's MCA parameters, performance variables and info keys, which its script looks for in the manual.
 * test: rows=one */
#include "check.h"

static void print_if_ours(const char *kind, const char *name)
{
    static const char prefix[] = "osc_ext_";
    /* Open MPI gives each component three parameters that hold its version. */
    if (strncmp(name, prefix, strlen(prefix)) == 0 && !strstr(name, "_version"))
        printf("%s %s\n", kind, name);
}

static void print_variables(void)
{
    char name[256];
    int count;

    MPI_T_cvar_get_num(&count);
    for (int i = 0; i < count; i++) {
        int length = sizeof name;
        if (MPI_T_cvar_get_info(i, name, &length, NULL, NULL, NULL, NULL, NULL, NULL, NULL) == MPI_SUCCESS)
            print_if_ours("parameter", name);
    }
    MPI_T_pvar_get_num(&count);
    for (int i = 0; i < count; i++) {
        int length = sizeof name;
        if (MPI_T_pvar_get_info(i, name, &length, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) ==
            MPI_SUCCESS)
            print_if_ours("variable", name);
    }
}

static void print_keys(void)
{
    char key[MPI_MAX_INFO_KEY + 1];
    MPI_Info info;
    MPI_Win win;
    int count;

    void *base = open_window(ALLOCATED, 1, 1, &win);
    MPI_Win_get_info(win, &info);
    MPI_Info_get_nkeys(info, &count);
    for (int i = 0; i < count; i++) {
        MPI_Info_get_nthkey(info, i, key);
        if (!strstr(key, "memory_alloc_kinds")) /* Open MPI 6's own */
            printf("key %s\n", key);
    }
    MPI_Info_free(&info);
    close_window(ALLOCATED, base, &win);
}

int main(int argc, char **argv)
{
    int provided;

    start(&argc, &argv);
    CHECK_EQ(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided), MPI_SUCCESS);
    print_variables();
    print_keys();
    MPI_T_finalize();
    return finish();
}
