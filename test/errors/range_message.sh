#!/usr/bin/env bash
# The origin's message names the size and the displacement of the access, on every path.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"

output=$("${mpirun[@]}" "$1" 2>&1) || { echo "$output" && exit 1; }
echo "$output"
for call in 0 1 2; do
    wanted="$((24 + 8 * call)) bytes at displacement 777$call"
    grep -q "rank 0\] osc ext: .*\b$wanted\b" <<< "$output" || { echo "no message says: $wanted" && exit 1; }
done
