# Builds each test program TOPIC/NAME from TOPIC/NAME.c; a new file needs no line here. ./run runs them.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(top_srcdir)/ompi-osc-ext/mpix
AM_CFLAGS = $(WARN_CFLAGS) -g -pthread

found = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$1)))
not_topics = bindings/% clients/% fuzz/% model/% sim/%
test_programs := $(basename $(filter-out $(not_topics),$(call found,*/*.c)))

.PHONY: programs simulator
programs: $(test_programs) simulator
simulator:
	$(MAKE) -C sim programs

# One call of the compiler is much faster than libtool. LD_LIBRARY_PATH overrides the new kind of run path, and that is
# how `run --prefix` puts an installed library in the place of this one.
library_dir = $(abs_top_builddir)/ompi-osc-ext/.libs
$(test_programs): %: %.c | $(top_builddir)/ompi-osc-ext/libompi-osc-ext.la
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(CC) $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) -MMD -MP -MF $@.d -MT $@ $(LDFLAGS) \
	    -o $@ $< -L$(library_dir) -Wl,--enable-new-dtags,-rpath,$(library_dir) -lompi-osc-ext -lm $(LIBS)
-include $(test_programs:=.d)
MOSTLYCLEANFILES = $(test_programs) $(test_programs:=.d) device/mca_accelerator_fake.so start/libfakepmi.so

rma/quicker_way: AM_CPPFLAGS += -I$(top_srcdir)/ompi-osc-ext

device/buffers nonblocking/device: device/mca_accelerator_fake.so
device/mca_accelerator_fake.so: device/fake/accelerator.c device/fake/device.h
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(CC) $(OMPI_CPPFLAGS) $(PMIX_CFLAGS) $(WARN_CFLAGS) -O2 -shared -fPIC -o $@ $<

start/one_exchange: start/libfakepmi.so
start/libfakepmi.so: start/fake/pmi.c
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(CC) -D_GNU_SOURCE $(WARN_CFLAGS) -O2 -shared -fPIC -o $@ $<

# A folder with a Makefile.am distributes its own files.
self_built = $(patsubst %Makefile.am,%%,$(call found,*/Makefile.am))
EXTRA_DIST = packages run $(filter-out $(self_built) $(MOSTLYCLEANFILES) $(CLEANFILES),$(call found,*.h */*))

# Options for the runner go in RUN_FLAGS, as in `make check RUN_FLAGS="--row two"`.
check-local: programs
	$(srcdir)/run $(top_builddir) --mpirun $(MPIRUN) $(RUN_FLAGS)

# fuzz/run builds these. libFuzzer needs clang, so the decoders are compiled again; the linker drops what else they call.
fuzz_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/ompi-osc-ext $(OMPI_CPPFLAGS) $(UCX_CFLAGS) $(PMIX_CFLAGS)
fuzzed = $(addprefix $(top_srcdir)/ompi-osc-ext/, \
    base/report.c base/wait.c base/context.c base/system.c transport/slots.c transport/wire.c \
    data/apply.c data/cursor.c data/element.c data/exclusion.c data/layout.c data/reduce.c)
CLEANFILES = fuzz/layout fuzz/wire
.PHONY: fuzzers
fuzzers: fuzz/layout fuzz/wire
fuzz/layout fuzz/wire: %: $(srcdir)/%.c $(fuzzed) $(wildcard $(srcdir)/fuzz/*.h $(top_srcdir)/ompi-osc-ext/*/*.h)
	$(MKDIR_P) fuzz
	OMPI_CC=clang $(MPICC) -std=gnu11 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	    -fvisibility=hidden -ffunction-sections -Wl,--gc-sections,-z,start-stop-gc \
	    $(fuzz_CPPFLAGS) -o $@ $(filter %.c,$^) $(OMPI_LIBS)
