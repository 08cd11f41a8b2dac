# The component ext in Open MPI's own build, loadable or as a part of libmpi. packaging/open-mpi/add writes sources.am.
include sources.am
EXTRA_DIST = LICENSE

AM_CPPFLAGS = -I$(srcdir) $(osc_ext_DEFINES) $(osc_ext_CPPFLAGS)
# Open MPI may be built with every symbol visible, and a program's own ext_ names would then replace ours in libmpi.
AM_CFLAGS = -fvisibility=hidden $(osc_ext_CFLAGS)

if MCA_BUILD_ompi_osc_ext_DSO
mcacomponentdir = $(ompilibdir)
mcacomponent_LTLIBRARIES = mca_osc_ext.la
else
noinst_LTLIBRARIES = libmca_osc_ext.la
endif

mca_osc_ext_la_SOURCES = $(ext_sources)
mca_osc_ext_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete $(osc_ext_LDFLAGS)
mca_osc_ext_la_LIBADD = $(top_builddir)/ompi/lib@OMPI_LIBMPI_NAME@.la $(osc_ext_LIBS)

libmca_osc_ext_la_SOURCES = $(ext_sources)
libmca_osc_ext_la_LDFLAGS = -module -avoid-version $(osc_ext_LDFLAGS)
libmca_osc_ext_la_LIBADD = $(osc_ext_LIBS)
