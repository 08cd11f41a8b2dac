! Makes each MPIX_ call once, on one rank. Built for `use mpi_f08` (with -DF08) and for `use mpi`.
#ifdef F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
#define WAIT call MPI_Wait(r(1), MPI_STATUS_IGNORE, e)

program once
#ifdef F08
    use mpi_f08
    use mpix_osc_ext_f08
#else
    use mpi
    use mpix_osc_ext
#endif
    implicit none
    integer, parameter :: A = MPI_ADDRESS_KIND, BYTES = storage_size(A) / 8
    integer(MPI_COUNT_KIND), parameter :: WIDE = 1, NOTIFICATIONS = 17
    integer, volatile :: words(0:17) = 0, got(0:17), one = 1
    HANDLE(MPI_Win) :: win, both
    HANDLE(MPI_Info) :: info
    HANDLE(MPI_Group) :: group
    HANDLE(MPI_Request) :: r(10)
    HANDLE(MPI_Datatype) :: t
    type(MPIX_Arrival) :: arrival
    integer(MPI_COUNT_KIND) :: value
    integer :: e, count
    logical :: flag

    call MPI_Init(e)
    t = MPI_INTEGER
    call MPI_Info_create(info, e)
    call MPI_Info_set(info, 'osc_ext_arrivals', 'true', e)
    call MPI_Win_create(words, 0_A, 1, info, MPI_COMM_WORLD, win, e)
    call MPIX_Win_rebind(win, words, int(size(words) * BYTES, A), BYTES, e)
    call MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1, e)
    call MPIX_Win_combine(1, [win], MPI_COMM_WORLD, both, e)
    call MPIX_Win_ifence(MPI_MODE_NOSUCCEED, both, r(1), e); WAIT
    call MPI_Win_free(both, e)

    call MPI_Comm_group(MPI_COMM_WORLD, group, e)
    call MPI_Win_post(group, 0, win, e)
    call MPI_Win_start(group, 0, win, e)
    call MPIX_Win_icomplete(win, r(1), e); WAIT
    call MPIX_Win_iwait(win, r(1), e); WAIT

    ! The kind of the counts chooses the _c form.
    call MPIX_Win_ilock(MPI_LOCK_SHARED, 0, 0, win, r(1), e); WAIT
    call MPIX_Put_notify(one, 1, t, 0, 0_A, 1, t, 0, win, e)
    call MPIX_Put_notify(one, WIDE, t, 0, 1_A, WIDE, t, 0, win, e)
    call MPIX_Rput_notify(one, 1, t, 0, 2_A, 1, t, 0, win, r(1), e)
    call MPIX_Rput_notify(one, WIDE, t, 0, 3_A, WIDE, t, 0, win, r(2), e)
    call MPIX_Get_notify(got(4), 1, t, 0, 4_A, 1, t, 0, win, e)
    call MPIX_Get_notify(got(5), WIDE, t, 0, 5_A, WIDE, t, 0, win, e)
    call MPIX_Rget_notify(got(6), 1, t, 0, 6_A, 1, t, 0, win, r(3), e)
    call MPIX_Rget_notify(got(7), WIDE, t, 0, 7_A, WIDE, t, 0, win, r(4), e)
    call MPIX_Accumulate_notify(one, 1, t, 0, 8_A, 1, t, MPI_SUM, 0, win, e)
    call MPIX_Accumulate_notify(one, WIDE, t, 0, 9_A, WIDE, t, MPI_SUM, 0, win, e)
    call MPIX_Raccumulate_notify(one, 1, t, 0, 10_A, 1, t, MPI_SUM, 0, win, r(5), e)
    call MPIX_Raccumulate_notify(one, WIDE, t, 0, 11_A, WIDE, t, MPI_SUM, 0, win, r(6), e)
    call MPIX_Get_accumulate_notify(one, 1, t, got(12), 1, t, 0, 12_A, 1, t, MPI_SUM, 0, win, e)
    call MPIX_Get_accumulate_notify(one, WIDE, t, got(13), WIDE, t, 0, 13_A, WIDE, t, MPI_SUM, 0, win, e)
    call MPIX_Rget_accumulate_notify(one, 1, t, got(14), 1, t, 0, 14_A, 1, t, MPI_SUM, 0, win, r(7), e)
    call MPIX_Rget_accumulate_notify(one, WIDE, t, got(15), WIDE, t, 0, 15_A, WIDE, t, MPI_SUM, 0, win, r(8), e)
    call MPIX_Rfetch_and_op(one, got(16), t, 0, 16_A, MPI_SUM, win, r(9), e)
    call MPIX_Rcompare_and_swap(one, one, got(17), t, 0, 17_A, win, r(10), e)
    call MPI_Waitall(size(r), r, MPI_STATUSES_IGNORE, e)
    call MPIX_Win_flush_notify(0, 0, win, e)
    call MPIX_Win_iflush(0, win, r(1), e); WAIT
    call MPIX_Win_iflush_all(win, r(1), e); WAIT
    call MPIX_Win_iunlock(0, win, r(1), e); WAIT

    call MPIX_Win_get_num_notify(win, 0, count, e)
    call MPIX_Win_wait_notify(win, 0, NOTIFICATIONS, e)
    call MPIX_Win_notify_threshold(win, 0, NOTIFICATIONS, r(1), e); WAIT
    call MPIX_Win_get_notify_value(win, 0, value, e)
    call MPIX_Win_reset_notify_value(win, 0, value, e)
    call MPIX_Win_next_arrival(win, 0d0, flag, arrival, e)
    if (value /= NOTIFICATIONS .or. .not. flag) error stop 'the calls have not reached the library'
    call MPI_Win_free(win, e)
    call MPI_Finalize(e)
end program
