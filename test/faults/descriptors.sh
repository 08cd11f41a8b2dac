#!/usr/bin/env bash
# Runs the program with few file descriptors, and with none from the first window on or later.
source "$(dirname "$0")/jobs.sh"

survives '^ok' "$1" few
dies 'osc ext: .*Too many open files.*ulimit -n' "$1" none-later
survives 'osc ext: .*Too many open files.*ulimit -n' "$1" none-at-first
