#!/usr/bin/env bash
# A profiler sees each MPIX_ call once, from C, Fortran and Python, and nothing that the application has not called.
set -euo pipefail
shopt -s nullglob
read -ra mpirun <<< "${MPIRUN:?}"
here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$(dirname "$1")/../.." && pwd)
libraries=$build/ompi-osc-ext/.libs bindings=$build/ompi-osc-ext/bindings
mpifort='' python='' sanitize=''
# shellcheck source=/dev/null
. "$build/test/bindings/settings"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

exported() {
    nm -D --defined-only "$libraries/libompi-osc-ext.so" | sed -n "s/.* $1\(MPIX_\)/\1/p" | sort
}
exported '' > calls
[[ -s calls ]]
exported P | diff calls -

# A call that a profiler could catch needs a relocation. Only the bindings have any, for the calls that they stand for.
never_calls() {
    local pattern=$1
    shift
    readelf --wide --relocs "$@" > relocations
    ! grep -E " ${pattern}_[A-Z][a-z]" relocations
}
never_calls 'MPIX?' "$libraries/libompi-osc-ext.so" "$libraries/mca_osc_ext.so"
for binding in "$bindings"/*.so "$bindings"/.libs/*.so; do
    never_calls MPI "$binding"
done

each_is_seen_once() {
    echo "running $*"
    "${mpirun[@]}" "$@" > output
    sed -n 's/^seen //p' output | sort | diff calls -
}
each_is_seen_once "$1"

[[ -z $sanitize ]] || { echo "skip: a profiler can't be preloaded into a sanitized program" && exit 77; }
"$(sed -n 's/^MPICC = //p' "$build/Makefile")" -shared -fPIC -I"$here/../../ompi-osc-ext/mpix" -x c "$here/profiler.h" \
    -o profiler.so -L"$libraries" -lompi-osc-ext
for module in ${mpifort:+-DF08 -UF08}; do
    "$mpifort" "$module" -I"$bindings" "$here/once.F90" -o once -L"$bindings/.libs" \
        "-Wl,-rpath,$bindings/.libs,-rpath-link,$libraries" -lompi-osc-ext-fortran
    each_is_seen_once env "LD_PRELOAD=$work/profiler.so" ./once
done
[[ -z $python ]] || each_is_seen_once env "LD_PRELOAD=$work/profiler.so" "$python" -B -m mpi4py "$here/once.py"
[[ $mpifort && $python ]] || { echo "skip: configured without one of the bindings; the rest has passed" && exit 77; }
