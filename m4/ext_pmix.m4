dnl Finds the PMIx that Open MPI itself uses. A second copy in the process would not know the job.

dnl _EXT_PMIX_OF(FILES)
dnl The real path of the libpmix that FILES load, as a shell expression.
AC_DEFUN([_EXT_PMIX_OF],
    [$(ldd $1 2>/dev/null | $SED -n 's/.*libpmix\.so.* => \(\/.*\) .0x.*/\1/p' | $SED 1q | xargs -r readlink -f)])

dnl _EXT_PMIX_DEVELOPMENT_FILES
dnl Sets PMIX_CFLAGS and PMIX_LIBS for $ext_pmix_library.
AC_DEFUN([_EXT_PMIX_DEVELOPMENT_FILES], [
AS_IF([test -z "$with_pmix"], [ext_dirs=$ext_pmix_libdir/pkgconfig],
    [test -f "$with_pmix/include/pmix.h"], [ext_dirs=$with_pmix/lib/pkgconfig:$with_pmix/lib64/pkgconfig],
    [EXT_MISSING([pmix.h in $with_pmix/include], [libpmix-dev], [correct --with-pmix])])
EXT_PACKAGE([PMIX], [pmix], [$ext_dirs], [EXT_MISSING([PMIx (pmix.pc)], [libpmix-dev], [give --with-pmix=PREFIX])])

AC_MSG_CHECKING([which PMIx a component gets])
EXT_LINK_IFELSE([$PMIX_CFLAGS], [$PMIX_LIBS], [[#include <pmix.h>]], [[return !PMIx_Get_version();]],
    [ext_pmix_linked=_EXT_PMIX_OF([./conftest$EXEEXT])
     AC_MSG_RESULT([${ext_pmix_linked:-none}])],
    [AC_MSG_RESULT([none])
     EXT_MISSING([a PMIx that compiles and links (see config.log)], [libpmix-dev], [give --with-pmix=PREFIX])])
AS_IF([test "$ext_pmix_linked" != "$ext_pmix_library"],
    [EXT_MISSING([the development files of $ext_pmix_library, the PMIx that Open MPI uses], [libpmix-dev],
        [give its prefix with --with-pmix])])
])

dnl EXT_CHECK_PMIX
dnl Substitutes PMIX_CFLAGS, PMIX_LIBS and PMIX_COMPONENT_DIR (PMIx's own plug-ins). On 4.1 the component goes through
dnl opal_pmix, so there the first two are empty.
AC_DEFUN([EXT_CHECK_PMIX], [
EXT_WITH_DIRECTORY([pmix], [PREFIX], [where the PMIx of Open MPI 5.0 or later is @<:@found from Open MPI's libraries@:>@])

AC_MSG_CHECKING([which PMIx Open MPI uses])
ext_pmix_library=_EXT_PMIX_OF(["$ext_ompi_libdir/libmpi.so" "$OMPI_COMPONENT_DIR"/mca_pmix_*.so])
AC_MSG_RESULT([${ext_pmix_library:-no shared one}])
ext_pmix_libdir=$(dirname "${ext_pmix_library:-$ext_ompi_libdir/libmpi.so}")
AC_SUBST([PMIX_COMPONENT_DIR], [$ext_pmix_libdir/pmix])

AS_IF([test "${OMPI_VERSION%%.*}" = 4],
    [ext_pmix_version="Open MPI's own" ext_pmix_library="through opal_pmix" PMIX_CFLAGS= PMIX_LIBS=],
    [test -z "$ext_pmix_library"],
    [AC_MSG_ERROR([Open MPI $OMPI_VERSION has PMIx linked in statically, where a component cannot call it.
Use an Open MPI that was configured with --enable-shared, as it is by default.])],
    [_EXT_PMIX_DEVELOPMENT_FILES])
])
