#!/usr/bin/env bash
# A value that makes no sense gets a warning that names its key. An unknown key is ignored in silence.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
log=$(mktemp)
trap 'rm -f "$log"' EXIT

"${mpirun[@]}" "$1" accumulate_ordering=sideways 2>&1 | tee "$log"
grep -q accumulate_ordering "$log" || { echo "no warning names the key"; exit 1; }
"${mpirun[@]}" "$1" no_such_key=1 2>&1 | tee "$log"
! grep -q no_such_key "$log" || { echo "an unknown key got a message"; exit 1; }
