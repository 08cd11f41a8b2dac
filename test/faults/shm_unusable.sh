#!/usr/bin/env bash
# Runs the program with a /dev/shm that is too small for any segment, read-only, and missing.
source "$(dirname "$0")/jobs.sh"

advice='osc_ext_shared_memory 0'
mount -o remount,size=4k /dev/shm
survives "/dev/shm: No space left.*$advice" "$1"
mount -o remount,ro /dev/shm
survives "/dev/shm: Read-only.*$advice" "$1"

devices=$(mktemp -d)
mount --rbind /dev "$devices"
mount -t tmpfs none /dev
ln -s "$devices"/* /dev
rm /dev/shm
survives "/dev/shm: No such file.*$advice" "$1"
survives '^ok' env OMPI_MCA_osc_ext_shared_memory=0 "$1" advised
