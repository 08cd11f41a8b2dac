! Every MPIX_ call from Fortran, round a ring of any size. Built for `use mpi_f08` (with -DF08) and for `use mpi`.
#ifdef F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
#define CHECK(condition) call check(condition, __LINE__)
#define OK call succeeded(__LINE__)

program calls
#ifdef F08
    use mpi_f08
    use mpix_osc_ext_f08
#else
    use mpi
    use mpix_osc_ext
#endif
    implicit none
    integer, parameter :: AINT = MPI_ADDRESS_KIND, WIDE = MPI_COUNT_KIND, N = 16, BYTES = storage_size(N) / 8
    integer :: rank, ranks, left, right, ierror

    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)

    call operations
    call large_counts
    call atomics
    call nonblocking
    call arrivals
    call counters
    call kinds_of_buffer
    call combined_and_rebound
    call errors

    call MPI_Finalize(ierror)
    if (rank == 0) print '(a)', 'Fortran calls: passed'

contains

    subroutine check(condition, line)
        logical, intent(in) :: condition
        integer, intent(in) :: line
        if (condition) return
        print '(a, i0, a, i0)', 'calls.F90:', line, ': check failed on rank ', rank
        call MPI_Abort(MPI_COMM_WORLD, 1, ierror)
    end subroutine

    ! Spoils ierror afterwards, so that a call which doesn't set it is caught.
    subroutine succeeded(line)
        integer, intent(in) :: line
        call check(ierror == MPI_SUCCESS, line)
        ierror = -1
    end subroutine

    ! A window over `memory` with 8 + rank counters, in a lock_all epoch.
    subroutine open_window(memory, win)
        integer, asynchronous :: memory(N)
        HANDLE(MPI_Win), intent(out) :: win
        call MPI_Win_create(memory, int(N * BYTES, AINT), BYTES, MPI_INFO_NULL, MPI_COMM_WORLD, win, ierror)
        call MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 8 + rank, ierror); OK
        call MPI_Win_lock_all(0, win, ierror)
    end subroutine

    subroutine close_window(win)
        HANDLE(MPI_Win), intent(inout) :: win
        call MPI_Win_unlock_all(win, ierror)
        call MPI_Win_free(win, ierror)
    end subroutine

    ! Operation k (from 0) uses counter k, and two words from displacement 2k.
    subroutine operations
        integer, volatile :: memory(N), mine(2), got(2, 4)
        HANDLE(MPI_Win) :: win
        HANDLE(MPI_Request) :: requests(4)
        HANDLE(MPI_Datatype) :: t
        integer(WIDE) :: value
        integer :: i, start(N), theirs(2)

        start = [(100 * rank + i, i = 1, N)]
        memory = start
        mine = [1000 + rank, -2000 - rank]
        theirs = [1000 + left, -2000 - left]
        got = 0
        t = MPI_INTEGER
        call open_window(memory, win)
        call MPIX_Put_notify(mine, 2, t, right, 0_AINT, 2, t, 0, win, ierror); OK
        call MPIX_Get_notify(got(:, 1), 2, t, right, 2_AINT, 2, t, 1, win, ierror); OK
        call MPIX_Accumulate_notify(mine, 2, t, right, 4_AINT, 2, t, MPI_SUM, 2, win, ierror); OK
        call MPIX_Get_accumulate_notify(mine, 2, t, got(:, 2), 2, t, right, 6_AINT, 2, t, MPI_MAX, 3, win, &
                                        ierror); OK
        call MPIX_Rput_notify(mine, 2, t, right, 8_AINT, 2, t, 4, win, requests(1), ierror); OK
        call MPIX_Rget_notify(got(:, 3), 2, t, right, 10_AINT, 2, t, 5, win, requests(2), ierror); OK
        call MPIX_Raccumulate_notify(mine, 2, t, right, 12_AINT, 2, t, MPI_PROD, 6, win, requests(3), ierror); OK
        call MPIX_Rget_accumulate_notify(mine, 2, t, got(:, 4), 2, t, right, 14_AINT, 2, t, MPI_MIN, 7, win, &
                                         requests(4), ierror); OK
        CHECK(all([(requests(i) /= MPI_REQUEST_NULL, i = 1, 4)]))
        call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE, ierror); OK
        CHECK(all(got(:, 3) == 100 * right + [11, 12]) .and. all(got(:, 4) == 100 * right + [15, 16]))
        call MPI_Win_flush(right, win, ierror)
        CHECK(all(got(:, 1) == 100 * right + [3, 4]) .and. all(got(:, 2) == 100 * right + [7, 8]))

        do i = 0, 7
            call MPIX_Win_wait_notify(win, i, 1_WIDE, ierror); OK
            call MPIX_Win_get_notify_value(win, i, value, ierror); OK
            CHECK(value == 1)
        end do
        CHECK(all(memory(1:2) == theirs) .and. all(memory(9:10) == theirs))
        CHECK(all(memory(3:4) == start(3:4)) .and. all(memory(11:12) == start(11:12)))
        CHECK(all(memory(5:6) == start(5:6) + theirs) .and. all(memory(13:14) == start(13:14) * theirs))
        CHECK(all(memory(7:8) == max(start(7:8), theirs)) .and. all(memory(15:16) == min(start(15:16), theirs)))
        call close_window(win)
    end subroutine

    ! Cut to 32 bits, TOO_MANY would be 2, and its calls would succeed.
    subroutine large_counts
        integer(WIDE), parameter :: TWO = 2, TOO_MANY = 2_WIDE**32 + 2
        integer, volatile :: memory(N), mine(2), got(2, 4)
        HANDLE(MPI_Win) :: win
        HANDLE(MPI_Request) :: requests(4)
        HANDLE(MPI_Datatype) :: t
        integer :: i, start(N), theirs(2)

        start = [(100 * rank + i, i = 1, N)]
        memory = start
        mine = [1000 + rank, -2000 - rank]
        theirs = [1000 + left, -2000 - left]
        t = MPI_INTEGER
        call open_window(memory, win)
        call MPIX_Put_notify_c(mine, TWO, t, right, 0_AINT, TWO, t, 0, win, ierror); OK
        call MPIX_Get_notify_c(got(:, 1), TWO, t, right, 2_AINT, TWO, t, 0, win, ierror); OK
        call MPIX_Accumulate_notify_c(mine, TWO, t, right, 4_AINT, TWO, t, MPI_SUM, 0, win, ierror); OK
        call MPIX_Get_accumulate_notify_c(mine, TWO, t, got(:, 2), TWO, t, right, 6_AINT, TWO, t, MPI_MAX, 0, win, &
                                          ierror); OK
        call MPIX_Rput_notify_c(mine, TWO, t, right, 8_AINT, TWO, t, 0, win, requests(1), ierror); OK
        call MPIX_Rget_notify_c(got(:, 3), TWO, t, right, 10_AINT, TWO, t, 0, win, requests(2), ierror); OK
        call MPIX_Raccumulate_notify_c(mine, TWO, t, right, 12_AINT, TWO, t, MPI_PROD, 0, win, requests(3), &
                                       ierror); OK
        call MPIX_Rget_accumulate_notify_c(mine, TWO, t, got(:, 4), TWO, t, right, 14_AINT, TWO, t, MPI_MIN, 0, win, &
                                           requests(4), ierror); OK
        call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE, ierror); OK
        call MPI_Win_flush(right, win, ierror)
        CHECK(all(got == 100 * right + reshape([3, 4, 7, 8, 11, 12, 15, 16], [2, 4])))
        call MPIX_Win_wait_notify(win, 0, 8_WIDE, ierror); OK
        CHECK(all(memory(1:2) == theirs) .and. all(memory(9:10) == theirs))
        CHECK(all(memory(5:6) == start(5:6) + theirs) .and. all(memory(13:14) == start(13:14) * theirs))
        CHECK(all(memory(7:8) == max(start(7:8), theirs)) .and. all(memory(15:16) == min(start(15:16), theirs)))

        call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN, ierror)
        call MPIX_Put_notify(mine, TOO_MANY, t, right, 0_AINT, TWO, t, 0, win, ierror)
        CHECK(failed_with(MPI_ERR_TRUNCATE))
        call MPIX_Get_notify(mine, TWO, t, right, 0_AINT, TOO_MANY, t, 0, win, ierror)
        CHECK(failed_with(MPI_ERR_TRUNCATE))
        call close_window(win)
    end subroutine

    subroutine atomics
        integer, volatile :: memory(N), mine, expected(2), old(3)
        HANDLE(MPI_Win) :: win
        HANDLE(MPI_Request) :: r(3)

        memory = 7
        mine = 10 + rank
        expected = [7, 8]
        old = 0
        call open_window(memory, win)
        call MPIX_Rfetch_and_op(mine, old(1), MPI_INTEGER, right, 1_AINT, MPI_PROD, win, r(1), ierror); OK
        call MPIX_Rcompare_and_swap(mine, expected(1), old(2), MPI_INTEGER, right, 2_AINT, win, r(2), ierror); OK
        call MPIX_Rcompare_and_swap(mine, expected(2), old(3), MPI_INTEGER, right, 3_AINT, win, r(3), ierror); OK
        call MPI_Waitall(3, r, MPI_STATUSES_IGNORE, ierror); OK
        CHECK(all(old == 7))
        call close_window(win)
        CHECK(all(memory(1:4) == [7, 7 * (10 + left), 10 + left, 7]))
    end subroutine

    subroutine nonblocking
        integer, volatile :: memory(N), mine
        HANDLE(MPI_Win) :: win
        HANDLE(MPI_Group) :: group
        HANDLE(MPI_Request) :: r(3)

        memory = -1
        mine = rank
        call MPI_Win_create(memory, int(N * BYTES, AINT), BYTES, MPI_INFO_NULL, MPI_COMM_WORLD, win, ierror)
        call MPIX_Win_ifence(MPI_MODE_NOPRECEDE, win, r(1), ierror); OK
        call MPI_Wait(r(1), MPI_STATUS_IGNORE, ierror); OK
        call MPI_Put(mine, 1, MPI_INTEGER, right, 0_AINT, 1, MPI_INTEGER, win, ierror)
        call MPIX_Win_ifence(MPI_MODE_NOSUCCEED, win, r(1), ierror); OK
        call MPI_Wait(r(1), MPI_STATUS_IGNORE, ierror); OK
        CHECK(memory(1) == left)

        call MPI_Comm_group(MPI_COMM_WORLD, group, ierror)
        call MPI_Win_post(group, 0, win, ierror)
        call MPI_Win_start(group, 0, win, ierror)
        call MPI_Put(mine, 1, MPI_INTEGER, right, 1_AINT, 1, MPI_INTEGER, win, ierror)
        call MPIX_Win_icomplete(win, r(1), ierror); OK
        call MPIX_Win_iwait(win, r(2), ierror); OK
        call MPI_Waitall(2, r, MPI_STATUSES_IGNORE, ierror); OK
        CHECK(memory(2) == left)
        call MPI_Group_free(group, ierror)

        call MPI_Barrier(MPI_COMM_WORLD, ierror)
        call MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, right, 0, win, r(1), ierror); OK
        call MPI_Put(mine, 1, MPI_INTEGER, right, 2_AINT, 1, MPI_INTEGER, win, ierror)
        call MPIX_Win_iflush(right, win, r(2), ierror); OK
        call MPI_Put(mine, 1, MPI_INTEGER, right, 3_AINT, 1, MPI_INTEGER, win, ierror)
        call MPIX_Win_iflush_all(win, r(3), ierror); OK
        call MPI_Waitall(3, r, MPI_STATUSES_IGNORE, ierror); OK
        call MPI_Barrier(MPI_COMM_WORLD, ierror)
        call MPI_Win_sync(win, ierror)
        CHECK(all(memory(3:4) == left))
        call MPIX_Win_iunlock(right, win, r(1), ierror); OK
        call MPI_Wait(r(1), MPI_STATUS_IGNORE, ierror); OK

        call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN, ierror)
        call MPIX_Win_iunlock(right, win, r(1), ierror)
        CHECK(failed_with(MPI_ERR_RMA_SYNC) .and. r(1) == MPI_REQUEST_NULL)
        call MPI_Win_free(win, ierror); OK
    end subroutine

    subroutine arrivals
        integer, volatile :: memory(N), mine(2)
        HANDLE(MPI_Win) :: win
        HANDLE(MPI_Info) :: info
        type(MPIX_Arrival) :: arrival
        logical :: flag

        memory = -1
        mine = rank
        call MPI_Info_create(info, ierror)
        call MPI_Info_set(info, 'osc_ext_arrivals', 'true', ierror)
        call MPI_Win_create(memory, int(N * BYTES, AINT), BYTES, info, MPI_COMM_WORLD, win, ierror)
        call MPI_Info_free(info, ierror)
        call MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 8, ierror); OK
        flag = .true.
        call MPIX_Win_next_arrival(win, 1d-3, flag, arrival, ierror); OK
        CHECK(.not. flag)
        call MPI_Barrier(MPI_COMM_WORLD, ierror)

        call MPI_Win_lock_all(0, win, ierror)
        call MPIX_Put_notify(mine, 2, MPI_INTEGER, right, 5_AINT, 2, MPI_INTEGER, 7, win, ierror); OK
