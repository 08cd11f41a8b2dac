#!/usr/bin/env bash
# osc_ext_trace writes one file of valid JSON, whose slices nest and whose arrows lead from notifications to their waits.
# A later job replaces the file, its size is bounded, and a folder that can't be written to fails no job.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"${mpirun[@]}" env OMPI_MCA_osc_ext_trace="$work/new/folder" "$1" 110000
python3 "$here/timeline.py" "$work/new/folder/timeline.json" full
"${mpirun[@]}" env OMPI_MCA_osc_ext_trace="$work/new/folder" "$1"
python3 "$here/timeline.py" "$work/new/folder/timeline.json"
"${mpirun[@]}" env OMPI_MCA_osc_ext_trace=/dev/null/folder "$1" 2>&1 | tee "$work/log"
grep -q 'osc_ext_trace: cannot write "/dev/null/folder/timeline.json"' "$work/log"
