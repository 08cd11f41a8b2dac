# shellcheck shell=bash
# Sourced first by the scripts that cause faults. It starts the script anew with a /dev/shm of its own, so that the
# script can spoil that, and can see whether a job leaves anything in it. On a cluster the jobs run on other
# hosts, so only their outcomes and messages are checked.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"

skip() {
    echo "skip: $*"
    exit 77
}

on_cluster() {
    [[ -n ${OSC_EXT_CLUSTER:-} ]]
}

if ! on_cluster && [[ -z ${OWN_SHM:-} ]]; then
    isolate=(unshare --mount)
    [[ $EUID -eq 0 ]] || isolate+=(--map-root-user)
    refusal=$("${isolate[@]}" mount -t tmpfs none /dev/shm 2>&1) || skip "no private mount namespace: $refusal"
    OWN_SHM=1 exec "${isolate[@]}" "$BASH" "$0" "$@"
fi
if ! on_cluster; then
    mount -t tmpfs none /dev/shm
    # Open MPI's own segments go elsewhere, so that the faults hit ext alone.
    export OMPI_MCA_btl_vader_backing_directory=${TMPDIR:-/tmp}
fi

# A file without a name takes up blocks for as long as any process has it.
shm_is_empty() {
    [[ ! -e /dev/shm ]] || [[ -z $(ls -A /dev/shm) && $(stat -f -c '%b == %f' /dev/shm) -eq 1 ]]
}

# launch OUTCOME PATTERN COMMAND...
launch() {
    local wanted=$1 pattern=$2 outcome=survives output
    shift 2
    echo "== $*"
    output=$("${mpirun[@]}" "$@" 2>&1) || outcome=dies
    echo "$output"
    ! grep '^skip: ' <<< "$output" || exit 77
    [[ $outcome == "$wanted" ]] || { echo "the job $outcome" && exit 1; }
    grep -Eq -- "$pattern" <<< "$output" || { echo "no message matches: $pattern" && exit 1; }
    ! grep -Eq 'does not hold|, expected |Segmentation fault|Bus error|Sanitizer' <<< "$output" || exit 1
    ! on_cluster || return 0
    # mpirun may return before the kernel has cleared away the ranks that it killed.
    for _ in {1..100}; do
        ! shm_is_empty || return 0
        sleep 0.1
    done
    echo "left in /dev/shm: $(ls -A /dev/shm) $(df /dev/shm)"
    exit 1
}

# survives PATTERN COMMAND...: the job ends with status 0 and prints a line that matches.
survives() {
    launch survives "$@"
}

# dies PATTERN COMMAND...: the job ends with another status, by itself, and prints a line that matches.
dies() {
    launch dies "$@"
}
