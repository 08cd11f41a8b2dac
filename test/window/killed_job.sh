#!/usr/bin/env bash
# Nothing that a job had mapped from /dev/shm is still there after kill -9.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
list=$(mktemp)
trap 'rm -f "$list"' EXIT

status=0
"${mpirun[@]}" "$1" "$list" || status=$?
[[ $status -eq 137 ]] || { echo "the job ended with status $status, not by SIGKILL"; exit 1; }
[[ -s $list ]] || { echo "the job mapped nothing from /dev/shm"; exit 1; }
while read -r segment; do
    [[ ! -e $segment ]] || { echo "left behind: $segment"; exit 1; }
done < "$list"
