# The command that checks an installation.
AM_CPPFLAGS = -I$(top_srcdir)/ompi-osc-ext -D_GNU_SOURCE $(UCX_CFLAGS) $(PMIX_CFLAGS) \
    -DEXT_COMPONENT_FILE=\"$(componentdir)/mca_osc_ext.so\" -DEXT_MPIRUN=\"$(MPIRUN)\"
AM_CFLAGS = $(WARN_CFLAGS)

bin_PROGRAMS = ompi-osc-ext-info
ompi_osc_ext_info_SOURCES = findings.c findings.h host.c host.h main.c ../transport/shm/capacity.c
# Its own flags give its objects their own names, apart from the component's.
ompi_osc_ext_info_CFLAGS = $(AM_CFLAGS)
ompi_osc_ext_info_LDADD = ../libompi-osc-ext.la $(UCX_LIBS) $(PMIX_LIBS)

# It has paths compiled in.
$(ompi_osc_ext_info_OBJECTS): Makefile
