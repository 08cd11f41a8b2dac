! A pipeline by notified put: each rank adds to a block and hands it on, with one call and no flag to poll.
!
!   mpifort pipeline.f90 $(pkg-config --cflags --libs ompi-osc-ext-fortran) -o pipeline
!   mpirun -n 4 --mca osc ext ompi-osc-ext-env ./pipeline
program pipeline
    use mpi_f08
    use mpix_osc_ext_f08
    implicit none
    integer, parameter :: WIDTH = 256, BLOCKS = 100
    double precision, asynchronous :: table(WIDTH, BLOCKS)
    integer(MPI_ADDRESS_KIND) :: bytes, offset
    type(MPI_Win) :: win
    integer :: rank, ranks, b

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)

    bytes = storage_size(table) / 8
    call MPI_Win_create(table, bytes * size(table), int(bytes), MPI_INFO_NULL, MPI_COMM_WORLD, win)
    call MPIX_Win_set_num_notify(win, MPI_INFO_NULL, BLOCKS)
    call MPI_Win_lock_all(0, win)

    ! Puts may overtake one another, so each block has a counter of its own.
    do b = 1, BLOCKS
        if (rank == 0) then
            table(:, b) = b
        else
            call MPIX_Win_wait_notify(win, b - 1, 1_MPI_COUNT_KIND)
            call MPI_F_sync_reg(table)
            table(:, b) = table(:, b) + rank
        end if
        if (rank < ranks - 1) then
            offset = (b - 1) * WIDTH
            call MPIX_Put_notify(table(:, b), WIDTH, MPI_DOUBLE_PRECISION, rank + 1, offset, WIDTH, &
                                 MPI_DOUBLE_PRECISION, b - 1, win)
        end if
    end do

    call MPI_Win_unlock_all(win)
    call MPI_Win_free(win)

    do b = 1, BLOCKS
        if (any(nint(table(:, b)) /= b + rank * (rank + 1) / 2)) error stop 'wrong sums'
    end do
    if (rank == ranks - 1) print '(a, i0, a, i0, a)', 'pipeline, ', BLOCKS, ' blocks through ', ranks, ' ranks: passed'
    call MPI_Finalize()
end program
