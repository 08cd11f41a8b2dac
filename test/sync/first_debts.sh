#!/usr/bin/env bash
# Each case needs ranks that have never met.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"

for case in post post-created complete fence wait; do
    echo "== $case"
    "${mpirun[@]}" "$1" "$case"
done
