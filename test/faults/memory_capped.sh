#!/usr/bin/env bash
# Runs the program under each cap.
source "$(dirname "$0")/jobs.sh"

survives 'osc ext: cannot get [0-9]+ bytes .*Cannot allocate memory' "$1" address-space
survives 'osc ext: cannot get [0-9]+ bytes .*File too large' "$1" file-size
survives '^ok' "$1" peer
dies 'osc ext: cannot map [0-9]+ bytes .*Cannot allocate memory' "$1" shared-peer
