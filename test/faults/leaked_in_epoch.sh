#!/usr/bin/env bash
# The job ends well and leaves nothing behind.
source "$(dirname "$0")/jobs.sh"

survives '^ok' "$1"
