#!/usr/bin/env bash
# The message says what the ranks must agree on.
source "$(dirname "$0")/jobs.sh"

survives 'osc ext: MPI_Win_fence: the window is unusable, because its ranks made different collective calls' "$1"
