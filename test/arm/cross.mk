# For ./run: builds for aarch64 in the current folder, from the sources in $(top) and the packages unpacked in root/.
# configure has to run Open MPI's own programs, so it can't cross-compile. Sources are found by wildcard.
source = $(top)/ompi-osc-ext
system = root/usr/lib/aarch64-linux-gnu
includes = $(addprefix -isystem $(system)/,openmpi/include openmpi/include/openmpi pmix2/include) \
    -idirafter root/usr/include -idirafter root/usr/include/aarch64-linux-gnu -idirafter $(top)/config/stand-ins
compile = aarch64-linux-gnu-gcc -std=gnu11 -O2 -Wall -Wextra -Werror -pthread -D_GNU_SOURCE -DEXT_ASSERTIONS \
    -DEXT_VERSION='"cross"' -I$(source) -I$(source)/mpix -I$(top)/test $(includes)
link = -Llib -L$(system) -L$(system)/openmpi/lib \
    -Wl,--allow-shlib-undefined,-rpath-link,$(system):root/lib/aarch64-linux-gnu
# Debian makes the names without a number only when it installs a package.
versioned = $(firstword $(wildcard $(system)/lib$1.so.*))
mpi = $(call versioned,mpi)

not_component = $(addprefix $(source)/,bindings/% mpix/% tools/%)
sources = $(filter-out $(not_component),$(wildcard $(source)/*/*.c $(source)/*/*/*.c))
objects = $(sources:$(source)/%.c=objects/%.o)

.PHONY: component
component: lib/mca_osc_ext.so
objects/%.o: $(source)/%.c
	mkdir -p $(@D)
	$(compile) -fPIC -fvisibility=hidden -flto -MMD -MP -c -o $@ $<
lib/mca_osc_ext.so: $(objects)
	mkdir -p $(@D)
	$(compile) -shared -flto=auto -Wl,-z,nodelete -o $@ $^ $(link) \
	    $(foreach name,mpi open-pal pmix ucp uct ucs ucm,$(call versioned,$(name)))
lib/libompi-osc-ext.so: objects/mpix/mpix.o
	mkdir -p $(@D)
	$(compile) -shared -o $@ $^ $(link) $(mpi)

test/model/model: $(filter-out %/faults.c,$(wildcard $(top)/test/model/*.[ch])) | lib/libompi-osc-ext.so
	mkdir -p $(@D)
	$(compile) -o $@ $(filter %.c,$^) $(link) -lompi-osc-ext $(mpi) -lm
test/%: $(top)/test/%.c | lib/libompi-osc-ext.so
	mkdir -p $(@D)
	$(compile) -MMD -MP -MF $@.d -MT $@ -o $@ $< $(link) -lompi-osc-ext $(mpi) -lm

# With ARMv8.0's own atomic instructions, in place of calls that choose between them and the newer ones.
code/%.s: $(source)/%.c
	mkdir -p $(@D)
	$(compile) -mno-outline-atomics -MMD -MP -S -o $@ $<

-include $(wildcard code/*/*.d objects/*/*.d objects/*/*/*.d test/*/*.d)
