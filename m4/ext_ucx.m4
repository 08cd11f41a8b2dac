dnl Finds UCX.

dnl EXT_CHECK_UCX
dnl Substitutes UCX_CFLAGS and UCX_LIBS (ucp, uct, ucs and ucm).
AC_DEFUN([EXT_CHECK_UCX], [
EXT_WITH_DIRECTORY([ucx], [PREFIX], [where UCX is installed @<:@ask pkg-config@:>@])
AS_IF([test -n "$with_ucx" && test ! -f "$with_ucx/include/ucp/api/ucp.h"],
    [EXT_MISSING([UCX's headers in $with_ucx/include], [libucx-dev], [correct --with-ucx])])
dnl A process can load only one UCX, so the one that Open MPI loads, or that lies beside it, comes before the system's.
ext_ompi_ucx=$(ldd "$ext_ompi_libdir/libmpi.so" "$OMPI_COMPONENT_DIR"/mca_*_ucx.so 2>/dev/null |
    $SED -n 's/.*libucp\.so.* => \(\/.*\)\/libucp.*/\1/p' | $SED 1q)
AS_IF([test -n "$with_ucx"], [ext_dirs=$with_ucx/lib/pkgconfig:$with_ucx/lib64/pkgconfig],
    [ext_dirs=$PKG_CONFIG_PATH:$ext_ompi_libdir/pkgconfig:${ext_ompi_ucx:+$ext_ompi_ucx/pkgconfig}])
EXT_PACKAGE([UCX], [ucx], [$ext_dirs],
    [AS_IF([test -n "$ext_ompi_ucx"],
        [EXT_MISSING([the development files (ucx.pc) of the UCX in $ext_ompi_ucx, which Open MPI loads],
            [libucx-dev], [give --with-ucx=PREFIX])],
        [EXT_MISSING([UCX (ucx.pc): this Open MPI loads none, and none is installed.
ext sends its own traffic between hosts through UCX, so it needs version 1.13 or later even to build.
Open MPI can stay as it is, and needs no UCX support of its own], [libucx-dev],
            [build UCX from https://github.com/openucx/ucx/releases, which needs no root, and give --with-ucx=PREFIX])])])
dnl pkg-config falls back on the system's UCX, which is not what was asked for.
ext_dir=$(PKG_CONFIG_PATH=$ext_path $PKG_CONFIG --variable=includedir ucx)
AS_IF([test -n "$with_ucx" && test ! "$ext_dir/ucp/api/ucp.h" -ef "$with_ucx/include/ucp/api/ucp.h"],
    [AC_MSG_ERROR([--with-ucx: pkg-config finds the UCX in $ext_dir, not that of $with_ucx.
Add the folder with its ucx.pc to PKG_CONFIG_PATH.])])
for ext_flag in -luct -lucs -lucm; do
    AS_CASE([" $UCX_LIBS "], [*" $ext_flag "*], [], [UCX_LIBS="$UCX_LIBS $ext_flag"])
done
dnl Unlike PMIx's, UCX's pkg-config file sets no run path.
for ext_flag in $UCX_LIBS; do
    AS_CASE([$ext_flag], [-L*], [UCX_LIBS="$UCX_LIBS -Wl,-rpath,${ext_flag@%:@-L}"])
done

AC_MSG_CHECKING([whether UCX is 1.13 or later, and links])
EXT_LINK_IFELSE([$UCX_CFLAGS], [$UCX_LIBS],
    [[#include <ucm/api/ucm.h>
      #include <ucp/api/ucp.h>
      #if UCP_API_VERSION < UCP_VERSION(1, 13)
      #error too old
      #endif]],
    [[ucm_vm_munmap(0, 0); return !ucp_get_version_string() || !ucs_status_string(UCS_OK);]],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     EXT_MISSING([a usable UCX 1.13 or later (see config.log)], [libucx-dev], [give --with-ucx=PREFIX])])
])
