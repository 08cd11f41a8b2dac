#!/usr/bin/env bash
# Runs the program at each thread level.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"

for level in 0 1 2 3; do
    echo "level $level"
    "${mpirun[@]}" "$1" "$level"
done
