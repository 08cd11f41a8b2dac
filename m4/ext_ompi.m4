dnl Finds Open MPI's programs and folders.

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
AS_IF([OMPI_VERSION=$("$srcdir/config/check-open-mpi" "$MPICC")], [],
    [AC_MSG_ERROR([cannot build ext for $MPICC, for the reason above])])
AC_MSG_CHECKING([for the version of Open MPI])
AC_MSG_RESULT([$OMPI_VERSION])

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
