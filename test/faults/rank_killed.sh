#!/usr/bin/env bash
# The job ends, with the launcher's word or ext's on which rank it lost.
source "$(dirname "$0")/jobs.sh"

for wait in lock fence wait notification; do
    dies 'noticed that process rank 1 with PID|srun: error: .*task 1: Killed|osc ext: lost the connection to rank 1' "$1" "$wait"
done
