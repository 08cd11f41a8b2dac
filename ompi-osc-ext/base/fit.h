/* Compares the structures in Open MPI's headers with those of the running library. It has no code elsewhere, because
 * configure compiles it too. */
#ifndef EXT_BASE_FIT_H
#define EXT_BASE_FIT_H

#include "base/compat.h"

typedef struct {
    const char *name;
    size_t in_headers, in_library;
} ext_structure;

/* The first structure that the component embeds or reads and whose sizes differ; else one without a name. A structure
 * comes after those that it contains, so the first is the cause. */
static inline ext_structure ext_first_misfit(void)
{
#define SIZES(type) ((ext_structure){#type, sizeof(type), OBJ_CLASS(type)->cls_sizeof})
    const ext_structure structures[] = {
        SIZES(opal_object_t),        SIZES(opal_list_item_t),      SIZES(opal_list_t), SIZES(opal_mutex_t),
        SIZES(opal_pointer_array_t), SIZES(opal_hash_table_t),     SIZES(opal_proc_t), SIZES(opal_datatype_t),
        SIZES(ompi_datatype_t),      SIZES(opal_infosubscriber_t), SIZES(ompi_op_t),   SIZES(ompi_group_t),
        SIZES(ompi_communicator_t),  SIZES(ompi_request_t),        SIZES(ompi_win_t)};
#undef SIZES

    for (size_t i = 0; i < sizeof structures / sizeof *structures; i++)
        if (structures[i].in_headers != structures[i].in_library)
            return structures[i];
    return (ext_structure){0};
}

#endif
