# The MPIX_ calls for Fortran (two modules over one small C library) and for Python (a module and its compiled part).
python_sources = $(addprefix python/,arguments.c buffers.c module.c operations.c waits.c windows.c)
python_headers = $(addprefix python/,arguments.h buffers.h functions.h)
EXTRA_DIST = fortran/calls.inc fortran/operations.inc fortran/mpix_osc_ext.F90 fortran/mpix_osc_ext_f08.F90 \
    fortran/ompi-osc-ext-fortran.pc.in $(python_sources) $(python_headers) python/pyproject.toml python/setup.py
CLEANFILES =

if FORTRAN
lib_LTLIBRARIES = libompi-osc-ext-fortran.la
libompi_osc_ext_fortran_la_SOURCES = fortran/calls.c
libompi_osc_ext_fortran_la_CPPFLAGS = -I$(top_srcdir)/ompi-osc-ext/mpix $(FORTRAN_CPPFLAGS)
libompi_osc_ext_fortran_la_CFLAGS = $(WARN_CFLAGS)
libompi_osc_ext_fortran_la_LDFLAGS = -version-info 1:0:1
libompi_osc_ext_fortran_la_LIBADD = ../libompi-osc-ext.la

# Modules belong to one compiler and architecture, so they go under libdir. They hold only interfaces: no code.
fortrandir = $(libdir)/ompi-osc-ext/fortran
fortran_DATA = mpix_osc_ext.mod mpix_osc_ext_f08.mod
$(fortran_DATA): %.mod: fortran/%.F90 fortran/calls.inc fortran/operations.inc
	$(AM_V_GEN)$(MPIFORT) $(FCFLAGS) -c $< -o $*.$(OBJEXT) && touch $@

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = ompi-osc-ext-fortran.pc
ompi-osc-ext-fortran.pc: fortran/ompi-osc-ext-fortran.pc.in Makefile
	$(AM_V_GEN)$(SED) -e 's|@libdir[@]|$(libdir)|' -e 's|@VERSION[@]|$(VERSION)|' $< >$@

CLEANFILES += $(fortran_DATA) $(pkgconfig_DATA)
endif

if PYTHON_BINDINGS
moduledir = $(pythondir)
dist_module_DATA = python/mpix_osc_ext.py python/_mpix_osc_ext.pyi
module_DATA = _mpix_osc_ext$(PYTHON_SUFFIX)
CLEANFILES += $(module_DATA)

# libtool would tie the file to one folder. It has no run path: ompi-osc-ext-env leads to it and to the library.
$(module_DATA): $(python_sources) $(python_headers) ../libompi-osc-ext.la
	$(AM_V_GEN)$(CC) -I$(top_srcdir)/ompi-osc-ext/mpix $(PYTHON_CPPFLAGS) $(CPPFLAGS) $(WARN_CFLAGS) -shared -fPIC \
	    -fvisibility=hidden -flto=auto -fno-plt $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) -L../.libs -lompi-osc-ext

uninstall-local:
	rm -f "$(DESTDIR)$(moduledir)"/__pycache__/mpix_osc_ext.*.pyc
endif
