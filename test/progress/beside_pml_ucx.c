/* Passive-target epochs and notifications finish while their target blocks in a receive of the ucx pml.
 * test: rows=hosts,hosts-rma mca=pml=ucx mca=pml_ucx_tls=any mca=pml_ucx_devices=any
 * test: mca=opal_common_ucx_tls=any mca=opal_common_ucx_devices=any */
#include "absence.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        serve_in_absence(flavor, RECEIVING);
    return finish();
}
