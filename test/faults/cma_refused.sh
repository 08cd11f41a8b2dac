#!/usr/bin/env bash
# Runs the program with each kind of refusal.
source "$(dirname "$0")/jobs.sh"

survives 'messages, because cross-memory attach is refused: Operation not permitted' "$1" all
survives 'rank 1\] .*cross-memory attach is refused' "$1" odd-ranks-write
dies 'osc ext: cannot (read|write) window memory .*Operation not permitted' "$1" later