#ifdef F08
        call MPIX_Win_next_arrival(win, -1d0, flag, arrival)
#else
        call MPIX_Win_next_arrival(win, -1d0, flag, arrival, ierror); OK
#endif
        CHECK(flag .and. all(memory(6:7) == left))
        CHECK(arrival%source == left .and. arrival%idx == 7 .and. arrival%disp == 5 .and. arrival%bytes == 2 * BYTES)
        call close_window(win)
    end subroutine

    subroutine counters
        integer, volatile :: memory(N), mine
        HANDLE(MPI_Win) :: win
        HANDLE(MPI_Request) :: request, never
        integer(WIDE) :: value
        integer :: count
        logical :: done

        memory = -1
        mine = rank
        call open_window(memory, win)
        call MPIX_Win_get_num_notify(win, right, count, ierror); OK
        CHECK(count == 8 + right)

        call MPIX_Win_notify_threshold(win, 5, 2_WIDE, request, ierror); OK
        ! A threshold cut to 32 bits would be 1.
        call MPIX_Win_notify_threshold(win, 5, 2_WIDE**32 + 1, never, ierror); OK
        call MPI_Test(request, done, MPI_STATUS_IGNORE, ierror)
        CHECK(.not. done)
        call MPI_Barrier(MPI_COMM_WORLD, ierror)
        call MPIX_Win_flush_notify(right, 5, win, ierror); OK
        call MPI_Put(mine, 1, MPI_INTEGER, right, 3_AINT, 1, MPI_INTEGER, win, ierror)
        call MPIX_Win_flush_notify(right, 5, win, ierror); OK
        call MPI_Wait(request, MPI_STATUS_IGNORE, ierror); OK
        CHECK(memory(4) == left)
        call MPI_Test(never, done, MPI_STATUS_IGNORE, ierror)
        CHECK(.not. done)
        call MPI_Cancel(never, ierror)
        call MPI_Wait(never, MPI_STATUS_IGNORE, ierror)

        call MPIX_Win_reset_notify_value(win, 5, value, ierror); OK
        CHECK(value == 2)
