! Accumulates on Fortran's own kinds give what Fortran's own arithmetic gives.
program fortran_kinds
  use mpi_f08
  implicit none
  integer, parameter :: tiny_kind = selected_int_kind(2), long_kind = selected_real_kind(18)
  type :: values
    sequence
    real(16) :: quad(3)
    complex(16) :: quad_complex(2)
    complex(long_kind) :: long_complex
    logical(8) :: wide(2)
    logical(2) :: narrow(2)
    integer(tiny_kind) :: tiny
  end type
  type(values), asynchronous :: memory, operand
  type(values) :: old
  type(MPI_Datatype) :: tiny_type, long_complex_type
  type(MPI_Win) :: win
  integer :: rank, ranks

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Type_create_f90_integer(2, tiny_type)
  call MPI_Type_create_f90_complex(18, MPI_UNDEFINED, long_complex_type)
  old = values(1 / 3.0_16, cmplx(1 / 7.0_16, -2, 16), cmplx(1 / 3.0_long_kind, 1, long_kind), .true., .false., -5)
  operand = values(-1 / 11.0_16, cmplx(0.5_16, 4, 16), cmplx(2, -1 / 7.0_long_kind, long_kind), [.true., .false.], &
                   [.true., .false.], 3)
  memory = old

  call MPI_Win_create(memory, int(storage_size(memory) / 8, MPI_ADDRESS_KIND), 1, MPI_INFO_NULL, MPI_COMM_WORLD, win)
  call MPI_Win_fence(0, win)
  call MPI_Accumulate(operand%quad(1), 1, MPI_REAL16, right(), place(0), 1, MPI_REAL16, MPI_SUM, win)
  call MPI_Accumulate(operand%quad(2), 1, MPI_REAL16, right(), place(16), 1, MPI_REAL16, MPI_PROD, win)
  call MPI_Accumulate(operand%quad(3), 1, MPI_REAL16, right(), place(32), 1, MPI_REAL16, MPI_MIN, win)
  call MPI_Accumulate(operand%quad_complex(1), 1, MPI_COMPLEX32, right(), place(48), 1, MPI_COMPLEX32, MPI_SUM, win)
  call MPI_Accumulate(operand%quad_complex(2), 1, MPI_COMPLEX32, right(), place(80), 1, MPI_COMPLEX32, MPI_PROD, win)
  call MPI_Accumulate(operand%long_complex, 1, long_complex_type, right(), place(112), 1, long_complex_type, &
                      MPI_SUM, win)
  call MPI_Accumulate(operand%wide, 2, MPI_LOGICAL8, right(), place(144), 2, MPI_LOGICAL8, MPI_LXOR, win)
  call MPI_Accumulate(operand%narrow, 2, MPI_LOGICAL2, right(), place(160), 2, MPI_LOGICAL2, MPI_LOR, win)
  call MPI_Accumulate(operand%tiny, 1, tiny_type, right(), place(164), 1, tiny_type, MPI_MAX, win)
  call MPI_Win_fence(0, win)
  call MPI_Win_free(win)

  if (memory%quad(1) /= old%quad(1) + operand%quad(1)) error stop 'sum of REAL16'
  if (memory%quad(2) /= old%quad(2) * operand%quad(2)) error stop 'product of REAL16'
  if (memory%quad(3) /= min(old%quad(3), operand%quad(3))) error stop 'minimum of REAL16'
  if (memory%quad_complex(1) /= old%quad_complex(1) + operand%quad_complex(1)) error stop 'sum of COMPLEX32'
  if (memory%quad_complex(2) /= old%quad_complex(2) * operand%quad_complex(2)) error stop 'product of COMPLEX32'
  if (memory%long_complex /= old%long_complex + operand%long_complex) error stop 'sum of an 18-digit complex'
  if (any(memory%wide .neqv. (old%wide .neqv. operand%wide))) error stop 'exclusive or of LOGICAL8'
  if (any(memory%narrow .neqv. (old%narrow .or. operand%narrow))) error stop 'or of LOGICAL2'
  if (memory%tiny /= max(old%tiny, operand%tiny)) error stop 'maximum of a 2-digit integer'
  call MPI_Barrier(MPI_COMM_WORLD)
  if (rank == 0) print '(a)', 'ok'
  call MPI_Finalize()

contains

  integer function right()
    right = mod(rank + 1, ranks)
  end function

  integer(MPI_ADDRESS_KIND) function place(bytes)
    integer, intent(in) :: bytes
    place = bytes
  end function

end program
