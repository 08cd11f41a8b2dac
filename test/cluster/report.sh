#!/usr/bin/env bash
# cluster/run, with the test hosts for a cluster: the report's parts, a failure's output, and what it refuses.
# test: rows=hosts needs=test-hosts timeout=120
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
read -ra mpirun <<< "${MPIRUN:?}"
[[ ${mpirun[-1]} == */ext-env ]] || { echo "skip: cluster/run tests a build tree, not an installation" && exit 77; }
build=${mpirun[-1]%/ext-env}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
report=$work/report

# expect STATUS OPTION...
expect() {
    local status=0
    "${test_hosts[@]}" "$here/run" "$build" --no-build --report "$report" "${@:2}" &> "$work/output" || status=$?
    cat "$work/output"
    [[ $status -eq $1 ]] || { echo "the status is $status, not $1: ${*:2}" && exit 1; }
}

# says PATTERN [FILE]
says() {
    grep -Eq -- "$1" "${2:-$report}" || { echo "no line matches: $1" && exit 1; }
}

test_hosts=()
for hosts in 'h1,h2;true' 'h1,-h2' $'h1,h2\e[2J'; do
    expect 2 --hosts "$hosts"
    says 'is not a host name' "$work/output"
done
expect 2 --hosts h1,h1
says 'two different hosts' "$work/output"

test_hosts=("${mpirun[@]:0:2}")
benchmark=(--suites speed --cases '^put:8$' --peers /ucx --rounds 1)
[[ ${UCX_TLS:-} != *verbs* ]] || benchmark=(--no-benchmark) # an emulated guest may not start it within its fixed limit
# The parameter forbids the accumulates of rma/atomicity, and nothing else that runs here. The hosts are mpirun's own.
# shellcheck disable=SC2016 # it must stay text
text='$(false) `false`;'$'\e[2J'
UCX_WARN_UNUSED_ENV_VARS=n UCX_NOTE=$text expect 1 --only cluster/,rma/atomicity,progress/one_core \
    --mca osc_ext_ops put,get --mca mpi_yield_when_idle 1 --timeout "${TIMEOUT:-60}" "${benchmark[@]}"
says '^ompi-osc-ext on h1 and h2, under mpirun'
says 'host name: h2'
says 'UCX_NOTE=[$]\(false\) .false.;\\x1b\[2J$'
says 'versions +ext [0-9.]+, Open MPI v[456].*, UCX 1\.'
says 'rank 0\] osc ext: rank 2 is on this host'
says 'rank 0\] osc ext: rank 3 is reached through UCX, because it is on another host'
says 'passed +hosts +cluster/paths'
says 'skipped +hosts +cluster/report \(needs the test hosts'
says 'skipped +hosts +progress/one_core .*needs one machine'
says 'FAILED +hosts +rma/atomicity'
says 'osc ext: .*osc_ext_ops'
says '^Tests: FAILED .*1 passed, 1 failed, 2 skipped'
[[ ${benchmark[0]} != --no-benchmark ]] || exit 0
says '\| .* [0-9.]+ [µnm]s \|'
says '^Benchmark: ok'
