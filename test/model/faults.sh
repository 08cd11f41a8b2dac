#!/usr/bin/env bash
# Shows that the model test catches each fault of faults.c, and that the seed which it prints fails again.
#
#   MPIRUN='mpirun -n 2 --mca osc ext' faults.sh BUILD_DIR/test/model/faulty
set -euo pipefail

program=${1:?usage: MPIRUN=LAUNCHER faults.sh PROGRAM}
read -ra mpirun <<< "${MPIRUN:?must hold the launcher, with at least 2 ranks}"
limit=60

launch() { # FAULT ARGUMENT...
    timeout -k 5 120 "${mpirun[@]}" env MODEL_FAULT="$1" "$program" --timeout "$limit" "${@:2}" 2>&1 < /dev/null
}

give_up() { # MESSAGE OUTPUT
    printf '%s\n%s\n' "$2" "$1" >&2
    exit 1
}

# Leaves what the first report says in $seed and $symptom.
caught() { # FAULT SYMPTOM FIRST COUNT
    local output pattern="model: seed ([0-9]+), rank [0-9]+: ($2)"
    output=$(launch "$1" --seeds "$3" "$4") && give_up "$1: not caught in $4 seeds from $3" "$output"
    [[ $output =~ $pattern ]] || give_up "$1: the job failed, but not with '$2'" "$output"
    seed=${BASH_REMATCH[1]} symptom=${BASH_REMATCH[2]}
    echo "$1: caught by seed $seed ($symptom)"
}

output=$(launch none --seeds 1 100) || give_up "the test fails with no fault planted" "$output"

for fault in dropped-put short-get skipped-accumulate lost-swap; do
    caught "$fault" wrong 1 500
    caught "$fault" wrong "$seed" 1
done

# These depend on timing, so their seeds need not fail every time.
caught unexclusive-lock wrong 1 3000
caught early-notification wrong 1 3000
caught ignored-iflush wrong 1 3000

limit=5
caught lost-notification 'wrong counter|hangs' 1 500

# Without a fence many programs are erroneous, and MPI itself objects. Go on to one that only the model can fault.
seed=0
for _ in {1..40}; do
    caught ignored-fence 'wrong|error|hangs' $((seed + 1)) 500
    [[ $symptom != wrong ]] || exit 0
done
give_up "ignored-fence: never seen as wrong data" ""
