#!/usr/bin/env bash
# Runs the program with the tests' own accelerator, which is built beside it. Open MPI 4.1 has no such components, and
# 5.0 has no use for the preloaded copy.
set -euo pipefail

read -ra mpirun <<< "${MPIRUN:?must hold the launcher}"
folder=$(dirname "$1")
# shellcheck disable=SC2016 # each rank's shell expands these
exec "${mpirun[@]}" sh -c 'OMPI_MCA_mca_base_component_path=$1:$OMPI_MCA_mca_base_component_path \
    LD_PRELOAD="${LD_PRELOAD:-} $1/mca_accelerator_fake.so" exec "$2"' sh "$folder" "$1"
