#!/usr/bin/env bash
# What the component tells the user: each peer's path, the summary, and which parameter is bad. By default, nothing.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
program=$1

# Runs the program with these MCA parameters.
launch() {
    status=0
    output=$("${mpirun[@]}" env "${@/#/OMPI_MCA_}" "$program" 2>&1 | tr -d '\0') || status=$?
    echo "$output"
}

says() {
    grep -Eq -- "$1" <<< "$output" || { echo "no line matches: $1"; exit 1; }
}

launch osc_base_verbose=1 osc_ext_summary=1
[[ $status -eq 0 ]]
says 'rank 0\] osc ext: 100 windows, [1-9][0-9]* messages, [0-9]+ descriptor fetches, [0-9.]+ s waiting'
says 'rank 1\] osc ext: profile: window from MPI_Win_[a-z]* at .*windows.h:[0-9]+, made 100 times: '
case $MPIRUN in
*tools/hosts* | *cluster/launch*) says 'rank 0\] osc ext: rank 1 is reached through UCX, because it is on another host' ;;
*osc_ext_shared_memory*) says 'rank 0\] osc ext: rank 1 is reached through UCX, because osc_ext_shared_memory is 0' ;;
*osc_ext_cma*) says 'rank 0\] osc ext: rank 1 is on this host: load/store .* messages \(osc_ext_cma is 0\)' ;;
*)
    says 'rank 0\] osc ext: rank 1 is on this host: load/store .*cross-memory attach'
    says 'rank 0\] osc ext: 100 operations and 800 bytes by loads and stores'

    launch osc_ext_summary=0
    [[ $status -eq 0 && $output != *"osc ext"* ]]
    # The default of an info key is ignored, as the key would be.
    launch osc_ext_exchange=sometimes
    [[ $status -eq 0 ]]
    says 'osc_ext_exchange: "sometimes" is not one of deferred, eager$'
    says 'osc_ext_exchange stays "deferred"'
    launch osc_ext_ops=putt
    says 'osc_ext_ops stays "put,get,.*,compare_and_swap"'
    for name in osc_ext_cma osc_ext_ucx_rma; do
        launch "$name=sometimes"
        [[ $status -ne 0 ]]
        says "osc ext: cannot use the value of the MCA parameter $name"
    done
    ;;
esac
