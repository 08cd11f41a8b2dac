#!/usr/bin/env bash
# osc_ext_alloc_mem takes auto, and the spellings of a boolean.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
program=$1

# expect LINE VALUE...
expect() {
    local value output
    for value in "${@:2}"; do
        output=$("${mpirun[@]}" env "OMPI_MCA_osc_ext_alloc_mem=$value" "$program")
        grep -qx "$1" <<< "$output" || { echo "with $value: $output" && exit 1; }
    done
}

expect 'private, then shared' auto
expect 'shared, then shared' 1 2 true t yes y enabled
expect 'private, then private' 0 false f no n disabled
