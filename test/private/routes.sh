#!/usr/bin/env bash
# Each trial holds in this Open MPI, the parameter turns all off, and a structure of another size turns off its users.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
program=$1
reaches=("a window's table of attributes" "the attributes at a rebind" "a refused free" "info objects" MPI_Alloc_mem)

# launch ALLOWED PLAIN-REACH [STRUCTURE]: the reach that is expected to be plain may be a pattern.
launch() {
    local output route reach
    output=$("${mpirun[@]}" env OMPI_MCA_osc_base_verbose=10 "OMPI_MCA_osc_ext_private_structures=$1" \
        OMPI_MCA_osc_ext_alloc_mem=1 "$program" "${@:3}" 2>&1) || { echo "$output" && exit 1; }
    for reach in "${reaches[@]}"; do
        route="Open MPI's private structures"
        [[ ! $reach =~ ^$2$ ]] || route="the plain route"
        grep -Fq "osc ext: $reach: by $route" <<< "$output" ||
            { echo "$output" && echo "$reach: not by $route" && exit 1; }
    done
}

launch 1 nothing
launch 0 '.*'
launch 1 'info objects' opal_info_t
launch 1 MPI_Alloc_mem mca_base_component_list_item_t

if output=$("${mpirun[@]}" "$program" ompi_win_t 2>&1) ||
    ! grep -q 'osc ext: built for an Open MPI whose ompi_win_t has another size, so it declines' <<< "$output"; then
    echo "$output" && echo "the component did not decline" && exit 1
fi
