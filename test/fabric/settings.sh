#!/usr/bin/env bash
# UCX is told the size of the job, and what a site has written in a ucx.conf stands.
set -euo pipefail

read -ra mpirun <<< "${MPIRUN:?must hold the launcher}"
folder=$(mktemp -d)
trap 'tail -n 30 <<< "$output"; rm -r "$folder"' EXIT

output=$("${mpirun[@]}" env UCX_LOG_LEVEL=debug "$1" 2>&1)
grep -q 'estimated number of endpoints is 4' <<< "$output"
grep -q 'estimated number of endpoints per node is 2' <<< "$output"

echo UCX_TLS=self > "$folder/ucx.conf"
if output=$("${mpirun[@]}" env -u UCX_TLS UCX_CONFIG_DIR="$folder" "$1" 2>&1); then
    echo "the job has used a transport that ucx.conf rules out"
    exit 1
fi
grep -q 'osc ext: UCX cannot reach rank' <<< "$output"
