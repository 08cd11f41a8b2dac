#!/usr/bin/env bash
# Nothing that a job had mapped as shared memory is still there after kill -9.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
list=$(mktemp)
trap 'rm -f "$list"' EXIT

# The status says nothing: it may come from a rank that noticed another's death just before its own.
"${mpirun[@]}" "$1" "$list" || true
grep -qx dying "$list" || { echo "the job ended before it was killed"; exit 1; }
grep -q ^/memfd:osc-ext "$list" || { echo "the job mapped no segment"; exit 1; }
while read -r segment; do
    [[ ! -e $segment ]] || { echo "left behind: $segment"; exit 1; }
done < <(grep -E '^/(dev/shm/|memfd:)' "$list")
