#!/usr/bin/env bash
# Runs the program with a /dev/shm that is tiny, read-only, and missing.
source "$(dirname "$0")/jobs.sh"

mount -o remount,size=4k /dev/shm
survives '^ok' "$1"
mount -o remount,ro /dev/shm
survives '^ok' "$1"

devices=$(mktemp -d)
mount --rbind /dev "$devices"
mount -t tmpfs none /dev
ln -s "$devices"/* /dev
rm /dev/shm
survives '^ok' "$1"
