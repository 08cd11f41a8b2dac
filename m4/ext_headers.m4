dnl Finds or prepares Open MPI's internal headers, and proves that they describe the installed library.

dnl _EXT_OMPI_PREPARE
dnl Turns $with_ompi_src, which is a tarball, a folder or "download", into a configured tree.
AC_DEFUN([_EXT_OMPI_PREPARE], [
AS_IF([with_ompi_src=$("$srcdir/config/prepare-headers" "$MPICC" "$with_ompi_src" open-mpi)], [],
    [AC_MSG_ERROR([cannot prepare the internal headers of Open MPI $OMPI_VERSION, for the reason above])])
export PKG_CONFIG_PATH="$(pwd)/open-mpi/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
])

dnl _EXT_OMPI_FORTRAN_FACTS
dnl A tree may know another Fortran compiler or none, yet the component must reduce logicals as the library does.
dnl Writes a header that corrects the tree's opal_config.h.
AC_DEFUN([_EXT_OMPI_FORTRAN_FACTS], [
mkdir -p open-mpi/fortran
{
    echo '@%:@include_next "opal_config.h"'
    { echo "$ext_facts" && cat "$ext_ompi_incdir/mpi.h"; } | $SED -n -E \
        -e 's/^compiler:fortran:value:true:(-?@<:@0-9@:>@+)$/OMPI_FORTRAN_VALUE_TRUE \1/p' \
        -e 's/^compiler:fortran:sizeof:logical:(@<:@0-9@:>@+)$/OMPI_SIZEOF_FORTRAN_LOGICAL \1/p' \
        -e 's/^@%:@define (ompi_fortran_integer_t .*)/\1/p' |
        $SED -E 's/^(\w+) .*/@%:@undef \1\n@%:@define &/'
} >open-mpi/fortran/opal_config.h
])

dnl _EXT_OMPI_SOURCE_DIRS
dnl Lists in $ext_ompi_dirs the include folders of the configured tree $with_ompi_src, bundled libraries included.
AC_DEFUN([_EXT_OMPI_SOURCE_DIRS], [
ext_facts=$("$OMPI_INFO" --config --parsable)
ext_debug=$(echo "$ext_facts" | grep -c '^option:debug:yes')
ext_pattern='define OMPI_\(MAJOR\|MINOR\|RELEASE\)_VERSION'
AS_IF([test "$(grep "$ext_pattern" "$with_ompi_src/ompi/include/mpi.h")" != \
            "$(grep "$ext_pattern" "$ext_ompi_incdir/mpi.h")"],
    [AC_MSG_ERROR([--with-ompi-src: $with_ompi_src is not the source of Open MPI $OMPI_VERSION])])
AS_IF([grep -q "define OPAL_ENABLE_DEBUG $ext_debug" "$with_ompi_src/opal/include/opal_config.h"], [],
    [AC_MSG_ERROR([--with-ompi-src: $with_ompi_src and the installed Open MPI differ in --enable-debug,
and so in the layout of their structures. Give the tarball or a folder that is not yet configured.])])
_EXT_OMPI_FORTRAN_FACTS
dnl The tree's own flags know which libevent and hwloc it chose. PMIx's headers come from the check for PMIx.
ext_top=$($SED -n 's/^abs_top_srcdir = //p' "$with_ompi_src/Makefile")
ext_dirs=$($SED -n 's/^CPPFLAGS = //p' "$with_ompi_src/Makefile" | tr ' ' '\n' | $SED -n -E -e '/3rd-party.openpmix/d' \
    -e "s|..top_builddir.|$with_ompi_src|; s|..top_srcdir.|$ext_top|" -e 's/^-(I|iquote)//p')
ext_ompi_dirs="$(pwd)/open-mpi/fortran $with_ompi_src/opal/include $with_ompi_src/ompi/include $with_ompi_src/orte/include
    $ext_dirs"
])

