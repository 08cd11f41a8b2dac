! The eight notified operations. calls.inc includes this twice: for default integers as counts, and with LARGE for the
! _c forms. Each interface is generic, so that the plain name takes large counts too.
#ifdef LARGE
#define COUNT_KIND c_int64_t
#define SUFFIX "_c_f"
#define PUT MPIX_Put_notify_c
#define GET MPIX_Get_notify_c
#define ACCUMULATE MPIX_Accumulate_notify_c
#define GET_ACCUMULATE MPIX_Get_accumulate_notify_c
#define RPUT MPIX_Rput_notify_c
#define RGET MPIX_Rget_notify_c
#define RACCUMULATE MPIX_Raccumulate_notify_c
#define RGET_ACCUMULATE MPIX_Rget_accumulate_notify_c
#else
#define COUNT_KIND c_int
#define SUFFIX "_f"
#define PUT MPIX_Put_notify
#define GET MPIX_Get_notify
#define ACCUMULATE MPIX_Accumulate_notify
#define GET_ACCUMULATE MPIX_Get_accumulate_notify
#define RPUT MPIX_Rput_notify
#define RGET MPIX_Rget_notify
#define RACCUMULATE MPIX_Raccumulate_notify
#define RGET_ACCUMULATE MPIX_Rget_accumulate_notify
#endif

interface MPIX_Put_notify
    subroutine PUT(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count, &
            target_datatype, idx, win, ierror) bind(C, name="mpix_put_notify" // SUFFIX)
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(COUNT_KIND), intent(in) :: origin_count, target_count
        integer(c_int), intent(in) :: target_rank, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Win), intent(in) :: win
        IERROR
    end subroutine
end interface

interface MPIX_Get_notify
    subroutine GET(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count, &
            target_datatype, idx, win, ierror) bind(C, name="mpix_get_notify" // SUFFIX)
        import
        type(*), dimension(..), asynchronous :: origin_addr
        integer(COUNT_KIND), intent(in) :: origin_count, target_count
        integer(c_int), intent(in) :: target_rank, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Win), intent(in) :: win
        IERROR
    end subroutine
end interface

interface MPIX_Accumulate_notify
    subroutine ACCUMULATE(origin_addr, origin_count, origin_datatype, target_rank, target_disp, &
            target_count, target_datatype, op, idx, win, ierror) bind(C, name="mpix_accumulate_notify" // SUFFIX)
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(COUNT_KIND), intent(in) :: origin_count, target_count
        integer(c_int), intent(in) :: target_rank, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Op), intent(in) :: op
        HANDLE(MPI_Win), intent(in) :: win
        IERROR
    end subroutine
end interface

interface MPIX_Get_accumulate_notify
    subroutine GET_ACCUMULATE(origin_addr, origin_count, origin_datatype, result_addr, result_count, &
            result_datatype, target_rank, target_disp, target_count, target_datatype, op, idx, win, ierror) &
            bind(C, name="mpix_get_accumulate_notify" // SUFFIX)
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(COUNT_KIND), intent(in) :: origin_count, result_count, target_count
        integer(c_int), intent(in) :: target_rank, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, result_datatype, target_datatype
        type(*), dimension(..), asynchronous :: result_addr
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Op), intent(in) :: op
        HANDLE(MPI_Win), intent(in) :: win
        IERROR
    end subroutine
end interface

interface MPIX_Rput_notify
    subroutine RPUT(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count, &
            target_datatype, idx, win, request, ierror) bind(C, name="mpix_rput_notify" // SUFFIX)
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(COUNT_KIND), intent(in) :: origin_count, target_count
        integer(c_int), intent(in) :: target_rank, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine
end interface

interface MPIX_Rget_notify
    subroutine RGET(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count, &
            target_datatype, idx, win, request, ierror) bind(C, name="mpix_rget_notify" // SUFFIX)
        import
        type(*), dimension(..), asynchronous :: origin_addr
        integer(COUNT_KIND), intent(in) :: origin_count, target_count
        integer(c_int), intent(in) :: target_rank, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine
end interface

interface MPIX_Raccumulate_notify
    subroutine RACCUMULATE(origin_addr, origin_count, origin_datatype, target_rank, target_disp, &
            target_count, target_datatype, op, idx, win, request, ierror) bind(C, name="mpix_raccumulate_notify" // SUFFIX)
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(COUNT_KIND), intent(in) :: origin_count, target_count
        integer(c_int), intent(in) :: target_rank, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, target_datatype
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Op), intent(in) :: op
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine
end interface

interface MPIX_Rget_accumulate_notify
    subroutine RGET_ACCUMULATE(origin_addr, origin_count, origin_datatype, result_addr, result_count, &
            result_datatype, target_rank, target_disp, target_count, target_datatype, op, idx, win, request, ierror) &
            bind(C, name="mpix_rget_accumulate_notify" // SUFFIX)
        import
        type(*), dimension(..), asynchronous, intent(in) :: origin_addr
        integer(COUNT_KIND), intent(in) :: origin_count, result_count, target_count
        integer(c_int), intent(in) :: target_rank, idx
        HANDLE(MPI_Datatype), intent(in) :: origin_datatype, result_datatype, target_datatype
        type(*), dimension(..), asynchronous :: result_addr
        integer(c_intptr_t), intent(in) :: target_disp
        HANDLE(MPI_Op), intent(in) :: op
        HANDLE(MPI_Win), intent(in) :: win
        HANDLE(MPI_Request), intent(out) :: request
        IERROR
    end subroutine
end interface

#undef COUNT_KIND
#undef SUFFIX
#undef PUT
#undef GET
#undef ACCUMULATE
#undef GET_ACCUMULATE
#undef RPUT
#undef RGET
#undef RACCUMULATE
#undef RGET_ACCUMULATE
