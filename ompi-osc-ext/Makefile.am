# The component and the MPIX_ library. Folders are layers, listed from the bottom up; includes point down.
AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE $(OMPI_CPPFLAGS) $(UCX_CFLAGS) $(PMIX_CFLAGS)
# The fast paths cross files, so they are inlined at link time.
AM_CFLAGS = $(WARN_CFLAGS) -fvisibility=hidden -flto=auto -fno-plt -pthread

component_LTLIBRARIES = mca_osc_ext.la
# It stays loaded when MPI ends, as MPI may start again: the library keeps a pointer into it, and it counts the runs.
mca_osc_ext_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete
mca_osc_ext_la_LIBADD = $(OMPI_LIBS) $(UCX_LIBS) $(PMIX_LIBS)
mca_osc_ext_la_SOURCES = \
    base/compat.c \
    base/compat.h base/list.h base/map.c base/map.h base/report.c base/report.h base/settings.c base/settings.h \
    base/spin.h base/util.h base/wait.c base/wait.h \
    data/apply.c data/apply.h data/cursor.c data/cursor.h data/layout.c data/layout.h data/reduce.c data/reduce.h \
    transport/bootstrap.c transport/bootstrap.h transport/channel.c transport/channel.h transport/peer.c \
    transport/peer.h transport/wire.c transport/wire.h \
    transport/shm/cma.c transport/shm/cma.h transport/shm/errand.c transport/shm/errand.h transport/shm/ring.c \
    transport/shm/ring.h transport/shm/segment.c transport/shm/segment.h \
    transport/ucx/memory.c transport/ucx/ucx.h transport/ucx/worker.c \
    window/counter.h window/directory.c window/directory.h window/family.c window/family.h window/hints.c window/hints.h \
    window/link.c window/link.h window/mirror.c window/mirror.h window/pool.c window/pool.h window/regions.c \
    window/regions.h window/rwlock.c window/rwlock.h window/window.c window/window.h \
    rma/call.c rma/call.h rma/direct.c rma/entry.c rma/entry.h rma/op.c rma/op.h rma/paths.h rma/rdma.c \
    rma/request.c rma/request.h rma/route.c rma/route.h rma/send.c rma/serve.c \
    sync/barrier.c sync/barrier.h sync/breakage.c sync/breakage.h sync/change.c sync/create.c \
    sync/dispatch.c sync/dispatch.h sync/epochs.h sync/fence.c sync/flush.c sync/life.h sync/lock.c \
    sync/notify.c sync/notify.h sync/pscw.c sync/query.c sync/quick.h sync/set.c sync/set.h \
    sync/settle.c sync/settle.h \
    component/alloc_mem.c component/component.c component/component.h component/extensions.c component/extensions.h \
    component/info.c component/module.c component/parameters.c component/thread.c

lib_LTLIBRARIES = libompi-osc-ext.la
libompi_osc_ext_la_LDFLAGS = -version-info 0:0:0
# libopen-pal comes through libmpi. Named here, it would be a second copy in a program of another Open MPI.
libompi_osc_ext_la_LIBADD = -lmpi
libompi_osc_ext_la_SOURCES = mpix/mpix.c
include_HEADERS = mpix/mpix_osc_ext.h

# libtool installs only into the folder that it linked for. The file is rewritten only if configure has changed one,
# because every program is linked again after it.
EXTRA_mca_osc_ext_la_DEPENDENCIES = folders
EXTRA_libompi_osc_ext_la_DEPENDENCIES = folders
CLEANFILES = folders
folders: Makefile
	@echo '$(libdir) $(componentdir)' | cmp -s - $@ || echo '$(libdir) $(componentdir)' >$@
