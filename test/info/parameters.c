/* The MCA parameters that job scripts rely on exist, each with a text that explains it.
 * test: rows=one */
#include "check.h"

int main(int argc, char **argv)
{
    static const char *const names[] = {
        "osc_ext_exchange", "osc_ext_cma", "osc_ext_shared_memory", "osc_ext_progress_thread", "osc_ext_ucx_rma",
        "osc_ext_summary",  "osc_ext_ops", "osc_ext_only_rank",     "osc_ext_num_notify",      "osc_ext_memory_model"};
    int provided, index, verbosity, binding, scope;
    MPI_Datatype type;
    MPI_T_enum values;

    start(&argc, &argv);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    for (int i = 0; i < LENGTH(names); i++) {
        char text[1000] = "";
        int length = sizeof(text);
        in_case = names[i];
        CHECK_EQ(MPI_T_cvar_get_index(names[i], &index), MPI_SUCCESS);
        MPI_T_cvar_get_info(index, NULL, NULL, &verbosity, &type, &values, text, &length, &binding, &scope);
        CHECK(strchr(text, ' ') != NULL);
    }
    MPI_T_finalize();
    return finish();
}
