! The interfaces of the MPIX_ calls, for both modules, which define the macros for handles and for ierror.
! Either way a handle reaches calls.c as the address of one integer. The kinds c_intptr_t and c_int64_t are
! MPI_ADDRESS_KIND and MPI_COUNT_KIND.
type, bind(C) :: MPIX_Arrival
    integer(c_int) :: source, idx
    integer(c_intptr_t) :: disp
    integer(c_int64_t) :: bytes
end type

interface
    subroutine MPIX_Win_rebind(win, base, size, disp_unit, ierror) bind(C, name="mpix_win_rebind_f")
        import
        HANDLE(MPI_Win), intent(in) :: win
        type(*), dimension(..), asynchronous :: base
        integer(c_intptr_t), intent(in) :: size
        integer(c_int), intent(in) :: disp_unit
        IERROR
    end subroutine

    subroutine MPIX_Win_combine(count, wins, comm, combined, ierror) bind(C, name="mpix_win_combine_f")
        import
        integer(c_int), intent(in) :: count
        HANDLE(MPI_Win), intent(in) :: wins(*)
        HANDLE(MPI_Comm), intent(in) :: comm
        HANDLE(MPI_Win), intent(out) :: combined
        IERROR
    end subroutine

    subroutine MPIX_Win_set_num_notify(win, info, n, ierror) bind(C, name="mpix_win_set_num_notify_f")
        import
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Info), intent(in) :: info
        integer(c_int), intent(in) :: n
        IERROR
    end subroutine

    subroutine MPIX_Win_get_num_notify(win, rank, n, ierror) bind(C, name="mpix_win_get_num_notify_f")
        import
        HANDLE(MPI_Win), intent(in) :: win
        integer(c_int), intent(in) :: rank
        integer(c_int), intent(out) :: n
        IERROR
    end subroutine

    subroutine MPIX_Win_get_notify_value(win, idx, value, ierror) bind(C, name="mpix_win_get_notify_value_f")
        import
        HANDLE(MPI_Win), intent(in) :: win
        integer(c_int), intent(in) :: idx
        integer(c_int64_t), intent(out) :: value
        IERROR
    end subroutine

    subroutine MPIX_Win_reset_notify_value(win, idx, value, ierror) bind(C, name="mpix_win_reset_notify_value_f")
        import
        HANDLE(MPI_Win), intent(in) :: win
        integer(c_int), intent(in) :: idx
        integer(c_int64_t), intent(out) :: value
        IERROR
    end subroutine

    subroutine MPIX_Win_wait_notify(win, idx, threshold, ierror) bind(C, name="mpix_win_wait_notify_f")
        import
        HANDLE(MPI_Win), intent(in) :: win
        integer(c_int), intent(in) :: idx
        integer(c_int64_t), intent(in) :: threshold
        IERROR
    end subroutine

    subroutine MPIX_Win_notify_threshold(win, idx, threshold, request, ierror) &
            bind(C, name="mpix_win_notify_threshold_f")
        import
        HANDLE(MPI_Win), intent(in) :: win
        integer(c_int), intent(in) :: idx
        integer(c_int64_t), intent(in) :: threshold
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Win_flush_notify(rank, idx, win, ierror) bind(C, name="mpix_win_flush_notify_f")
        import
        integer(c_int), intent(in) :: rank, idx
        HANDLE(MPI_Win), intent(in) :: win
        IERROR
    end subroutine

    ! A default logical rules out bind(C).
    subroutine MPIX_Win_next_arrival(win, timeout, flag, arrival, ierror)
        import
        HANDLE(MPI_Win), intent(in) :: win
        real(c_double), intent(in) :: timeout
        logical, intent(out) :: flag
        type(MPIX_Arrival), intent(inout) :: arrival
        IERROR
    end subroutine

    subroutine MPIX_Win_ifence(assert, win, request, ierror) bind(C, name="mpix_win_ifence_f")
        import
        integer(c_int), intent(in) :: assert
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Win_icomplete(win, request, ierror) bind(C, name="mpix_win_icomplete_f")
        import
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Win_iwait(win, request, ierror) bind(C, name="mpix_win_iwait_f")
        import
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Win_ilock(lock_type, rank, assert, win, request, ierror) bind(C, name="mpix_win_ilock_f")
        import
        integer(c_int), intent(in) :: lock_type, rank, assert
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Win_iunlock(rank, win, request, ierror) bind(C, name="mpix_win_iunlock_f")
        import
        integer(c_int), intent(in) :: rank
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Win_iflush(rank, win, request, ierror) bind(C, name="mpix_win_iflush_f")
        import
        integer(c_int), intent(in) :: rank
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Win_iflush_all(win, request, ierror) bind(C, name="mpix_win_iflush_all_f")
        import
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Rfetch_and_op(origin_addr, result_addr, datatype, target_rank, target_disp, op, win, request, &
            ierror) bind(C, name="mpix_rfetch_and_op_f")
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        type(*), dimension(..), asynchronous :: result_addr
        HANDLE(MPI_Datatype), intent(in) :: datatype
        integer(c_int), intent(in) :: target_rank
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Op), intent(in) :: op
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Rcompare_and_swap(origin_addr, compare_addr, result_addr, datatype, target_rank, target_disp, win, &
            request, ierror) bind(C, name="mpix_rcompare_and_swap_f")
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr, compare_addr
        type(*), dimension(..), asynchronous :: result_addr
        HANDLE(MPI_Datatype), intent(in) :: datatype
        integer(c_int), intent(in) :: target_rank
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine
end interface

#include "operations.inc"
#define LARGE
#include "operations.inc"
