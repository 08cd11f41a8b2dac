# Puts ext's MPIX_ calls into libmpi. Programs get them from <mpi-ext.h>, or from <mpix_osc_ext.h> as elsewhere.
AM_CPPFLAGS = -I$(top_srcdir)/ompi/mca/osc/ext $(osc_ext_DEFINES) $(osc_ext_CPPFLAGS)

noinst_LTLIBRARIES = libmpiext_osc_ext_c.la
libmpiext_osc_ext_c_la_SOURCES = mpix.c

include_HEADERS = mpix_osc_ext.h
extensiondir = $(ompiincludedir)/mpiext
extension_HEADERS = mpiext_osc_ext_c.h
