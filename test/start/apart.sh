#!/usr/bin/env bash
# Runs the program with ranks that are not dumpable, and with namespaces for each rank or for some.
source "$(dirname "$0")/../faults/jobs.sh"

survives '^ok' "$1" undumpable-after-init

users=(unshare --map-current-user)
processes=("${users[@]}" --pid --fork --kill-child)
refusal=$("${processes[@]}" --mount-proc true 2>&1) || skip "no user and PID namespaces: $refusal"

# Open MPI's own shared memory fails among ranks with the same process number. The test hosts name another interface.
export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=${OMPI_MCA_btl_tcp_if_include:-lo}
# All ranks have one number and the same addresses, so an attach that went by the number would reach the caller itself.
twins=("${processes[@]}" --mount-proc setarch -R)
survives '^ok' "${twins[@]}" "$1"
[[ ${mpirun[0]} != */hosts && ${mpirun[0]} != */launch ]] || exit 0

survives 'warning +CMA +refused' "${twins[@]}" "$(dirname "$1")/../../ompi-osc-ext/tools/ompi-osc-ext-info"
survives '^ok' "$1" undumpable-at-once
survives '^ok' "${users[@]}" "$1"
survives '^ok' env OMPI_MCA_osc_ext_check=1 "$1" undumpable-at-once
survives '^ok' env OMPI_MCA_osc_ext_check=1 "${users[@]}" "$1"
# Here /proc is still the host's. Then only some ranks are set apart, and then each has a host name of its own.
survives '^ok' "${processes[@]}" "$1"
# shellcheck disable=SC2016 # each rank's shell expands these
{
    survives '^ok' sh -c '[ "$OMPI_COMM_WORLD_RANK" = 0 ] || exec "$@" "$0"; exec "$0"' "$1" "${processes[@]}"
    survives '^ok' "${users[@]}" --uts --keep-caps sh -c 'hostname "box$OMPI_COMM_WORLD_RANK" && exec "$0"' "$1"
}
