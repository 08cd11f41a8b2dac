/* Stands in for a header that ompi/op/op.h includes but Open MPI doesn't install: a C int as a Fortran integer. */
#ifndef EXT_STAND_IN_FINT_2_INT_H
#define EXT_STAND_IN_FINT_2_INT_H

#define OMPI_INT_2_FINT(value) ((MPI_Fint)(value))

#endif
