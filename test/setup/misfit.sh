#!/usr/bin/env bash
# configure refuses headers whose structures are not the library's, and explains a missing UCX.
# test: rows=one slow timeout=240
set -euxo pipefail
top=$(cd "$(dirname "$0")/../.." && pwd)
incdir=$(ompi_info --path incdir --parsable | cut -d: -f3)
[[ -f $incdir/openmpi/ompi_config.h ]] || { echo "skip: needs installed internal headers" && exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A configured tree made of the installed headers, with one more field in a window.
mkdir -p tree/opal/include tree/ompi/include
cp -RL "$incdir/openmpi" headers
cp headers/opal_config.h tree/opal/include
cp "$incdir/mpi.h" tree/ompi/include
echo "CPPFLAGS = -I$work/headers" > tree/Makefile
sed -i 's/^struct ompi_win_t {$/& char patched[64];/' headers/ompi/win/win.h
output=$("$top/configure" --with-ompi-src="$work/tree" 2>&1) && exit 1
grep -E 'ompi_win_t has [0-9]+ bytes in the headers, but [0-9]+ in the library' <<< "$output"

# configure finds the UCX that Open MPI loads whatever the paths are, so pkg-config itself has to deny it.
printf '#!/bin/sh\ncase "$*" in *ucx) exit 1 ;; esac\nexec pkg-config "$@"\n' > no-ucx
chmod +x no-ucx
output=$(PKG_CONFIG=$work/no-ucx "$top/configure" 2>&1) && exit 1
grep -A 4 'error: cannot find .*ucx.pc' <<< "$output" | grep -e --with-ucx
