dnl What the other checks share: error messages, and flags from pkg-config.

dnl EXT_ADVICE(DEBIAN-PACKAGES)
dnl How to get them, as a shell expression.
AC_DEFUN([EXT_ADVICE], [$("$srcdir/config/advise" "$MPICC" $1)])

dnl EXT_MISSING(WHAT, DEBIAN-PACKAGES, [OTHER-WAY])
dnl The advice names the packages as they are called where this Open MPI comes from.
AC_DEFUN([EXT_MISSING], [AC_MSG_ERROR([cannot find $1.
EXT_ADVICE([$2])[]m4_ifval([$3], [
Or $3.])])])

dnl EXT_REQUIRE_ABSOLUTE(OPTION, VALUE)
AC_DEFUN([EXT_REQUIRE_ABSOLUTE], [AS_CASE(["$2"], [/*], [], [AC_MSG_ERROR([$1 needs an absolute path, not '$2'])])])

dnl EXT_WITH_DIRECTORY(NAME, METAVARIABLE, HELP)
dnl Declares --with-NAME. Afterwards $with_NAME is an existing directory, or empty.
AC_DEFUN([EXT_WITH_DIRECTORY], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=$2], [$3])],
    [EXT_REQUIRE_ABSOLUTE([--with-$1], [$withval])
     test -d "$withval" || AC_MSG_ERROR([--with-$1: $withval is not a directory])])
])

dnl EXT_PACKAGE(VARIABLE, MODULE, DIRECTORIES, IF-NOT-FOUND)
dnl Sets VARIABLE_CFLAGS, VARIABLE_LIBS and $ext_MODULE_version from MODULE.pc, looking first in DIRECTORIES (with
dnl colons). The headers count as system headers, so that our warnings don't apply to them.
AC_DEFUN([EXT_PACKAGE], [
AC_MSG_CHECKING([for $2])
ext_path="$3:$PKG_CONFIG_PATH"
AS_IF([ext_$2_version=$(PKG_CONFIG_PATH=$ext_path $PKG_CONFIG --modversion $2 2>&AS_MESSAGE_LOG_FD)],
    [AC_MSG_RESULT([$ext_$2_version])],
    [AC_MSG_RESULT([no])
     $4])
$1_CFLAGS=$(PKG_CONFIG_PATH=$ext_path $PKG_CONFIG --cflags $2 | $SED 's/^-I/-isystem /; s/ -I/ -isystem /g')
$1_LIBS=$(PKG_CONFIG_PATH=$ext_path $PKG_CONFIG --libs $2)
AC_SUBST([$1_CFLAGS])
AC_SUBST([$1_LIBS])
])

dnl EXT_LINK_IFELSE(CPPFLAGS, LIBS, PROLOGUE, BODY, IF-IT-LINKS, IF-NOT)
AC_DEFUN([EXT_LINK_IFELSE], [
ext_saved_CPPFLAGS=$CPPFLAGS ext_saved_LIBS=$LIBS
CPPFLAGS="$1 $CPPFLAGS" LIBS="$2 $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([$3], [$4])], [$5], [$6])
CPPFLAGS=$ext_saved_CPPFLAGS LIBS=$ext_saved_LIBS
])
