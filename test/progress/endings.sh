#!/usr/bin/env bash
# A job with progress threads ends without a hang or a crash: at MPI_Finalize, with its window freed or not, at
# MPI_Abort, and at an exit without MPI_Finalize.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"

for way in finalize unfreed abort exit quiet; do
    status=0
    output=$("${mpirun[@]}" "$1" "$way" 2>&1) || status=$?
    printf '== %s: status %d\n%s\n' "$way" "$status" "$output"
    grep -qx ending <<< "$output"
    if grep -Ei 'segmentation|bus error|signal:? (4|6|7|11)\b|aborted \(6\)|assert|corrupt|double free' <<< "$output"; then
        exit 1
    fi
    # Which failure the launcher reports varies: a rank that is inside MPI may notice the end of rank 0 first.
    case $way in
    finalize | unfreed) [[ $status -eq 0 ]] ;;
    quiet) [[ $status -eq 42 ]] && ! grep 'osc ext:' <<< "$output" ;;
    *) [[ $status -ne 0 ]] ;;
    esac
done
