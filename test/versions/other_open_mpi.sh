#!/usr/bin/env bash
# The component says which Open MPI it is for and which it has found.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"

status=0
output=$("${mpirun[@]}" env OMPI_MCA_osc=^ucx "$1" 2>&1) || status=$?
echo "$output"
[[ $status -eq 0 ]]
grep -q 'built for Open MPI v[456].*declines to run in Open MPI v3.1.6' <<< "$output"
