! The interfaces of the MPIX_ calls, for both modules, which define the macros for handles and for ierror.
! Either way a handle reaches calls.c as the address of one integer. The kinds c_intptr_t and c_int64_t are
! MPI_ADDRESS_KIND and MPI_COUNT_KIND.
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

    subroutine MPIX_Put_notify(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count, &
            target_datatype, idx, win, ierror) bind(C, name="mpix_put_notify_f")
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(c_int), intent(in) :: origin_count, target_rank, target_count, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Win), intent(in) :: win
        IERROR
    end subroutine

    subroutine MPIX_Get_notify(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count, &
            target_datatype, idx, win, ierror) bind(C, name="mpix_get_notify_f")
        import
        type(*), dimension(..), asynchronous :: origin_addr
        integer(c_int), intent(in) :: origin_count, target_rank, target_count, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Win), intent(in) :: win
        IERROR
    end subroutine

    subroutine MPIX_Accumulate_notify(origin_addr, origin_count, origin_datatype, target_rank, target_disp, &
            target_count, target_datatype, op, idx, win, ierror) bind(C, name="mpix_accumulate_notify_f")
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(c_int), intent(in) :: origin_count, target_rank, target_count, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Op), intent(in) :: op
        HANDLE(MPI_Win), intent(in) :: win
        IERROR
    end subroutine

    subroutine MPIX_Get_accumulate_notify(origin_addr, origin_count, origin_datatype, result_addr, result_count, &
            result_datatype, target_rank, target_disp, target_count, target_datatype, op, idx, win, ierror) &
            bind(C, name="mpix_get_accumulate_notify_f")
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(c_int), intent(in) :: origin_count, result_count, target_rank, target_count, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, result_datatype, target_datatype
        type(*), dimension(..), asynchronous :: result_addr
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Op), intent(in) :: op
        HANDLE(MPI_Win), intent(in) :: win
        IERROR
    end subroutine

    subroutine MPIX_Rput_notify(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count, &
            target_datatype, idx, win, request, ierror) bind(C, name="mpix_rput_notify_f")
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(c_int), intent(in) :: origin_count, target_rank, target_count, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Rget_notify(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count, &
            target_datatype, idx, win, request, ierror) bind(C, name="mpix_rget_notify_f")
        import
        type(*), dimension(..), asynchronous :: origin_addr
        integer(c_int), intent(in) :: origin_count, target_rank, target_count, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Raccumulate_notify(origin_addr, origin_count, origin_datatype, target_rank, target_disp, &
            target_count, target_datatype, op, idx, win, request, ierror) bind(C, name="mpix_raccumulate_notify_f")
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(c_int), intent(in) :: origin_count, target_rank, target_count, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Op), intent(in) :: op
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine

    subroutine MPIX_Rget_accumulate_notify(origin_addr, origin_count, origin_datatype, result_addr, result_count, &
            result_datatype, target_rank, target_disp, target_count, target_datatype, op, idx, win, request, ierror) &
            bind(C, name="mpix_rget_accumulate_notify_f")
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(c_int), intent(in) :: origin_count, result_count, target_rank, target_count, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, result_datatype, target_datatype
        type(*), dimension(..), asynchronous :: result_addr
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Op), intent(in) :: op
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine
end interface
