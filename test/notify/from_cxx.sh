#!/usr/bin/env bash
# The public header compiles as C++ without a warning, and its calls link and work from there.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
here=$(dirname "$0")
libraries=$(dirname "$1")/../../ompi-osc-ext/.libs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"${mpirun[@]}" "$1"
mpicxx -x c++ -Wall -Wextra -Werror -DOMPI_SKIP_MPICXX -I"$here/../../ompi-osc-ext/mpix" -o "$work/from_cxx" \
    "$here/from_cxx.c" -L"$libraries" -lompi-osc-ext
"${mpirun[@]}" "$work/from_cxx"
