! The MPIX_ calls for programs that `use mpi`: handles are integers, and ierror is required.
#define HANDLE(kind) integer(c_int)
#define IERROR integer(c_int), intent(out) :: ierror

module mpix_osc_ext
    use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t, c_intptr_t
    use mpi, only: MPIX_ERR_RMA_NOTIFICATION => MPI_ERR_RMA_RANGE
    implicit none
    private :: c_double, c_int, c_int64_t, c_intptr_t

#include "calls.inc"
end module
