#!/usr/bin/env bash
# On a verbs transport all operations of paths.c go through UCX's one-sided calls, and none by message.
set -euo pipefail

if [[ ${UCX_TLS:-} != *verbs* ]]; then
    echo "skip: needs a verbs device, which test/verbs/run makes"
    exit 77
fi
read -ra mpirun <<< "${MPIRUN:?must hold the launcher}"
trap 'echo "$output"' EXIT
output=$("${mpirun[@]}" env OMPI_MCA_osc_ext_summary=1 "$1" 2>&1)

grep -q 'rank 0.* 8 operations .* by UCX put and get' <<< "$output"
grep -q 'rank 1.* 4 operations .* by UCX put and get' <<< "$output"
[[ $(grep -c ' 6 operations .* by UCX atomics' <<< "$output") == 2 ]]
[[ $output != *'by messages'* ]]
