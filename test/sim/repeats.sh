#!/usr/bin/env bash
# A seed gives the same schedule on its own as it does after others, call for call and record for record.
#
#   repeats.sh BUILD_DIR/test/sim/sim
set -euo pipefail

sim=${1:?usage: repeats.sh PROGRAM}

trace() { # SCENARIO FIRST COUNT
    "$sim" --verbose --seeds "$2" "$3" "$1" | grep -v '^sim: .* passes'
}

for scenario in small shared-epoch; do
    together=$(trace "$scenario" 1 60)
    apart=$(for first in 1 16 31 46; do trace "$scenario" "$first" 15; done)
    [[ $together == *' calls MPI_Win_free'* ]] || { echo "$scenario: the trace has no calls" && exit 1; }
    diff <(echo "$together") <(echo "$apart") | head -n 20
done
