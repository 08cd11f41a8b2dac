/* Spawns copies of the test.
 * test: needs=mpirun */
#ifndef SPAWN_H
#define SPAWN_H

#include "fixture.h"

static inline char *setting_of(const char *name)
{
    char *setting;
    CHECK(asprintf(&setting, "%s=%s", name, getenv(name) ? getenv(name) : "") > 0);
    return setting;
}

/* The children don't start under the wrapper that sets their parents' paths. */
static inline MPI_Comm spawn(char *program, int count)
{
    char *words[] = {setting_of("OMPI_MCA_mca_base_component_path"), setting_of("PMIX_MCA_mca_base_component_path"),
                     setting_of("LD_LIBRARY_PATH"), program, NULL};
    MPI_Comm children;

    MPI_Comm_spawn("env", words, count, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
    for (char **word = words; *word != program; word++)
        free(*word);
    return children;
}

#endif
