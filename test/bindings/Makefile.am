# Builds the Fortran bindings' tests and example. ./run runs them, and Python's.
EXTRA_DIST = run pip packages calls.F90 calls.py

if FORTRAN
noinst_DATA = calls-f08 calls-mpi pipeline
CLEANFILES = $(noinst_DATA)

bindings = $(top_builddir)/ompi-osc-ext/bindings
library = $(bindings)/libompi-osc-ext-fortran.la
fortran = $(AM_V_GEN)$(LIBTOOL) --silent --tag=CC --mode=link $(MPIFORT) $(FCFLAGS) $(SANITIZE:%=-fsanitize=%) \
    -I$(bindings) -no-install $(LDFLAGS) -o $@ $< $(library)

calls-f08: calls.F90 $(library)
	$(fortran) -DF08
calls-mpi: calls.F90 $(library)
	$(fortran)
pipeline: $(top_srcdir)/examples/bindings/pipeline.f90 $(library)
	$(fortran)
endif
