# Builds the model-based random test, and a copy of it with faults to plant.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/ompi-osc-ext/mpix
AM_CFLAGS = $(WARN_CFLAGS) -pthread
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/ompi-osc-ext/libompi-osc-ext.la

noinst_PROGRAMS = model faulty

model_SOURCES = \
    main.c program.h expect.c print.c report.c report.h scratch.c scratch.h random.h \
    model.c model.h element.c element.h layout.c layout.h \
    generate.c generator.h accesses.c epochs.c hints.c local.c order.c windows.c \
    run.c run.h run_buffers.c run_requests.c run_threads.c run_transfers.c run_windows.c

faulty_SOURCES = $(model_SOURCES) faults.c

EXTRA_DIST = faults.sh long
