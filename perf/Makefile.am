# The benchmark programs, for running by hand. perf/run compiles its own, with the same flags for every MPI.
AM_CPPFLAGS = -DWITH_MPIX -I$(top_srcdir)/ompi-osc-ext/mpix
AM_CFLAGS = $(WARN_CFLAGS) -pthread
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/ompi-osc-ext/libompi-osc-ext.la

noinst_PROGRAMS = bench/bench background census empty apps/wavefront apps/queue apps/fields apps/ghost apps/stagger

bench_bench_SOURCES = bench/bench.h bench/main.c bench/trial.c bench/fixture.c bench/creation.c bench/transfer.c \
	bench/atomic.c bench/sync.c bench/datatypes.c bench/memory.c bench/absence.c bench/team.c bench/mpix.c \
	bench/cell.c bench/arithmetic.h bench/arithmetic.c

app = apps/app.h apps/app.c
mailbox = apps/mailbox.h apps/mailbox.c
apps_wavefront_SOURCES = apps/wavefront.c $(app) $(mailbox)
apps_queue_SOURCES = apps/queue.c $(app) $(mailbox)
apps_fields_SOURCES = apps/fields.c $(app)
apps_ghost_SOURCES = apps/ghost.c $(app)
apps_stagger_SOURCES = apps/stagger.c $(app)

EXTRA_DIST = run pin stopwatch petsc_ghost.c driver/__init__.py driver/catalogue.py driver/__main__.py driver/counts.py \
	driver/launch.py driver/measure.py driver/peers.py driver/plot.py driver/programs.py driver/report.py \
	driver/suites.py driver/background.py driver/standby.py driver/cells.py driver/sweep.py water_dimer.nw
