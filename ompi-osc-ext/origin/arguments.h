/* For the entries of the function table: the parameters that most calls share, and what becomes of them. */
#ifndef EXT_ORIGIN_ARGUMENTS_H
#define EXT_ORIGIN_ARGUMENTS_H

#include "origin/call.h"

#define TARGET_PARAMETERS int rank, ptrdiff_t displacement, ext_count target_count, ompi_datatype_t *target_type
#define BUFFER(address, count, type)                                                                                   \
    {                                                                                                                  \
        (address), (size_t)(count), (type)                                                                             \
    }
#define CALL(call_name, ...)                                                                                           \
    ((ext_call){.name = (call_name),                                                                                   \
                .rank = rank,                                                                                          \
                .counter = EXT_NO_COUNTER,                                                                             \
                .displacement = displacement,                                                                          \
                .target = BUFFER(NULL, target_count, target_type),                                                     \
                __VA_ARGS__})

#endif
