dnl The component ext in Open MPI's own configure. It is built if UCX 1.13 or later is found.

dnl MCA_ompi_osc_ext_CONFIG(IF-IT-BUILDS, IF-NOT)
AC_DEFUN([MCA_ompi_osc_ext_CONFIG], [
    AC_CONFIG_FILES([ompi/mca/osc/ext/Makefile])

    OMPI_CHECK_UCX([osc_ext], [osc_ext_builds=yes], [osc_ext_builds=no])
    osc_ext_saved_CPPFLAGS=$CPPFLAGS osc_ext_saved_CFLAGS=$CFLAGS
    CPPFLAGS="$CPPFLAGS $osc_ext_CPPFLAGS"
    AC_MSG_CHECKING([for the UCX 1.13 or later that osc ext needs])
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <ucp/api/ucp.h>
                                         #if UCP_API_VERSION < UCP_VERSION(1, 13)
                                         #error too old
                                         #endif]])], [], [osc_ext_builds=no])
    AC_MSG_RESULT([$osc_ext_builds])

    dnl The fast paths cross files. Objects that hold machine code too can go into libmpi with any linker.
    osc_ext_CFLAGS="-flto=auto -ffat-lto-objects"
    CFLAGS="$osc_ext_CFLAGS -Werror"
    AC_LINK_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])], [], [osc_ext_CFLAGS=])
    CPPFLAGS=$osc_ext_saved_CPPFLAGS CFLAGS=$osc_ext_saved_CFLAGS

    AS_IF([test "$osc_ext_builds" = yes], [$1], [$2])

    AC_SUBST([osc_ext_DEFINES], ['-D_GNU_SOURCE -DEXT_VERSION=\"@RELEASE@\"'])
    AC_SUBST([osc_ext_CFLAGS])
    AC_SUBST([osc_ext_CPPFLAGS])
    AC_SUBST([osc_ext_LDFLAGS])
    AC_SUBST([osc_ext_LIBS])
])
