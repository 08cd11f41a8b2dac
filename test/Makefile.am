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
    combine/epochs combine/handles combine/lock_order combine/lock_order_shared combine/message_counts combine/misuse \
    combine/random_epochs combine/shared_under_created combine/through_members \
    docs/manual \
    dynamic/adjacent_regions dynamic/attach_in_epoch dynamic/many_regions \
    errors/atomic_arguments errors/attach errors/conflicting_epochs errors/no_epoch errors/range errors/without_ext \
    faults/cma_refused faults/descriptors faults/leaked_in_epoch faults/link faults/memory_capped \
    faults/no_locks_differs faults/no_ucx faults/one_rank_fails faults/other_user faults/proc_refused \
    faults/rank_killed faults/ranks_disagree faults/shm_full faults/shm_unusable \
    info/alignment info/allowed_calls info/asserted_keys info/atomicity_domains info/atomics_at_target_only \
    info/eager_exchange info/parameter_defaults info/parameters info/reporting info/same_memory info/ucx_atomic_ops \
    info/ucx_atomics info/unordered info/warnings \
    load/beside_pml_ucx load/child_gone load/child_never_met load/children_exit \
    load/communicators load/cycles load/live_windows load/local_frees \
    load/many_ranks load/over_2gib load/short_lived_types load/slow_target load/spawned \
    notify/before_creation notify/count_after_free notify/counters notify/first_contact notify/flush_notify \
    notify/from_cxx notify/misuse notify/one_message notify/operations notify/ordering_stress notify/threshold \
    progress/idle progress/off progress/thread_levels \
    rebind/after_query rebind/epochs rebind/lock_before_target rebind/lock_without_access \
    rebind/misuse rebind/origin_ahead rebind/what_stays \
    rma/atomicity rma/contention rma/datatypes rma/large_datatypes rma/long_epochs rma/ops_and_types rma/ordering \
    rma/pair_types rma/requests rma/sizes \
    scale/sync_messages scale/window_bytes scale/window_bytes_64 \
    separate/get_into_window separate/locked_counter separate/neighbouring_bytes separate/rma_and_stores \
    separate/visibility \
    sync/fence sync/flushes sync/lock_order sync/lock_protects_loads sync/locks sync/progress sync/pscw \
    sync/results_before_leaving sync/transitions sync/unlock_all_keeps_own_lock \
    threads/backlog threads/blocked_thread threads/creation threads/flushes threads/notifications threads/operations \
    threads/starvation \
    tools-tests/info_command tools-tests/installation tools-tests/messages \
    verbs/paths \
    versions/large_counts versions/memory_kinds versions/other_open_mpi versions/session_outlives_world \
    versions/session_threads versions/sessions versions/sessions_again \
    window/access_before_creation window/asynchronous_start window/beyond_4gib window/busy_target window/communicators \
    window/creation_is_silent window/disp_units window/empty_parts window/first_contact window/flavors \
    window/free_synchronises window/killed_job window/late_rank window/left_at_finalize window/message_before_creation \
    window/no_locks_free window/paths window/progress_thread window/selection window/shared_query \
    window/window_per_step

noinst_HEADERS = \
    check.h fixture.h pvars.h \
    combine/members.h \
    faults/faults.h \
    info/atomics.h \
    load/all_to_all.h load/spawn.h load/usage.h \
    rma/layouts.h rma/predefined.h \
    separate/separate.h \
    threads/team.h \
    versions/sessions.h \
    window/outside_mpi.h

EXTRA_DIST = \
    clients fuzz packages run tools \
    docs/manual.sh \
    errors/without_ext.sh \
    faults/cma_refused.sh faults/descriptors.sh faults/jobs.sh faults/leaked_in_epoch.sh faults/link.sh \
    faults/memory_capped.sh faults/no_locks_differs.sh faults/no_ucx.sh faults/one_rank_fails.sh faults/packages \
    faults/proc_refused.sh faults/rank_killed.sh faults/ranks_disagree.sh faults/shm_full.sh faults/shm_unusable.sh \
    faults/spoil-link \
    info/warnings.sh \
    notify/from_cxx.sh \
    progress/thread_levels.sh \
    tools-tests/info_command.sh tools-tests/installation.sh tools-tests/messages.sh \
    verbs/init verbs/paths.sh verbs/run \
    versions/other_open_mpi.sh \
    window/killed_job.sh window/selection.sh

.PHONY: programs
programs: $(check_PROGRAMS)

# Options for the runner go in RUN_FLAGS, as in `make check RUN_FLAGS="--row two"`.
check-local: programs
	$(srcdir)/run $(top_builddir) --mpirun $(MPIRUN) $(RUN_FLAGS)

# fuzz/run builds these. libFuzzer needs clang, so the decoders are compiled again; the linker drops what else they call.
fuzz_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/ompi-osc-ext $(OMPI_CPPFLAGS) $(UCX_CFLAGS) $(PMIX_CFLAGS)
fuzzed = $(addprefix $(top_srcdir)/ompi-osc-ext/, \
    base/report.c base/wait.c data/apply.c data/cursor.c data/layout.c data/reduce.c rma/op.c transport/wire.c)
CLEANFILES = fuzz/layout fuzz/wire
.PHONY: fuzzers
fuzzers: fuzz/layout fuzz/wire
fuzz/layout fuzz/wire: %: $(srcdir)/%.c $(fuzzed) $(wildcard $(srcdir)/fuzz/*.h $(top_srcdir)/ompi-osc-ext/*/*.h)
	$(MKDIR_P) fuzz
	OMPI_CC=clang $(MPICC) -std=gnu11 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	    -fvisibility=hidden -ffunction-sections -Wl,--gc-sections,-z,start-stop-gc \
	    $(fuzz_CPPFLAGS) -o $@ $(filter %.c,$^) $(OMPI_LIBS)