dnl EXT_FIND_OMPI_HEADERS
dnl Sets $ext_ompi_dirs. Comes before the check for PMIx, whose headers it may supply.
AC_DEFUN([EXT_FIND_OMPI_HEADERS], [
AC_ARG_WITH([ompi-src], [AS_HELP_STRING([--with-ompi-src=SOURCE],
    [Open MPI's source, for an install without internal headers: a tarball, a folder, or "download"])])
AS_IF([test -n "$with_ompi_src" && test "$with_ompi_src" != download],
    [EXT_REQUIRE_ABSOLUTE([--with-ompi-src], [$with_ompi_src])
     test -e "$with_ompi_src" || AC_MSG_ERROR([--with-ompi-src: $with_ompi_src does not exist])])
AS_IF([test "${with_ompi_src:-download}" = download && test -f "$ext_ompi_incdir/openmpi/ompi_config.h"],
    [ext_ompi_dirs=$ext_ompi_incdir/openmpi with_ompi_src=],
    [test -z "$with_ompi_src"],
    [AC_MSG_ERROR([this Open MPI has no internal headers (ompi_config.h in $ext_ompi_incdir/openmpi).
Give --with-ompi-src=download to have them made from the source of Open MPI $OMPI_VERSION.
Without a network, give --with-ompi-src=TARBALL-OR-FOLDER.])],
    [_EXT_OMPI_PREPARE
     _EXT_OMPI_SOURCE_DIRS])
])

dnl _EXT_OMPI_STRUCTURES
dnl Runs the comparison that the component repeats when it is loaded. A cross build has only that one.
AC_DEFUN([_EXT_OMPI_STRUCTURES], [
AC_MSG_CHECKING([whether the headers' structures are those of the library])
ext_saved_CPPFLAGS=$CPPFLAGS ext_saved_LIBS=$LIBS
CPPFLAGS="-I$srcdir/ompi-osc-ext -D_GNU_SOURCE $OMPI_CPPFLAGS $CPPFLAGS"
LIBS="$OMPI_LIBS -Wl,-rpath,$ext_ompi_libdir $PMIX_LIBS $LIBS"
AC_RUN_IFELSE([AC_LANG_PROGRAM([[#include "base/fit.h"]],
        [[const ext_structure misfit = ext_first_misfit();
          FILE *file = misfit.name ? fopen("conftest.misfit", "w") : NULL;
          if (file)
              fprintf(file, "%s has %zu bytes in the headers, but %zu", misfit.name, misfit.in_headers,
                      misfit.in_library);
          return misfit.name != NULL;]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     test -f conftest.misfit || AC_MSG_ERROR([cannot build or run the comparison (see config.log)])
     AC_MSG_ERROR([$(cat conftest.misfit) in the library in $ext_ompi_libdir.
So the headers in ${with_ompi_src:-$ext_ompi_incdir/openmpi} come from other options or another source.
Give --with-ompi-src the tree in which this Open MPI was built, or its source with the same patches.])],
    [AC_MSG_RESULT([unknown in a cross build])])
CPPFLAGS=$ext_saved_CPPFLAGS LIBS=$ext_saved_LIBS
])

dnl EXT_CHECK_OMPI_INTERNALS
dnl Substitutes OMPI_CPPFLAGS and OMPI_LIBS. Comes after the checks for UCX and PMIx.
AC_DEFUN([EXT_CHECK_OMPI_INTERNALS], [
OMPI_CPPFLAGS=
for ext_dir in $ext_ompi_dirs $("$MPICC" --showme:incdirs); do
    AS_CASE(["$OMPI_CPPFLAGS "], [*" $ext_dir "*], [],
        [test "$ext_dir" = /usr/include || OMPI_CPPFLAGS="$OMPI_CPPFLAGS -isystem $ext_dir"])
done
dnl Open MPI's headers include PMIx's (from 5.0 on), and a few of their own that are not installed.
OMPI_CPPFLAGS="$OMPI_CPPFLAGS $PMIX_CFLAGS -idirafter $(cd "$srcdir" && pwd)/config/stand-ins"
OMPI_LIBS="-L$ext_ompi_libdir -lmpi -lopen-pal"

AC_MSG_CHECKING([whether a component compiles and links])
EXT_LINK_IFELSE([-I$srcdir/ompi-osc-ext -D_GNU_SOURCE $OMPI_CPPFLAGS $UCX_CFLAGS], [$OMPI_LIBS $UCX_LIBS $PMIX_LIBS],
    [[#include "base/compat.h"
      #include <ucm/api/ucm.h>
      #include <ucp/api/ucp.h>]],
    [[opal_progress(); return OBJ_NEW(ompi_win_t) == NULL;]],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     EXT_MISSING([what Open MPI's internal headers need, usually hwloc.h or event.h (see config.log)],
        [libhwloc-dev libevent-dev], [add their folders to CPPFLAGS])])
_EXT_OMPI_STRUCTURES
AC_SUBST([OMPI_CPPFLAGS])
AC_SUBST([OMPI_LIBS])
])
