#!/usr/bin/env bash
# The message names the key.
source "$(dirname "$0")/jobs.sh"

for state in freed live; do
    dies 'osc ext: .*no_locks on this rank but not on rank [0-9]' "$1" "$state"
done
