dnl Warnings, assertions and sanitizers.

dnl EXT_COMPILER_OPTIONS
dnl Substitutes WARN_CFLAGS, ASSERT_CPPFLAGS and SANITIZE (the list given to --enable-sanitize), and adds the
dnl sanitizers to CFLAGS.
AC_DEFUN([EXT_COMPILER_OPTIONS], [
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARN_CFLAGS="-Wall -Wextra"
dnl 6.0 deprecates MPI_Info_get, and 4.1 lacks its successor.
AS_CASE([$OMPI_VERSION], [6.*], [WARN_CFLAGS="$WARN_CFLAGS -Wno-deprecated-declarations"])
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

AC_ARG_ENABLE([assertions],
    [AS_HELP_STRING([--enable-assertions], [check the protocol's invariants at run time, which is slower])])
AS_IF([test "$enable_assertions" = yes], [ASSERT_CPPFLAGS=-DEXT_ASSERTIONS])
AC_SUBST([ASSERT_CPPFLAGS])

AC_ARG_ENABLE([sanitize],
    [AS_HELP_STRING([--enable-sanitize=LIST], [build with sanitizers: address,undefined (the default list) or thread])])
AS_CASE([$enable_sanitize], [yes], [SANITIZE=address,undefined], [no], [SANITIZE=], [SANITIZE=$enable_sanitize])
AS_IF([test -n "$SANITIZE"], [
    CFLAGS="$CFLAGS -fsanitize=$SANITIZE -fno-sanitize-recover=all -fno-omit-frame-pointer"
    AC_MSG_CHECKING([whether -fsanitize=$SANITIZE works])
    AC_LINK_IFELSE([AC_LANG_PROGRAM()], [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])
         EXT_MISSING([support for -fsanitize=$SANITIZE (see config.log; address and thread exclude each other)],
            [gcc])])
])
AC_SUBST([SANITIZE])
])
