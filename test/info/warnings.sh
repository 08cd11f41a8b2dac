#!/usr/bin/env bash
# A value that makes no sense gets a warning that names its key and its values.
# An unknown key is ignored in silence.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
log=$(mktemp)
trap 'rm -f "$log"' EXIT

while read -r key value values; do
    "${mpirun[@]}" "$1" "$key=$value" </dev/null 2>&1 | tee "$log"
    grep -q "$key: \"$value\" is not $values\$" "$log" || { echo "no warning says that $key takes $values"; exit 1; }
done <<'END'
accumulate_ordering sideways a list of rar, raw, war, waw, or none
which_accumulate_ops divide a list of max, min, .*, no_op, cswap
osc_ext_num_notify -1 a number from 0 to 2147483647
END
"${mpirun[@]}" "$1" no_such_key=1 2>&1 | tee "$log"
! grep -q no_such_key "$log" || { echo "an unknown key got a message"; exit 1; }
