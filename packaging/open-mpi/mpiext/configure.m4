dnl ext's MPIX_ calls as an extension of Open MPI. They are built with the component, whose checks have run by now.

dnl OMPI_MPIEXT_osc_ext_CONFIG(IF-IT-BUILDS, IF-NOT)
AC_DEFUN([OMPI_MPIEXT_osc_ext_CONFIG], [
    AC_CONFIG_FILES([ompi/mpiext/osc_ext/Makefile ompi/mpiext/osc_ext/c/Makefile])
    AS_IF([test "$osc_ext_builds" = yes && test "$ENABLE_osc_ext" = 1 -o "$ENABLE_EXT_ALL" = 1], [$1], [$2])
])
