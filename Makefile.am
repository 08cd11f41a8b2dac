# The top of the build: the subfolders, and the files made from templates in config/.
ACLOCAL_AMFLAGS = -I m4
SUBDIRS = . $(PARTS)

noinst_SCRIPTS = ext-env
bin_SCRIPTS = ompi-osc-ext-env
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = ompi-osc-ext.pc
cmakedir = $(libdir)/cmake/ompi-osc-ext
cmake_DATA = ompi-osc-ext-config.cmake ompi-osc-ext-config-version.cmake

EXTRA_DIST = LICENSE autogen.sh config/stand-ins config/env.in config/ompi-osc-ext.pc.in \
    config/ompi-osc-ext-config.cmake.in config/ompi-osc-ext-config-version.cmake.in
CLEANFILES = $(noinst_SCRIPTS) $(bin_SCRIPTS) $(pkgconfig_DATA) $(cmake_DATA)

# make fills the templates in, as configure would leave ${prefix} unexpanded in the folders' names.
fill = $(SED) -e 's|@prefix[@]|$(prefix)|g' -e 's|@includedir[@]|$(includedir)|g' -e 's|@VERSION[@]|$(VERSION)|g' \
    -e 's|@OMPI_VERSION[@]|$(OMPI_VERSION)|g' -e 's|@OMPI_COMPONENT_DIR[@]|$(OMPI_COMPONENT_DIR)|g'
fill_installed = $(fill) -e 's|@libdir[@]|$(libdir)|g' -e 's|@componentdir[@]|$(componentdir)|g'
built = $(abs_top_builddir)/ompi-osc-ext
fill_built = $(fill) -e 's|@libdir[@]|$(built)/.libs|g' -e 's|@componentdir[@]|$(built)/.libs|g'

ext-env: config/env.in Makefile
	$(AM_V_GEN)$(fill_built) $< >$@ && chmod +x $@
ompi-osc-ext-env: config/env.in Makefile
	$(AM_V_GEN)$(fill_installed) $< >$@ && chmod +x $@
$(pkgconfig_DATA) $(cmake_DATA): %: config/%.in Makefile
	$(AM_V_GEN)$(fill_installed) $< >$@
