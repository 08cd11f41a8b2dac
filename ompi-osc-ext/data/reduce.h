/* Predefined types and ops, by numbers that all processes share, and their arithmetic. */
#ifndef EXT_DATA_REDUCE_H
#define EXT_DATA_REDUCE_H

#include "base/compat.h"

/* The Fortran handles of the predefined ops. */
enum ext_op_code {
    EXT_MAX = OMPI_OP_BASE_FORTRAN_MAX,
    EXT_MIN = OMPI_OP_BASE_FORTRAN_MIN,
    EXT_SUM = OMPI_OP_BASE_FORTRAN_SUM,
    EXT_PROD = OMPI_OP_BASE_FORTRAN_PROD,
    EXT_LAND = OMPI_OP_BASE_FORTRAN_LAND,
    EXT_BAND = OMPI_OP_BASE_FORTRAN_BAND,
    EXT_LOR = OMPI_OP_BASE_FORTRAN_LOR,
    EXT_BOR = OMPI_OP_BASE_FORTRAN_BOR,
    EXT_LXOR = OMPI_OP_BASE_FORTRAN_LXOR,
    EXT_BXOR = OMPI_OP_BASE_FORTRAN_BXOR,
    EXT_MAXLOC = OMPI_OP_BASE_FORTRAN_MAXLOC,
    EXT_MINLOC = OMPI_OP_BASE_FORTRAN_MINLOC,
    EXT_REPLACE = OMPI_OP_BASE_FORTRAN_REPLACE,
    EXT_NO_OP = OMPI_OP_BASE_FORTRAN_NO_OP,
    EXT_CSWAP, /* compare-and-swap, whose operand is the new value and then the expected one */
    EXT_OP_CODES
};

enum { EXT_LARGEST_ELEMENT = 32 };

enum ext_number { EXT_OTHER, EXT_INTEGER, EXT_REAL };

typedef struct {
    ompi_datatype_t *type;
    uint16_t ops;         /* a bit for each op code that is defined on it; 0 in unused entries */
    uint8_t size, extent; /* they differ in pairs with padding */
    uint8_t index_at;     /* where such a pair has its int */
    uint8_t number;       /* enum ext_number */
} ext_element;

/* Indexed by the id of a predefined datatype. */
extern ext_element ext_elements[256];

void ext_elements_start(void);

static inline bool ext_op_defined(unsigned op, uint8_t element)
{
    return op < EXT_OP_CODES && ext_elements[element].ops >> op & 1;
}

/* Combines whole packed elements, at any alignment, into `target`. */
void ext_reduce(unsigned op, const ext_element *element, void *target, const void *operand, size_t bytes);

#endif
