# Builds the simulator, with `make programs`: the component's sources again, with assertions, but for those that fake/
# stands in for. Sources are found by wildcard.
component = $(top_srcdir)/ompi-osc-ext
AM_CPPFLAGS = -D_GNU_SOURCE -DEXT_ASSERTIONS -I$(srcdir) -I$(srcdir)/fake -I$(srcdir)/.. -I$(component) -I$(component)/mpix \
    $(OMPI_CPPFLAGS) $(PMIX_CFLAGS)
AM_CFLAGS = $(WARN_CFLAGS) -pthread

replaced = bindings/% tools/% transport/ucx/% base/system.c component/alloc_mem.c transport/launcher.c \
    $(addprefix transport/shm/,adopt.c capacity.c door.c file.c segment.c) $(addprefix window/,chunks.c extents.c heap.c pool.c)
component_sources = $(filter-out $(replaced),$(patsubst $(component)/%,%,$(wildcard $(component)/*/*.c $(component)/*/*/*.c)))
model_sources = $(filter-out main.c faults.c report.c scratch.c,$(notdir $(wildcard $(srcdir)/../model/*.c)))
own_sources = $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/*.c $(srcdir)/fake/*.c))
objects = $(component_sources:%.c=objects/component/%.o) $(model_sources:%.c=objects/model/%.o) \
    $(own_sources:%.c=objects/own/%.o)

compile = $(CC) $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS)
# Warnings are left to the component's own build. Simulated threads are coroutines, so job.c switches their variables.
component_flags = -w '-D_Thread_local=__attribute__((section("per_thread")))'

objects/component/%.o: $(component)/%.c
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(compile) $(component_flags) -MMD -MP -c -o $@ $<
objects/model/%.o: $(srcdir)/../model/%.c
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(compile) -include calls.h -MMD -MP -c -o $@ $<
objects/own/%.o: $(srcdir)/%.c
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(compile) -MMD -MP -c -o $@ $<
-include $(objects:.o=.d)

# Each function __wrap_NAME takes the place of NAME.
wraps = $$($(NM) $(filter objects/own/%,$(objects)) | $(SED) -n 's/.* T __wrap_/-Wl,--wrap=/p')
libraries = $(OMPI_LIBS) $(PMIX_LIBS) -lm $(LIBS)

.PHONY: programs faulty
programs: sim
sim: $(objects)
	$(AM_V_GEN)$(compile) $(LDFLAGS) $(wraps) -o $@ $(objects) $(libraries)

# For faults.sh: links the program OUTPUT, with the source PATCHED in the place of the component's ORIGINAL.
faulty: $(objects)
	$(compile) $(component_flags) $(LDFLAGS) $(wraps) -o $(OUTPUT) $(PATCHED) \
	    $(filter-out objects/component/$(ORIGINAL:.c=.o),$(objects)) $(libraries)

mostlyclean-local:
	rm -rf objects sim

EXTRA_DIST = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,*.[ch] *.sh fake/*.[ch] fake/*/*.h)))
