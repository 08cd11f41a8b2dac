dnl The optional Fortran and Python bindings. Each is built if its tools are there, unless an option says otherwise.

dnl _EXT_BINDINGS_RESULT(NAME, CONDITIONAL, PROGRAM-VARIABLE, DEBIAN-PACKAGES)
dnl $ext_lacks says what stands in the way of the bindings, or is empty.
AC_DEFUN([_EXT_BINDINGS_RESULT], [
AS_IF([test "$enable_$1" = no], [ext_$1=no $3=],
    [test -z "$ext_lacks"], [ext_$1="yes ($$3)"],
    [test "$enable_$1" = yes], [EXT_MISSING([$ext_lacks], [$4], [set $3])],
    [ext_$1="no: needs $ext_lacks. EXT_ADVICE([$4])" $3=])
AM_CONDITIONAL([$2], [test -n "$$3"])
])

dnl EXT_CHECK_FORTRAN
dnl Substitutes MPIFORT (empty without the bindings), FCFLAGS and FORTRAN_CPPFLAGS. Sets the conditional FORTRAN.
AC_DEFUN([EXT_CHECK_FORTRAN], [
AC_ARG_ENABLE([fortran], [AS_HELP_STRING([--disable-fortran], [leave out the Fortran bindings])])
AC_ARG_VAR([MPIFORT], [Open MPI's Fortran compiler wrapper])
AC_ARG_VAR([FCFLAGS], [Fortran compiler flags])
AC_PATH_PROGS([MPIFORT], [mpifort.openmpi mpifort], [], [$ext_ompi_bindir])
ext_lacks="an mpifort with the mpi_f08 module and Fortran 2018's C descriptors"
AS_IF([test -n "$MPIFORT" && test "$enable_fortran" != no], [
    dnl The descriptors' layout is the Fortran compiler's, so ISO_Fortran_binding.h has to be that compiler's too.
    ext_dir=$("$MPIFORT" -print-file-name=include 2>/dev/null)
    test -f "$ext_dir/ISO_Fortran_binding.h" && FORTRAN_CPPFLAGS="-idirafter $ext_dir"
    AC_MSG_CHECKING([whether Fortran can pass MPI handles and buffers to C])
    cat >conftest.f90 <<EOF
subroutine probe(buffer, win) bind(C)
    use mpi_f08, only: MPI_Win
    type(*), dimension(..), asynchronous :: buffer
    type(MPI_Win), optional :: win
end subroutine
EOF
    AS_IF(["$MPIFORT" $FCFLAGS -c conftest.f90 >&AS_MESSAGE_LOG_FD 2>&1],
        [EXT_LINK_IFELSE([$FORTRAN_CPPFLAGS], [],
            [[#include <ISO_Fortran_binding.h>
              #include <mpi.h>
              #include <mpif-c-constants-decl.h>]],
            [[CFI_cdesc_t *buffer = 0; return OMPI_IS_FORTRAN_BOTTOM(buffer->base_addr);]],
            [ext_lacks=])])
    rm -f conftest.f90 conftest.$OBJEXT
    AS_IF([test -z "$ext_lacks"], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
])
AC_SUBST([FORTRAN_CPPFLAGS])
_EXT_BINDINGS_RESULT([fortran], [FORTRAN], [MPIFORT], [gfortran])
])

dnl EXT_CHECK_PYTHON
dnl Substitutes PYTHON (empty without the bindings), PYTHON_CPPFLAGS, PYTHON_SUFFIX (of a compiled module) and pythondir.
dnl Sets the conditional PYTHON_BINDINGS.
AC_DEFUN([EXT_CHECK_PYTHON], [
AC_ARG_ENABLE([python], [AS_HELP_STRING([--disable-python], [leave out the Python bindings])])
AC_ARG_VAR([PYTHON], [a Python whose mpi4py is built for this Open MPI])
AC_CACHE_CHECK([for a Python with mpi4py], [ac_cv_path_PYTHON],
    [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
        [AS_IF(["$ac_path_PYTHON" -c 'import mpi4py' 2>&AS_MESSAGE_LOG_FD],
            [ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:])],
        [ac_cv_path_PYTHON=no])])
PYTHON=$ac_cv_path_PYTHON
ext_lacks="Python 3.9 or later with an mpi4py built for Open MPI $OMPI_VERSION"
ext_python_version=$("$PYTHON" -c '
import sys, mpi4py
mpi4py.rc.initialize = False
from mpi4py import MPI
assert sys.version_info >= (3, 9) and "Open MPI v" + sys.argv@<:@1@:>@ in MPI.Get_library_version()
print("%d.%d" % sys.version_info@<:@:2@:>@)' "${OMPI_VERSION%.*}" 2>&AS_MESSAGE_LOG_FD) && ext_lacks=
AS_IF([test -z "$ext_lacks" && test "$enable_python" != no], [
    AC_MSG_CHECKING([for Python's headers])
    ext_dir=$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_path("include"))')
    PYTHON_CPPFLAGS="-isystem $ext_dir"
    PYTHON_SUFFIX=$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
    EXT_LINK_IFELSE([$PYTHON_CPPFLAGS], [], [[#include <Python.h>]], [],
        [AC_MSG_RESULT([$ext_dir])],
        [AC_MSG_RESULT([no])
         ext_lacks="the headers of $PYTHON"])
])
AC_SUBST([PYTHON_CPPFLAGS])
AC_SUBST([PYTHON_SUFFIX])
AC_ARG_WITH([python-dir],
    [AS_HELP_STRING([--with-python-dir=DIR],
        [where to install the Python module @<:@PREFIX/lib/pythonX.Y/site-packages@:>@])],
    [EXT_REQUIRE_ABSOLUTE([--with-python-dir], [$withval])
     pythondir=$withval],
    [pythondir='${prefix}'/lib/python${ext_python_version:-3}/site-packages])
AC_SUBST([pythondir])
_EXT_BINDINGS_RESULT([python], [PYTHON_BINDINGS], [PYTHON], [python3-dev python3-mpi4py])
])
