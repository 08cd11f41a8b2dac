#!/usr/bin/env bash
# A program that is linked with the library but run without ext is told how to select it.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"

status=0
output=$("${mpirun[@]}" env OMPI_MCA_osc=sm "$1" 2>&1) || status=$?
echo "$output"
[[ $status -eq 0 ]]
[[ $output == *"--mca osc ext"* ]] || { echo "no message says how to select ext"; exit 1; }
