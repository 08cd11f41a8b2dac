! The MPIX_ calls for programs that `use mpi_f08`: handles have types of their own, and ierror is optional.
#define HANDLE(kind) type(kind)
#define IERROR integer(c_int), optional, intent(out) :: ierror

module mpix_osc_ext_f08
    use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t, c_intptr_t
    use mpi_f08, only: MPI_Comm, MPI_Datatype, MPI_Info, MPI_Op, MPI_Request, MPI_Win
    use mpi_f08, only: MPIX_ERR_RMA_NOTIFICATION => MPI_ERR_RMA_RANGE
    implicit none
    private :: c_double, c_int, c_int64_t, c_intptr_t, MPI_Comm, MPI_Datatype, MPI_Info, MPI_Op, MPI_Request, MPI_Win

#include "calls.inc"
end module
