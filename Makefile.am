# The top of the build: the subfolders, and the files made from templates in config/.
ACLOCAL_AMFLAGS = -I m4
SUBDIRS = ompi-osc-ext ompi-osc-ext/bindings ompi-osc-ext/tools docs examples perf test/bindings test/model test/sim test

BUILT_SOURCES = ext-env
bin_SCRIPTS = ompi-osc-ext-env ompi-osc-ext-demo
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = ompi-osc-ext.pc
cmakedir = $(libdir)/cmake/ompi-osc-ext
cmake_DATA = ompi-osc-ext-config.cmake ompi-osc-ext-config-version.cmake
pkgdata_DATA = activate.sh
moduledir = $(datadir)/modulefiles
module_DATA = modulefiles/ompi-osc-ext

# The demo takes a build tree, so the parts of one that it uses are installed.
demodir = $(pkglibexecdir)/examples
demo_SCRIPTS = examples/demo examples/halo
install-data-hook:
	$(INSTALL_SCRIPT) ompi-osc-ext-env "$(DESTDIR)$(pkglibexecdir)/ext-env"
uninstall-local:
	rm -f "$(DESTDIR)$(pkglibexecdir)/ext-env"
# The folders that are ours alone, each before its parent.
own_dirs = $(demodir) $(pkglibexecdir) $(pkglibdir)/fortran $(pkglibdir) $(cmakedir) $(pkgdatadir) $(docdir)
uninstall-hook:
	for dir in $(own_dirs); do \
	    test ! -d "$(DESTDIR)$$dir" || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$$dir" || exit; \
	done
installcheck-local:
	"$(DESTDIR)$(bindir)/ompi-osc-ext-info"
	"$(DESTDIR)$(bindir)/ompi-osc-ext-demo"

EXTRA_DIST = README.md LICENSE autogen.sh quickstart .ci .clang-format .clang-tidy mypy.ini ruff.toml \
    config/chroot-test config/install config/install-packages config/packages config/stand-ins \
    config/advise config/check-open-mpi config/require packaging \
    config/download-open-mpi config/open-mpi.sha256 config/prepare-headers \
    config/activate.sh.in config/modulefile.in config/demo.in config/env.in config/ompi-osc-ext.pc.in \
    config/ompi-osc-ext-config.cmake.in config/ompi-osc-ext-config-version.cmake.in \
    debian/changelog debian/control debian/copyright debian/postinst debian/postrm debian/rules debian/source/format \
    examples/bindings/halo.py examples/bindings/pipeline.f90
CLEANFILES = $(BUILT_SOURCES) $(bin_SCRIPTS) $(pkgconfig_DATA) $(cmake_DATA) $(pkgdata_DATA) $(module_DATA)
# What configure has made from Open MPI's source.
distclean-local:
	rm -rf open-mpi

# make fills the templates in, as configure would leave ${prefix} unexpanded in the folders' names.
fill = $(SED) $(foreach name,$1,-e 's|@$(name)@|$($(name))|g')
fill_installed = $(call fill,prefix bindir libdir includedir pkgconfigdir pkglibexecdir componentdir pythondir \
    VERSION MPICC MPICXX MPIRUN OMPI_VERSION PMIX_COMPONENT_DIR)
MPICXX = $(dir $(MPICC))$(subst mpicc,mpicxx,$(notdir $(MPICC)))
built = $(abs_top_builddir)/ompi-osc-ext/.libs
fill_built = $(call fill,PMIX_COMPONENT_DIR) -e 's|@libdir[@]|$(built)|' \
    -e 's|@componentdir[@]|$(built)|' \
    -e 's|@pythondir[@]|$(abs_top_srcdir)/ompi-osc-ext/bindings/python:$(abs_top_builddir)/ompi-osc-ext/bindings|'

ext-env: config/env.in Makefile
	$(AM_V_GEN)$(fill_built) $< >$@ && chmod +x $@
$(bin_SCRIPTS): ompi-osc-ext-%: config/%.in Makefile
	$(AM_V_GEN)$(fill_installed) $< >$@ && chmod +x $@
$(pkgconfig_DATA) $(cmake_DATA) $(pkgdata_DATA): %: config/%.in Makefile
	$(AM_V_GEN)$(fill_installed) $< >$@
$(module_DATA): config/modulefile.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(fill_installed) $< >$@
