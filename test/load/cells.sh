#!/usr/bin/env bash
# A sample of the cells of the benchmark's sweep gives the right data. Their times are not looked at.
# test: mistakes rows=two,hosts launch=2 timeout=180
set -euo pipefail
top=$(cd "$(dirname "$0")/../.." && pwd)
read -ra launch <<<"$MPIRUN"
bench=$(dirname "${launch[-1]}")/perf/bench/bench # the launcher ends with the build's ext-env
[[ -x $bench ]] || { echo "skip: the benchmark is not built beside ${launch[-1]}" && exit 77; }

mapfile -t cells < <(PYTHONPATH=$top/perf python3 -B -c '
from driver.cells import sample
for cell in sample(seed=1, count=60, hosts=2):
    if not cell.multiple and cell.size <= 1 << 19:
        print(cell.case)')
((${#cells[@]} > 20))
output=$("${launch[@]}" "$bench" "${cells[@]}") || { echo "$output" && exit 1; }
[[ $(grep -c ' us$' <<<"$output") -eq ${#cells[@]} ]]
