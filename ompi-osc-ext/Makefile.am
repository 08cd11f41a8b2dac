# The component and the MPIX_ library. Folders are layers, listed from the bottom up; includes point down.
AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE $(ASSERT_CPPFLAGS) $(OMPI_CPPFLAGS) $(UCX_CFLAGS) $(PMIX_CFLAGS)
# The fast paths cross files, so they are inlined at link time.
AM_CFLAGS = $(WARN_CFLAGS) -fvisibility=hidden -flto=auto -fno-plt -pthread

component_LTLIBRARIES = mca_osc_ext.la
# It stays loaded when MPI ends, as MPI may start again: the library keeps a pointer into it, and it counts the runs.
mca_osc_ext_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete
mca_osc_ext_la_LIBADD = $(OMPI_LIBS) $(UCX_LIBS) $(PMIX_LIBS)
mca_osc_ext_la_SOURCES = \
    base/accelerator.c \
    base/compat.c \
    base/context.c \
    base/guard.c \
    base/map.c \
    base/poison.c \
    base/private.c \
    base/report.c \
    base/system.c \
    base/thread.c \
    base/wait.c \
    data/apply.c \
    data/cursor.c \
    data/datatype.c \
    data/device.c \
    data/element.c \
    data/exclusion.c \
    data/layout.c \
    data/reduce.c \
    transport/bootstrap.c \
    transport/channel.c \
    transport/intake.c \
    transport/launcher.c \
    transport/log.c \
    transport/peer.c \
    transport/slots.c \
    transport/wire.c \
    transport/shm/adopt.c \
    transport/shm/capacity.c \
    transport/shm/choice.c \
    transport/shm/cma.c \
    transport/shm/door.c \
    transport/shm/errand.c \
    transport/shm/file.c \
    transport/shm/flight.c \
    transport/shm/mailbox.c \
    transport/shm/ring.c \
    transport/shm/segment.c \
    transport/ucx/fabric.c \
    transport/ucx/memory.c \
    transport/ucx/message.c \
    transport/ucx/worker.c \
    window/chunks.c \
    window/directory.c \
    window/extents.c \
    window/family.c \
    window/heap.c \
    window/hints.c \
    window/inbox.c \
    window/memory.c \
    window/mirror.c \
    window/pool.c \
    window/quarantine.c \
    window/regions.c \
    window/registry.c \
    window/rounds.c \
    window/rwlock.c \
    window/set.c \
    window/window.c \
    origin/call.c \
    origin/check.c \
    origin/completion.c \
    origin/debt.c \
    origin/derived.c \
    origin/direct.c \
    origin/entry.c \
    origin/event.c \
    origin/keys.c \
    origin/link.c \
    origin/lock.c \
    origin/notice.c \
    origin/op.c \
    origin/pending.c \
    origin/rdma.c \
    origin/request.c \
    origin/route.c \
    origin/screen.c \
    origin/send.c \
    origin/stages.c \
    origin/work.c \
    target/barrier.c \
    target/breakage.c \
    target/deadlock.c \
    target/dispatch.c \
    target/progress.c \
    target/serve.c \
    sync/arrivals.c \
    sync/fence.c \
    sync/flush.c \
    sync/lock.c \
    sync/notify.c \
    sync/pscw.c \
    sync/separate.c \
    life/attach.c \
    life/change.c \
    life/create.c \
    life/free.c \
    life/query.c \
    report/diagnosis.c \
    report/inquiry.c \
    report/label.c \
    report/log.c \
    report/observers.c \
    report/profile.c \
    report/python.c \
    report/site.c \
    report/stall.c \
    report/summary.c \
    report/text.c \
    report/timeline.c \
    report/trace.c \
    report/check/buffers.c \
    report/check/check.c \
    report/check/clock.c \
    report/check/findings.c \
    report/check/issue.c \
    report/check/leaks.c \
    report/check/ledger.c \
    report/check/letters.c \
    report/check/races.c \
    report/check/stores.c \
    report/check/verdict.c \
    component/alloc_mem.c \
    component/component.c \
    component/extensions.c \
    component/info.c \
    component/module.c \
    component/parameters.c \
    component/thread.c
EXTRA_DIST = $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/*/*.h $(srcdir)/*/*/*.h))

lib_LTLIBRARIES = libompi-osc-ext.la
libompi_osc_ext_la_LDFLAGS = -version-info 1:0:1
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
