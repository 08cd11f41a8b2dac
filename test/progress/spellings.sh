#!/usr/bin/env bash
# osc_ext_progress_thread takes auto, and the spellings of a boolean. Each is tried where auto would do the opposite.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
program=$1

# expect LINE FLAVOUR VALUE...
expect() {
    local value output
    for value in "${@:3}"; do
        output=$("${mpirun[@]}" env "OMPI_MCA_osc_ext_progress_thread=$value" "$program" "$2")
        grep -qx "$1" <<< "$output" || { echo "with $value: $output" && exit 1; }
    done
}

expect 'a thread' created auto
expect 'no thread' allocated auto
expect 'a thread' allocated 1 true t yes y enabled
expect 'no thread' created 0 false f no n disabled
