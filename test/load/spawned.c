/* Windows span a job and one that it spawns, merged in either order. The parents go on once the children are gone.
 * test: rows=two,hosts launch=2 timeout=120 */
#include "all_to_all.h"

static char *setting_of(const char *name)
{
    char *setting;
    CHECK(asprintf(&setting, "%s=%s", name, getenv(name) ? getenv(name) : "") > 0);
    return setting;
}

/* The children don't start under the wrapper that sets their parents' paths. */
static MPI_Comm spawn(char *program)
{
    char *words[] = {setting_of("OMPI_MCA_mca_base_component_path"), setting_of("PMIX_MCA_mca_base_component_path"),
                     setting_of("LD_LIBRARY_PATH"), program, NULL};
    MPI_Comm children;

    MPI_Comm_spawn("env", words, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
    for (char **word = words; *word != program; word++)
        free(*word);
    return children;
}

int main(int argc, char **argv)
{
    MPI_Comm others, merged;

    start(&argc, &argv);
    MPI_Comm_get_parent(&others);
    const bool child = others != MPI_COMM_NULL;
    if (!child) {
        all_to_all(MPI_COMM_WORLD);
        others = spawn(argv[0]);
    }
    for (int children_first = 0; children_first < 2; children_first++) {
        MPI_Intercomm_merge(others, child != children_first, &merged);
        all_to_all(merged);
        MPI_Comm_free(&merged);
    }
    MPI_Comm_disconnect(&others);
    if (!child)
        all_to_all(MPI_COMM_WORLD);
    return finish();
}
