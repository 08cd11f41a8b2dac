#!/usr/bin/env bash
# Runs the program as it is, and then where /proc gives no honest refusal.
source "$(dirname "$0")/../faults/jobs.sh"

survives '^ok' "$1"
! on_cluster || exit 0

plain=("${mpirun[@]}")
processes=(unshare --mount --pid --fork --kill-child)
hide='mount -t proc -o hidepid=ptraceable proc /proc'
refusal=$("${processes[@]}" sh -c "$hide" 2>&1) || skip "no /proc that hides processes: $refusal"

# Here the jobs' numbers name other processes in /proc, or none. Then it denies that the other job exists.
mpirun=("${processes[@]}" "${plain[@]}")
survives '^ok' "$1"
mpirun=("${processes[@]}" sh -c "$hide && exec \"\$@\"" sh "${plain[@]}")
survives '^ok' "$1"
