dnl Finds the PMIx that Open MPI itself uses. A second copy in the process would not know the job.

dnl _EXT_PMIX_OF(FILES)
dnl The real path of the libpmix that FILES load, as a shell expression.
AC_DEFUN([_EXT_PMIX_OF],
    [$(ldd $1 2>/dev/null | $SED -n 's/.*libpmix\.so.* => \(\/.*\) .0x.*/\1/p' | $SED 1q | xargs -r readlink -f)])

dnl EXT_CHECK_PMIX
dnl Substitutes PMIX_CFLAGS, PMIX_LIBS and PMIX_COMPONENT_DIR (PMIx's own plug-ins).
AC_DEFUN([EXT_CHECK_PMIX], [
EXT_WITH_DIRECTORY([pmix], [PREFIX], [where Open MPI's PMIx is installed @<:@found from Open MPI's libraries@:>@])

AC_MSG_CHECKING([which PMIx Open MPI uses])
ext_pmix_library=_EXT_PMIX_OF(["$ext_ompi_libdir/libmpi.so" "$OMPI_COMPONENT_DIR"/mca_pmix_*.so])
AC_MSG_RESULT([${ext_pmix_library:-none}])
AS_IF([test -z "$ext_pmix_library"],
    [EXT_MISSING([a shared libpmix among Open MPI's libraries; the copy embedded in 4.1 is out of a component's reach],
        [libopenmpi-dev libpmix-dev], [configure Open MPI with --with-pmix=PREFIX])])
AC_SUBST([PMIX_COMPONENT_DIR], [$(dirname "$ext_pmix_library")/pmix])

AS_IF([test -z "$with_pmix"], [ext_dirs=$(dirname "$ext_pmix_library")/pkgconfig],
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
