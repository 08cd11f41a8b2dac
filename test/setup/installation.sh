#!/usr/bin/env bash
# The wrapper, the library, CMake's package and configure each keep to the right Open MPI on a system with several.
set -euxo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
top=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "$(dirname "$1")/../.." && pwd)
mpicc=$(sed -n 's/^MPICC = //p' "$build/Makefile")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Nothing names this Open MPI's components or its libopen-pal, which a program of another one would load too.
stock=$(sed -n 's/^OMPI_COMPONENT_DIR = //p' "$build/Makefile")
[[ $(env -i "$build/ext-env" env) != *"$stock"* ]]
[[ $(readelf -d "$build/ompi-osc-ext/.libs/libompi-osc-ext.so") != *libopen-pal* ]]

# The user's own path is still searched, though the home folder has no components. Here only that path leads to ext.
mkdir empty
sed "s|path=\"$build/ompi-osc-ext/.libs:|path=\"$work/empty:|" "$build/ext-env" > elsewhere
grep -q "$work/empty" elsewhere
"${mpirun[@]}" env "HOME=$work" "OMPI_MCA_mca_base_component_path=$build/ompi-osc-ext/.libs" sh elsewhere "$1"

# An Open MPI with a UCX of its own, whose source tree differs from it in --enable-debug.
mkdir -p other/bin other/lib/pkgconfig tree/opal/include tree/ompi/include configured
incdir=$(ompi_info --path incdir --parsable | cut -d: -f3)
ln -s "$mpicc" other/bin/mpicc
ln -s "$(command -v "${mpirun[0]}")" other/bin/mpirun
ln -s "$(ompi_info --path libdir --parsable | cut -d: -f3)/libmpi.so" other/lib
cat > other/bin/ompi_info <<END
#!/bin/sh
printf '%s\n' path:libdir:$work/other/lib path:incdir:$incdir path:pkglibdir:$stock option:debug:no
END
chmod +x other/bin/ompi_info
read -ra ucx <<< "$(sed -n 's/^UCX_\(CFLAGS\|LIBS\) = //p' "$build/Makefile" | xargs)"
printf '%s\n' 'Name: ucx' 'Description: a copy' 'Version: 1.99' "Cflags: ${ucx[*]}" "Libs: ${ucx[*]}" \
    > other/lib/pkgconfig/ucx.pc
cp "$incdir/mpi.h" tree/ompi/include
echo '#define OPAL_ENABLE_DEBUG 1' > tree/opal/include/opal_config.h
output=$(cd configured && "$top/configure" --with-ompi="$work/other" --with-ompi-src="$work/tree" 2>&1) && exit 1
grep 'checking for ucx... 1.99' <<< "$output"
grep 'differ in --enable-debug' <<< "$output"

# CMake passes over another MPI that comes first on PATH, unless the user has chosen it.
command -v cmake || { echo "skip: needs cmake" && exit 77; }
cat > CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.13)
project(user C CXX)
find_package(ompi-osc-ext REQUIRED)
END
ln -s mpirun other/bin/mpiexec
rm other/bin/mpicc
printf '#!/bin/sh\nexec %s "$@"\n' "$mpicc" > other/bin/mpicc
chmod +x other/bin/mpicc
PATH=$work/other/bin:$PATH env -u MPI_HOME cmake -B default "-Dompi-osc-ext_DIR=$build"
grep -x "MPI_C_COMPILER:FILEPATH=$mpicc" default/CMakeCache.txt
cmake -B chosen "-Dompi-osc-ext_DIR=$build" "-DMPI_HOME=$work/other"
grep -x "MPI_C_COMPILER:FILEPATH=$work/other/bin/mpicc" chosen/CMakeCache.txt
