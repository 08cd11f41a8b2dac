# Installs the manual and the man pages. `man -M docs/man NAME` reads the latter in place.
dist_doc_DATA = $(wildcard $(srcdir)/*.md)
dist_man3_MANS = \
    man/man3/MPIX_Accumulate_notify.3 man/man3/MPIX_Get_accumulate_notify.3 man/man3/MPIX_Get_notify.3 \
    man/man3/MPIX_Put_notify.3 man/man3/MPIX_Raccumulate_notify.3 man/man3/MPIX_Rget_accumulate_notify.3 \
    man/man3/MPIX_Rget_notify.3 man/man3/MPIX_Rput_notify.3 man/man3/MPIX_Win_combine.3 \
    man/man3/MPIX_Win_flush_notify.3 man/man3/MPIX_Win_get_notify_value.3 man/man3/MPIX_Win_get_num_notify.3 \
    man/man3/MPIX_Win_notify_threshold.3 man/man3/MPIX_Win_rebind.3 man/man3/MPIX_Win_reset_notify_value.3 \
    man/man3/MPIX_Win_set_num_notify.3 man/man3/MPIX_Win_wait_notify.3
