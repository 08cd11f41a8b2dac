# Builds the test programs, each from the source file of its name. ./run runs them.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(top_srcdir)/ompi-osc-ext/mpix
AM_CFLAGS = $(WARN_CFLAGS) -pthread
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/ompi-osc-ext/libompi-osc-ext.la -lm

check_PROGRAMS = \
    cases/accumulate_nonzero_lower_bound cases/accumulate_ordering cases/allocated_memory_alignment \
    cases/atomics_on_each_integer_width cases/attach_many_regions cases/detach_then_reattach \
    cases/disp_unit_differs_per_rank cases/get_accumulate_large_strided cases/maxloc_on_padded_pairs \
    cases/memory_on_one_rank_only cases/mixed_lock_exclusion cases/offsets_beyond_4gib \
    cases/poll_memory_of_two_windows cases/poll_with_win_sync cases/proc_null_and_zero_count \
    cases/pscw_empty_and_self_groups cases/shared_query_with_empty_segments cases/thousands_of_windows \
    cases/threads_share_one_window cases/windows_on_sibling_communicators \
    combine/epochs combine/handles combine/lock_order combine/message_counts combine/misuse combine/random_epochs \
    combine/through_members \
    dynamic/adjacent_regions dynamic/attach_in_epoch dynamic/many_regions \
    errors/atomic_arguments errors/attach errors/conflicting_epochs errors/no_epoch errors/range errors/without_ext \
    info/alignment info/allowed_calls info/asserted_keys info/atomicity_domains info/eager_exchange \
    info/parameter_defaults info/parameters info/reporting info/same_memory info/ucx_atomics info/unordered \
    info/warnings \
    notify/before_creation notify/counters notify/flush_notify notify/from_cxx notify/misuse notify/one_message \
    notify/operations notify/ordering_stress notify/threshold \
    rebind/epochs rebind/misuse rebind/origin_ahead rebind/what_stays \
    rma/atomicity rma/contention rma/datatypes rma/large_datatypes rma/long_epochs rma/ops_and_types rma/ordering \
    rma/pair_types rma/requests rma/sizes \
    scale/sync_messages scale/window_bytes scale/window_bytes_64 \
    separate/locked_counter separate/neighbouring_bytes separate/rma_and_stores separate/visibility \
    sync/fence sync/flushes sync/lock_protects_loads sync/locks sync/progress sync/pscw sync/transitions \
    threads/creation threads/notifications threads/operations \
    window/access_before_creation window/beyond_4gib window/busy_target window/communicators \
    window/creation_is_silent window/disp_units window/empty_parts window/first_contact window/flavors \
    window/free_synchronises window/killed_job window/late_rank window/left_at_finalize window/no_locks_free \
    window/paths window/progress_thread window/selection window/shared_query window/window_per_step

noinst_HEADERS = \
    check.h fixture.h pvars.h \
    combine/members.h \
    info/atomics.h \
    rma/layouts.h rma/predefined.h \
    separate/separate.h \
    threads/team.h \
    window/outside_mpi.h

EXTRA_DIST = \
    run packages tools clients \
    errors/without_ext.sh \
    info/warnings.sh \
    notify/from_cxx.sh \
    window/killed_job.sh window/selection.sh

.PHONY: programs
programs: $(check_PROGRAMS)

# Options for the runner go in RUN_FLAGS, as in `make check RUN_FLAGS="--row two"`.
check-local: programs
	$(srcdir)/run $(top_builddir) --mpirun $(MPIRUN) $(RUN_FLAGS)
