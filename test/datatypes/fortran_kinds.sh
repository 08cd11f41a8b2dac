#!/usr/bin/env bash
# Compiles and runs fortran_kinds.f90.
# test: rows=two
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if ! mpifort --version &> /dev/null; then
    echo "skip: there is no Fortran compiler"
    exit 77
fi
mpifort -o "$work/fortran_kinds" "$(dirname "$0")/fortran_kinds.f90"
"${mpirun[@]}" "$work/fortran_kinds"
