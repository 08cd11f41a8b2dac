#!/usr/bin/env bash
# Runs the program in a /dev/shm of 16 MiB.
source "$(dirname "$0")/jobs.sh"

mount -o remount,size=16m /dev/shm
survives 'osc ext: cannot get [0-9]+ bytes of /dev/shm .*No space left' "$1"
