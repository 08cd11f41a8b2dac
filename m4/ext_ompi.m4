dnl Finds Open MPI: its programs and folders, then the internal headers and libraries that a component needs.

dnl EXT_FIND_OMPI
dnl Sets CC to mpicc. Substitutes MPICC, MPIRUN, OMPI_INFO, OMPI_VERSION and OMPI_COMPONENT_DIR (the stock components).
AC_DEFUN([EXT_FIND_OMPI], [
AC_REQUIRE([AC_PROG_SED])
EXT_WITH_DIRECTORY([ompi], [PREFIX], [the Open MPI to build for @<:@that of mpicc on PATH@:>@])
AC_ARG_VAR([MPICC], [Open MPI's C compiler wrapper (OMPI_CC chooses the compiler behind it)])
AC_ARG_VAR([MPIRUN], [Open MPI's launcher])

ext_search=${with_ompi:+$with_ompi/bin}
AC_PATH_PROG([MPICC], [mpicc], [], [${ext_search:-$PATH}])
AS_IF([test -z "$MPICC"],
    [EXT_MISSING([mpicc in ${ext_search:-PATH}], [libopenmpi-dev openmpi-bin], [give --with-ompi=PREFIX])])
ext_ompi_bindir=$(dirname "$MPICC")

dnl Where several MPIs share a folder, as on Debian, the plain names may belong to another one.
AS_IF([test -x "$MPICC.openmpi"], [MPICC=$MPICC.openmpi])
AC_MSG_CHECKING([for the version of Open MPI])
OMPI_VERSION=$("$MPICC" --showme:version 2>&1 | $SED -n 's/.*Open MPI \(@<:@0-9@:>@@<:@^ @:>@*\).*/\1/p')
AC_MSG_RESULT([${OMPI_VERSION:-none}])
AS_CASE([$OMPI_VERSION],
    [4.1.*|5.0.*|6.0.*], [],
    [""], [EXT_MISSING([Open MPI: $MPICC is not its wrapper], [libopenmpi-dev openmpi-bin], [give --with-ompi=PREFIX])],
    [AC_MSG_ERROR([Open MPI $OMPI_VERSION is not supported: use 4.1, 5.0 or 6.0, with --with-ompi=PREFIX])])

AC_PATH_PROGS([MPIRUN], [mpirun.openmpi mpirun], [], [$ext_ompi_bindir])
AC_PATH_PROG([OMPI_INFO], [ompi_info], [], [$ext_ompi_bindir])
AS_IF([test -z "$MPIRUN" || test -z "$OMPI_INFO"],
    [EXT_MISSING([mpirun and ompi_info in $ext_ompi_bindir], [openmpi-bin])])

ext_paths=$("$OMPI_INFO" --path libdir --path incdir --path pkglibdir --parsable)
ext_ompi_libdir=$(echo "$ext_paths" | $SED -n 's/^path:libdir://p')
ext_ompi_incdir=$(echo "$ext_paths" | $SED -n 's/^path:incdir://p')
OMPI_COMPONENT_DIR=$(echo "$ext_paths" | $SED -n 's/^path:pkglibdir://p')
AS_IF([test ! -f "$ext_ompi_incdir/mpi.h"], [EXT_MISSING([mpi.h in $ext_ompi_incdir], [libopenmpi-dev])])
ext_compiler=$("$MPICC" --showme:command)
AS_IF([$ext_compiler --version >/dev/null 2>&1], [],
    [EXT_MISSING([$ext_compiler, which mpicc runs], [gcc], [export OMPI_CC with the name of another compiler])])

AS_IF([test -n "$CC" && test "$CC" != "$MPICC"],
    [AC_MSG_WARN([CC=$CC is ignored: export OMPI_CC to choose the compiler behind mpicc])])
CC=$MPICC
AC_SUBST([OMPI_VERSION])
AC_SUBST([OMPI_COMPONENT_DIR])
])

dnl _EXT_OMPI_SOURCE_DIRS
dnl Lists in $ext_dirs the include folders of the configured tree $with_ompi_src, bundled libraries included.
AC_DEFUN([_EXT_OMPI_SOURCE_DIRS], [
AS_IF([test ! -f "$with_ompi_src/opal/include/opal_config.h"],
    [AC_MSG_ERROR([--with-ompi-src: $with_ompi_src has no opal/include/opal_config.h.
Run Open MPI's configure there first, with the options that the installed one had (ompi_info --config).])])
ext_pattern='define OMPI_\(MAJOR\|MINOR\|RELEASE\)_VERSION'
AS_IF([test "$(grep "$ext_pattern" "$with_ompi_src/ompi/include/mpi.h")" != \
            "$(grep "$ext_pattern" "$ext_ompi_incdir/mpi.h")"],
    [AC_MSG_ERROR([--with-ompi-src: $with_ompi_src is not the source of Open MPI $OMPI_VERSION])])
ext_debug=$("$OMPI_INFO" --parsable | grep -c '^option:debug:yes')
AS_IF([grep -q "define OPAL_ENABLE_DEBUG $ext_debug" "$with_ompi_src/opal/include/opal_config.h"], [],
    [AC_MSG_ERROR([--with-ompi-src: $with_ompi_src and the installed Open MPI differ in --enable-debug,
and so in the layout of their structures. Configure the tree as the installed one was (ompi_info --config).])])
dnl The tree's own flags know which libevent and hwloc it chose, bundled or not.
ext_top=$($SED -n 's/^abs_top_srcdir = //p' "$with_ompi_src/Makefile")
ext_dirs=$($SED -n 's/^CPPFLAGS = //p' "$with_ompi_src/Makefile" | tr ' ' '\n' | $SED -n -E \
    -e "s|..top_builddir.|$with_ompi_src|; s|..top_srcdir.|$ext_top|" -e 's/^-(I|iquote)//p')
ext_dirs="$with_ompi_src/opal/include $with_ompi_src/ompi/include $with_ompi_src/orte/include $ext_dirs"
])

dnl EXT_CHECK_OMPI_INTERNALS
dnl Substitutes OMPI_CPPFLAGS and OMPI_LIBS. Comes after the checks for UCX and PMIx.
AC_DEFUN([EXT_CHECK_OMPI_INTERNALS], [
EXT_WITH_DIRECTORY([ompi-src], [DIR], [Open MPI's configured source tree, for an install without internal headers])
AS_IF([test -n "$with_ompi_src"], [_EXT_OMPI_SOURCE_DIRS],
    [test -f "$ext_ompi_incdir/openmpi/ompi_config.h"], [ext_dirs=$ext_ompi_incdir/openmpi],
    [EXT_MISSING([Open MPI's internal headers (ompi_config.h in $ext_ompi_incdir/openmpi)], [libopenmpi-dev],
        [give --with-ompi-src=DIR, or configure Open MPI with --with-devel-headers])])
OMPI_CPPFLAGS=
for ext_dir in $ext_dirs $("$MPICC" --showme:incdirs); do
    AS_CASE(["$OMPI_CPPFLAGS "], [*" $ext_dir "*], [],
        [test "$ext_dir" = /usr/include || OMPI_CPPFLAGS="$OMPI_CPPFLAGS -isystem $ext_dir"])
done
dnl Open MPI's headers include PMIx's (from 5.0 on), and a few of their own that are not installed.
OMPI_CPPFLAGS="$OMPI_CPPFLAGS $PMIX_CFLAGS -idirafter $(cd "$srcdir" && pwd)/config/stand-ins"
OMPI_LIBS="-L$ext_ompi_libdir -lmpi -lopen-pal"

AC_MSG_CHECKING([whether a component compiles and links])
EXT_LINK_IFELSE([$OMPI_CPPFLAGS $UCX_CFLAGS], [$OMPI_LIBS $UCX_LIBS $PMIX_LIBS],
    [[#include "ompi_config.h"
      #include "ompi/mca/osc/osc.h"
      #include "ompi/op/op.h"
      #include "ompi/win/win.h"
      #include <ucm/api/ucm.h>
      #include <ucp/api/ucp.h>]],
    [[opal_progress(); return OBJ_NEW(ompi_win_t) == NULL;]],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     EXT_MISSING([what Open MPI's internal headers need, usually hwloc.h or event.h (see config.log)],
        [libhwloc-dev libevent-dev], [add their folders to CPPFLAGS])])
AC_SUBST([OMPI_CPPFLAGS])
AC_SUBST([OMPI_LIBS])
])