#ifdef F08
        call MPIX_Win_get_notify_value(win=win, idx=5, value=value)
#else
        call MPIX_Win_get_notify_value(win=win, idx=5, value=value, ierror=ierror)
#endif
        CHECK(value == 0)
        call close_window(win)
    end subroutine

    ! A scalar, a matrix, characters, an assumed-size array, an empty section and MPI_BOTTOM.
    subroutine kinds_of_buffer
        integer, volatile :: memory(N), scalar, matrix(2, 3), far
        character(BYTES), volatile :: word
        HANDLE(MPI_Win) :: win
        HANDLE(MPI_Datatype) :: absolute
        integer(AINT) :: address(1)

        memory = 0
        scalar = 7 + rank
        matrix = reshape([1, 2, 3, 4, 5, 6], [2, 3]) + rank
        word = 'word'
        far = 99 + rank
        call MPI_Get_address(far, address(1), ierror)
        call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, ierror)
        call MPI_Type_commit(absolute, ierror)

        call open_window(memory, win)
        call MPIX_Put_notify(scalar, 1, MPI_INTEGER, right, 0_AINT, 1, MPI_INTEGER, 0, win, ierror); OK
        call MPIX_Put_notify(matrix(:, 2:3), 4, MPI_INTEGER, right, 1_AINT, 4, MPI_INTEGER, 0, &
                             win, ierror); OK
        call MPIX_Put_notify(word, BYTES, MPI_CHARACTER, right, 5_AINT, BYTES, MPI_CHARACTER, 0, &
                             win, ierror); OK
        call put_assumed_size(matrix, win)
        call MPIX_Put_notify(matrix(1, 2:1), 0, MPI_INTEGER, right, 0_AINT, 0, MPI_INTEGER, 0, &
                             win, ierror); OK
        call MPIX_Put_notify(MPI_BOTTOM, 1, absolute, right, 8_AINT, 1, MPI_INTEGER, 0, win, ierror); OK
        call MPIX_Win_wait_notify(win, 0, 6_WIDE, ierror); OK
        CHECK(all(memory(1:5) == [7, 3, 4, 5, 6] + left) .and. memory(6) == transfer(word, 0))
        CHECK(all(memory(7:9) == [1, 2, 99] + left))
        call close_window(win)
        call MPI_Type_free(absolute, ierror)
    end subroutine

    subroutine put_assumed_size(array, win)
        integer, asynchronous :: array(2, *)
        HANDLE(MPI_Win), intent(in) :: win
        call MPIX_Put_notify(array, 2, MPI_INTEGER, right, 6_AINT, 2, MPI_INTEGER, 0, win, ierror); OK
    end subroutine

    subroutine combined_and_rebound
        integer, volatile :: first(N), second(N), fresh(N), mine
        HANDLE(MPI_Win) :: wins(3), both
        integer(AINT) :: size
        logical :: found

        first = -1
        second = -1
        fresh = -1
        mine = rank
        call MPI_Win_create(first, int(N * BYTES, AINT), BYTES, MPI_INFO_NULL, MPI_COMM_WORLD, wins(1), ierror)
        wins(2) = MPI_WIN_NULL
        call MPI_Win_create(second, int(N * BYTES, AINT), BYTES, MPI_INFO_NULL, MPI_COMM_WORLD, wins(3), ierror)
        call MPIX_Win_combine(3, wins, MPI_COMM_WORLD, both, ierror); OK
        call MPIX_Win_rebind(wins(3), fresh(5:), int(8 * BYTES, AINT), 2 * BYTES, ierror); OK
        call MPI_Win_get_attr(wins(3), MPI_WIN_SIZE, size, found, ierror)
        CHECK(found .and. size == 8 * BYTES)

        call MPI_Win_fence(0, both, ierror)
        call MPI_Put(mine, 1, MPI_INTEGER, right, 1_AINT, 1, MPI_INTEGER, wins(1), ierror)
        call MPI_Put(mine, 1, MPI_INTEGER, right, 1_AINT, 1, MPI_INTEGER, wins(3), ierror)
        call MPI_Win_fence(0, both, ierror)
        CHECK(first(2) == left .and. fresh(7) == left .and. all(second == -1))

        call MPI_Win_free(both, ierror)
        call MPI_Win_free(wins(1), ierror)
        call MPI_Win_free(wins(3), ierror)
    end subroutine

    logical function failed_with(expected)
        integer, intent(in) :: expected
        integer :: class, ignored
        call MPI_Error_class(ierror, class, ignored)
        failed_with = class == expected
    end function

    subroutine errors
        integer, volatile :: memory(N), mine(4)
        HANDLE(MPI_Win) :: win, twice(2), both
        HANDLE(MPI_Request) :: request
        HANDLE(MPI_Datatype) :: t
        integer(WIDE) :: value

        memory = 0
        mine = 1
        t = MPI_INTEGER
        call open_window(memory, win)
        call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN, ierror)
        call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierror)

        call MPIX_Win_get_notify_value(win, 8 + rank, value, ierror)
        CHECK(failed_with(MPIX_ERR_RMA_NOTIFICATION))
        call MPIX_Rput_notify(mine, -1, t, right, 0_AINT, -1, t, 0, win, request, ierror)
        CHECK(failed_with(MPI_ERR_COUNT) .and. request == MPI_REQUEST_NULL)
        call MPIX_Put_notify(mine(1:4:2), 2, t, right, 0_AINT, 2, t, 0, win, ierror)
        CHECK(failed_with(MPI_ERR_BUFFER))
        call MPIX_Rget_accumulate_notify(mine, 2, t, mine(4:3:-1), 2, t, right, 0_AINT, 2, t, MPI_SUM, 0, win, &
                                         request, ierror)
        CHECK(failed_with(MPI_ERR_BUFFER) .and. request == MPI_REQUEST_NULL)
        call MPI_Win_unlock_all(win, ierror); OK

        twice = win
        call MPIX_Win_combine(2, twice, MPI_COMM_WORLD, both, ierror)
        CHECK(failed_with(MPI_ERR_ARG) .and. both == MPI_WIN_NULL)

        call MPI_Barrier(MPI_COMM_WORLD, ierror)
        call MPIX_Win_get_notify_value(win, 0, value, ierror); OK
        CHECK(value == 0 .and. all(memory == 0))
        call MPI_Win_free(win, ierror); OK
    end subroutine
end program
