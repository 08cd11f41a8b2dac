#!/usr/bin/env bash
# ompi-osc-ext-info passes a sound installation, alone and in a job, and names each fault with its remedy.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
refuse=$1
build=$(cd "$(dirname "$1")/../.." && pwd)
info=$build/ompi-osc-ext/tools/ompi-osc-ext-info

# expect STATUS COMMAND...
expect() {
    local status=0
    output=$("${@:2}" 2>&1) || status=$?
    echo "$output"
    [[ $status -eq $1 ]] || { echo "the status is $status, not $1: ${*:2}"; exit 1; }
}

says() {
    grep -Eq -- "$1" <<< "$output" || { echo "no line matches: $1"; exit 1; }
}

expect 0 "${mpirun[@]}" "$info"
says 'ok +versions +ext [0-9.]+, Open MPI v[456].*, UCX 1\.'
says 'ok +memory +windows can take [0-9]+ MiB'
says 'UCX .* posix/memory'
says 'A window works on all ranks'

if [[ $MPIRUN == *tools/hosts* || $MPIRUN == *cluster/launch* ]]; then
    hosts=$("${mpirun[@]}" uname -n | cut -d. -f1 | sort -u)
    [[ $(wc -l <<< "$hosts") -eq 2 ]]
    for host in $hosts; do
        says "rank.* on ${host}[.:]"
    done
    expect 1 "${mpirun[@]}" env UCX_TLS=posix,self "$info"
    says 'FAILED +UCX +no transport leads to another host'
    says 'to fix it: .*UCX_TLS'
    exit
fi
says 'ranks 0-1 on'

expect 0 "${mpirun[@]}" "$refuse" cma "$info"
says 'warning +CMA +refused \(Operation not permitted\)'
says 'to fix it: .*ptrace_scope'
says 'A window works on all ranks'

expect 1 "${mpirun[@]}" "$refuse" memfd "$info"
says 'FAILED +memory +cannot make a memory file: Operation not permitted'
says 'to fix it: .*memfd_create'

expect 0 "${mpirun[@]}" prlimit --fsize=$((64 << 20)) "$info"
says 'warning +memory +.*ulimit -f.* 64 MiB'

# shellcheck disable=SC2016 # each rank's shell expands these
expect 1 "${mpirun[@]}" sh -c 'OMPI_MCA_osc_ext_shared_memory=$OMPI_COMM_WORLD_RANK exec "$0"' "$info"
says 'FAILED +settings +osc_ext_shared_memory is 0 here, but not on all ranks'

# The job's defaults for windows are reported if they are bad, and don't stop the trial if they are narrow.
expect 0 "${mpirun[@]}" env OMPI_MCA_osc_ext_ops=putt "$info"
says 'ignoring the MCA parameter osc_ext_ops: "putt"'
expect 0 "${mpirun[@]}" env OMPI_MCA_osc_ext_ops=get OMPI_MCA_osc_ext_only_rank=0 "$info"

expect 1 "${mpirun[@]}" env -u OMPI_MCA_orte_launch OMPI_VERSION=9.0.1 "$info"
says 'FAILED +mpirun .*Open MPI 9.0.1'
bin=$(mktemp -d)
trap 'rm -r "$bin"' EXIT
expect 0 "$build/ext-env" "$info"
[[ $output != *"on PATH"* ]]
printf '#!/bin/sh\necho "mpirun (Open MPI) 9.0.1"\n' > "$bin/mpirun"
chmod +x "$bin/mpirun"
expect 0 env "PATH=$bin:$PATH" "$build/ext-env" "$info"
says 'warning +mpirun .*on PATH: .*9.0.1'

for command in "$info" "$build/ompi-osc-ext-env" "$build/ompi-osc-ext-demo"; do
    expect 0 "$command" --help
    says '^usage:'
    expect 2 "$command" --no-such-option
    says '^usage:'
done
expect 0 "$info" --version
says '^ompi-osc-ext [0-9.]+ for Open MPI [456]\.[0-9]$'

# Alone, and with no paths set: it turns to the ompi-osc-ext-env beside it.
if [[ ! -e $(ompi_info --path pkglibdir --parsable | cut -d: -f3)/mca_osc_ext.so ]]; then
    cp "$build/ompi-osc-ext/tools/.libs/ompi-osc-ext-info" "$bin"
    alone=(env -u OMPI_MCA_mca_base_component_path "LD_LIBRARY_PATH=$build/ompi-osc-ext/.libs" "$bin/ompi-osc-ext-info")
    expect 1 "${alone[@]}"
    says 'FAILED +component .*mca_osc_ext.so'
    ln -s "$build/ext-env" "$bin/ompi-osc-ext-env"
    expect 0 "${alone[@]}"
    says 'ok +component +found through ompi-osc-ext-env'
    says 'A window works on all ranks'
    # So it does when the paths lead to a component other than the one that was installed with it.
    expect 0 "$build/ext-env" "$bin/ompi-osc-ext-info"
    says 'ok +component +found through ompi-osc-ext-env'
fi
