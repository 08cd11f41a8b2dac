#!/usr/bin/env bash
# Runs the program under a made-up tree of control groups, of each version that this process is in. The limit is on a
# group above the process's own.
source "$(dirname "$0")/../faults/jobs.sh"

grep -Eq '^0::|:memory:' /proc/self/cgroup || skip "this process is in no control group"
for limit in 0::/memory.max :memory:/memory/memory.limit_in_bytes; do
    grep -q "${limit%%/*}" /proc/self/cgroup || continue
    mount -t tmpfs none /sys/fs/cgroup
    mkdir /sys/fs/cgroup/memory
    echo $((256 << 20)) > "/sys/fs/cgroup/${limit#*/}"
    survives "osc ext: cannot get [0-9]+ bytes of memory for a window.*memory limit" "$1"
done
