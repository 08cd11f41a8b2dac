#!/usr/bin/env bash
# The manual fits the product: each C example compiles by itself, and no call, parameter, variable or key is missing.
set -euo pipefail
shopt -s nullglob
read -ra mpirun <<< "${MPIRUN:?}"
top=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

# A file for each block, whose #line makes the compiler name the page.
awk -v work="$work" '
    /^ *```/ && file { close(file); file = ""; next }
    /^ *```c$/ { file = work "/" ++count ".c"; printf "#line %d \"%s\"\n", FNR + 1, FILENAME > file; next }
    file { print > file }
    END { if (!count) { print "the manual has no C example"; exit 1 } }
' "$top"/*.md "$top"/docs/*.md
for example in "$work"/*.c; do
    mpicc -std=c11 -D_GNU_SOURCE -O1 -Wall -Wextra -Werror -I"$top/ompi-osc-ext/mpix" -I"$top/test" \
        -c -o "$work/example.o" "$example" || status=1
done

calls=$(sed -n 's/^int \(MPIX_[A-Za-z_]*\)(.*/\1/p' "$top/ompi-osc-ext/mpix/mpix_osc_ext.h")
for call in ${calls:?}; do
    [[ -s $top/docs/man/man3/$call.3 ]] && grep -qF "/$call.3" "$top/docs/Makefile.am" && continue
    echo "$call has no man page, or docs/Makefile.am does not install it" && status=1
done

"${mpirun[@]}" "$1" > "$work/names"
for kind in parameter variable key; do
    names=$(sed -n "s/^$kind //p" "$work/names")
    [[ $names ]] || { echo "the component has no $kind" && status=1; }
    for name in $names; do
        grep -qF "\`$name\`" "$top/docs/parameters.md" || { echo "docs/parameters.md lacks the $kind $name" && status=1; }
    done
done
exit $status
