/* Windows work under PMIX_MCA_gds=hash, with which PMIx 4.2 makes Open MPI 4.1 take the ranks of the last host for
 * every host's own. There are so many ranks that barriers go by hosts. Shared windows would need MPI_Comm_split_type,
 * which is wrong then.
 * test: rows=hosts launch=6 mca=btl=self,tcp */
#include "everything.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++)
        put_in_bulk(MPI_COMM_WORLD, flavor);
    return finish();
}
