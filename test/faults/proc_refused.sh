#!/usr/bin/env bash
# Runs the program without the advised parameter, and with it.
source "$(dirname "$0")/jobs.sh"

dies 'osc ext: cannot map the memory of rank .*Permission denied.*osc_ext_shared_memory 0' "$1"
# UCX's own shared-memory transports need the same permission.
advised=(env OMPI_MCA_osc_ext_shared_memory=0 'UCX_TLS=tcp,self')
survives '^ok' "${advised[@]}" "$1"
dies 'osc ext: a shared window needs the memory of rank' "${advised[@]}" "$1" shared
