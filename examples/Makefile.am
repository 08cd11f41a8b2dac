# The examples. halo is plain MPI; the others use the MPIX_ calls.
AM_CPPFLAGS = -I$(top_srcdir)/ompi-osc-ext/mpix
AM_CFLAGS = $(WARN_CFLAGS)
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/ompi-osc-ext/libompi-osc-ext.la

noinst_PROGRAMS = halo notify combine rebind kmers mistakes
halo_LDADD =

EXTRA_DIST = demo
