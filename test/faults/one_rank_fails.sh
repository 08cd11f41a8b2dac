#!/usr/bin/env bash
# The others are told which rank it was.
source "$(dirname "$0")/jobs.sh"

survives 'osc ext: a window is unusable, because its creation failed on rank 1' "$1"
