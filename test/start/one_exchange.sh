#!/usr/bin/env bash
# mpirun only starts the ranks. They then forget it, and Open MPI's component for Flux loads fake/pmi.c.
source "$(dirname "$0")/../faults/jobs.sh"

[[ $(ompi_info --parsable) == *mca:pmix:flux:* ]] || skip "this Open MPI has no component that loads a PMI-1 library"
stores=$(mktemp -d)
trap 'rm -r "$stores"' EXIT

# shellcheck disable=SC2016 # each rank's shell expands these
forget='export FAKE_PMI_RANK=$OMPI_COMM_WORLD_RANK FAKE_PMI_SIZE=$OMPI_COMM_WORLD_SIZE
    unset "${!OMPI_MCA_orte@}" "${!OMPI_MCA_ess@}" "${!PMIX_@}" OMPI_MCA_pmix
    exec env "$@"'
library=$(dirname "$1")/libfakepmi.so
by_pmi() {
    "$1" "$2" bash -c "$forget" bash FLUX_JOB_ID=1 "FLUX_PMI_LIBRARY_PATH=$library" \
        "FAKE_PMI_STORE=$(mktemp -d -p "$stores")" "${@:3}"
}

by_pmi survives '^ok' "$1"
if [[ $MPIRUN == *tools/hosts* ]]; then
    by_pmi survives '^ok' UCX_TLS=no-such-transport "$1" no-window
    by_pmi dies 'osc ext: cannot start UCX' UCX_TLS=no-such-transport "$1"
elif [[ $MPIRUN != *osc_ext_shared_memory* ]]; then
    by_pmi survives '^ok' "$1" undumpable
    by_pmi survives '^ok' OMPI_MCA_osc_ext_check=1 "$1"
fi
