#!/usr/bin/env bash
# The launcher would end the job before rank 0 has noticed, so a shell keeps the death from it.
source "$(dirname "$0")/jobs.sh"

# shellcheck disable=SC2016 # each rank's shell expands these
hidden=(sh -c '"$0" "$1"; status=$?; [ "$OMPI_COMM_WORLD_RANK" = 0 ] || exec sleep 30; exit $status' "$1")
dies 'osc ext: cannot map the memory of rank 1\. That process has died' "${hidden[@]}" first
dies 'osc ext: cannot map [0-9]+ bytes .* That process has died' "${hidden[@]}" later
