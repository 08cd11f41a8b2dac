dnl Configures ompi-osc-ext for one installed Open MPI. The checks themselves are in m4/.
AC_PREREQ([2.69])
AC_INIT([ompi-osc-ext], [0.2.0])
AC_CONFIG_SRCDIR([ompi-osc-ext/mpix/mpix_osc_ext.h])
AC_CONFIG_AUX_DIR([config/autotools])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

EXT_FIND_OMPI

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
CFLAGS="-std=gnu11 $CFLAGS"
LT_INIT([disable-static])

PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [EXT_MISSING([pkg-config], [pkgconf])])
EXT_CHECK_UCX
EXT_FIND_OMPI_HEADERS
EXT_CHECK_PMIX
EXT_CHECK_OMPI_INTERNALS
EXT_COMPILER_OPTIONS
EXT_CHECK_FORTRAN
EXT_CHECK_PYTHON

AC_ARG_WITH([component-dir],
    [AS_HELP_STRING([--with-component-dir=DIR], [where to install mca_osc_ext.so @<:@LIBDIR/openmpi@:>@])],
    [EXT_REQUIRE_ABSOLUTE([--with-component-dir], [$withval])
     componentdir=$withval],
    [componentdir='${libdir}/openmpi'])
AC_SUBST([componentdir])

dnl Autoconf's usual definitions, in a config.h or on the command line, clash with those in Open MPI's headers.
AC_CONFIG_COMMANDS_PRE([DEFS='-DEXT_VERSION=\"AC_PACKAGE_VERSION\"'])

AC_CONFIG_FILES([Makefile ompi-osc-ext/Makefile ompi-osc-ext/bindings/Makefile ompi-osc-ext/tools/Makefile
    docs/Makefile examples/Makefile perf/Makefile
    test/Makefile test/bindings/Makefile test/bindings/settings test/model/Makefile test/sim/Makefile])
AC_OUTPUT

AC_MSG_NOTICE([

  Open MPI   $OMPI_VERSION ($MPICC)
  UCX        $ext_ucx_version
  PMIx       $ext_pmix_version ($ext_pmix_library)
  Fortran    $ext_fortran
  Python     $ext_python
  prefix     $prefix
])
