#!/usr/bin/env bash
# Under osc_ext_check, AddressSanitizer and Valgrind name the line of a load from a pending result, from beyond a window
# and from a freed one, and no other line of the program.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
source=$(dirname "$0")/memory_tools.c
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mistakes=(overrun early freed)

# The lines of the program that come first in a stack of the log must be those of the mistakes.
check_lines() {
    local wanted found
    wanted=$(for mistake in "${mistakes[@]}"; do grep -n "/\* $mistake \*/" "$source" | cut -d: -f1; done)
    found=$(sed -En 's/.*(#0 .* in|at 0x.*:) main .*memory_tools\.c:([0-9]+).*/\2/p' "$work/log" | sort -nu)
    [[ $found == "$wanted" ]] || { cat "$work/log"; echo "$1 names the lines '$found', not '$wanted'"; exit 1; }
}

mpicc -g -I"$(dirname "$0")/.." -fsanitize=address -fsanitize-recover=address -o "$work/sanitized" "$source"
setarch --addr-no-randomize "${mpirun[@]}" env OMPI_MCA_osc_ext_check=1 ASAN_OPTIONS=detect_leaks=0:halt_on_error=0 \
    "$work/sanitized" "${mistakes[*]}" &> "$work/log"
check_lines AddressSanitizer
if grep 'ERROR: AddressSanitizer' "$work/log" | grep -v use-after-poison; then exit 1; fi

command -v valgrind > /dev/null || { echo "skip: Valgrind is not installed"; exit 77; }
mpicc -g -I"$(dirname "$0")/.." -o "$work/plain" "$source"
"${mpirun[@]}" env OMPI_MCA_osc_ext_check=1 HWLOC_PLUGINS_PATH=/none OMPI_MCA_btl=self,tcp valgrind --quiet --fair-sched=yes \
    "$work/plain" "${mistakes[*]}" &> "$work/log"
check_lines Valgrind
