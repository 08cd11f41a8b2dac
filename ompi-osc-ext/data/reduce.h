/* The arithmetic of the predefined ops, for each way in which a predefined type can be stored. */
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

/* What the bytes of an element stand for. With its size, that settles its arithmetic. */
enum ext_format {
    EXT_OPAQUE, /* it can only be read and replaced */
    EXT_SIGNED,
    EXT_UNSIGNED,
    EXT_BOOL,          /* C's and C++'s, where true is 1 */
    EXT_LOGICAL,       /* Fortran's, where the compiler has chosen the value of true */
    EXT_SIZED_LOGICAL, /* one of another size than the default, on which Open MPI also allows the ops of integers */
    EXT_REAL,          /* half precision, float, double or long double */
    EXT_COMPLEX,
    EXT_QUAD, /* Fortran's REAL*16, which on x86 is not a long double though it is as large */
    EXT_QUAD_COMPLEX,
    EXT_INTEGER_AND_INT, /* the pairs of a value and an index for maxloc and minloc: C's */
    EXT_REAL_AND_INT,
    EXT_TWO_INTEGERS, /* and Fortran's */
    EXT_TWO_REALS
};

/* Combines the packed elements in `bytes`, at any alignment, into `target`. */
typedef void (*ext_kernel)(char *target, const char *operand, size_t bytes);

/* The kernels of a format and packed size, by op code up to EXT_MINLOC. An op that is not defined has NULL. */
const ext_kernel *ext_kernels_for(enum ext_format format, size_t size);

#endif
