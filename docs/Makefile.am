# Installs the manual and the man pages. `man -M docs/man NAME` reads the latter in place.
dist_doc_DATA = $(wildcard $(srcdir)/*.md $(srcdir)/*.svg)
dist_man3_MANS = \
    man/man3/MPIX_Accumulate_notify.3 man/man3/MPIX_Accumulate_notify_c.3 man/man3/MPIX_Get_accumulate_notify.3 \
    man/man3/MPIX_Get_accumulate_notify_c.3 man/man3/MPIX_Get_notify.3 man/man3/MPIX_Get_notify_c.3 \
    man/man3/MPIX_Put_notify.3 man/man3/MPIX_Put_notify_c.3 man/man3/MPIX_Raccumulate_notify.3 \
    man/man3/MPIX_Raccumulate_notify_c.3 man/man3/MPIX_Rcompare_and_swap.3 man/man3/MPIX_Rfetch_and_op.3 \
    man/man3/MPIX_Rget_accumulate_notify.3 man/man3/MPIX_Rget_accumulate_notify_c.3 man/man3/MPIX_Rget_notify.3 \
    man/man3/MPIX_Rget_notify_c.3 man/man3/MPIX_Rput_notify.3 man/man3/MPIX_Rput_notify_c.3 \
    man/man3/MPIX_Win_combine.3 man/man3/MPIX_Win_flush_notify.3 man/man3/MPIX_Win_get_notify_value.3 \
    man/man3/MPIX_Win_get_num_notify.3 man/man3/MPIX_Win_icomplete.3 man/man3/MPIX_Win_ifence.3 \
    man/man3/MPIX_Win_iflush.3 man/man3/MPIX_Win_iflush_all.3 man/man3/MPIX_Win_ilock.3 man/man3/MPIX_Win_iunlock.3 \
    man/man3/MPIX_Win_iwait.3 man/man3/MPIX_Win_next_arrival.3 man/man3/MPIX_Win_notify_threshold.3 \
    man/man3/MPIX_Win_rebind.3 man/man3/MPIX_Win_reset_notify_value.3 man/man3/MPIX_Win_set_num_notify.3 \
    man/man3/MPIX_Win_wait_notify.3 man/man3/PMPIX.3

# The profiling names all lead to one page.
profiling_pages = $(addprefix P,$(filter MPIX_%,$(notdir $(dist_man3_MANS))))

install-data-hook:
	for page in $(profiling_pages); do echo '.so man3/PMPIX.3' >"$(DESTDIR)$(man3dir)/$$page" || exit; done
	cd "$(DESTDIR)$(man3dir)" && chmod 644 $(profiling_pages)

uninstall-local:
	for page in $(profiling_pages); do rm -f "$(DESTDIR)$(man3dir)/$$page"; done
