#!/usr/bin/env bash
# With osc_ext_log, what one rank logs as sent, the other logs as received, in the same order. Without it, silence.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

fail() {
    tail -n +1 "$logs"/* && echo "$1" && exit 1
}

# records RANK sent|received
records() {
    sed -nE "s/.* rank $1\] osc ext: log: $2 ([A-Z]+) (to|from) $((1 - $1)):/\1/p" "$logs/$1"
}

# A file for each rank, because mpirun may mix their lines.
# shellcheck disable=SC2016 # the inner shell's variables
"${mpirun[@]}" env OMPI_MCA_osc_ext_log=1 sh -c 'exec "$0" 2>"$1/$PMIX_RANK"' "$1" "$logs" ||
    fail "the job died"
for rank in 0 1; do
    diff <(records $rank sent) <(records $((1 - rank)) received) || fail "the two logs of rank $rank's records differ"
done
[[ $(records 0 sent | grep -oE '^(LOCK|ACCESS|UNLOCK)' | xargs) == "LOCK ACCESS UNLOCK" ]] ||
    fail "the epoch is missing"
[[ $(records 0 sent) == *" put "*"displacement=40 bytes=24 "* ]] || fail "the put is not described"
[[ $(records 1 sent) == *ANSWER* ]] || fail "the answer is missing"

output=$("${mpirun[@]}" "$1" 2>&1)
[[ $output != *"osc ext"* ]] || { echo "$output" && exit 1; }
