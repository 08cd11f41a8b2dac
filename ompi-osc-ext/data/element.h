/* Elements are the predefined datatypes that accumulates work on, by numbers that all processes share. */
#ifndef EXT_DATA_ELEMENT_H
#define EXT_DATA_ELEMENT_H

#include "data/cursor.h"
#include "data/reduce.h"

#include <string.h>

enum { EXT_LARGEST_ELEMENT = 32 };

typedef struct {
    const ext_kernel *kernels;
    uint16_t ops;         /* a bit for each op code that is defined on it; 0 in unused entries */
    uint8_t size, extent; /* they differ in pairs with padding */
    bool is_double;
    bool is_integer; /* so a processor's or a network device's atomic add gives its sum */
} ext_element;

/* Indexed by a named datatype's Fortran handle; Open MPI's `id` would not tell MPI_REAL16 from MPI_LONG_DOUBLE.
 * It is the same for every run of MPI in a process, and does not change once it is filled. */
extern ext_element ext_elements[256];

void ext_elements_start(void);

/* The element of any predefined datatype, those of MPI_Type_create_f90_* included. */
uint8_t ext_element_of(const ompi_datatype_t *type);

/* The same for one with OPAL_DATATYPE_FLAG_PREDEFINED, which the pairs and those from a call lack. */
static inline uint8_t ext_element_of_basic(const ompi_datatype_t *type)
{
    return (uint8_t)type->d_f_to_c_index;
}

static inline bool ext_op_defined(unsigned op, uint8_t element)
{
    return op < EXT_OP_CODES && ext_elements[element].ops >> op & 1;
}

/* Combines whole packed elements, at any alignment, into `target`. The op is defined on them. */
static inline void ext_reduce(unsigned op, const ext_element *element, void *target, const void *operand, size_t bytes)
{
    if (op <= EXT_MINLOC)
        element->kernels[op](target, operand, bytes);
    else if (op == EXT_REPLACE || (op == EXT_CSWAP && memcmp(target, (const char *)operand + bytes, bytes) == 0))
        ext_copy(target, operand, bytes);
}

#endif
