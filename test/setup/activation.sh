#!/usr/bin/env bash
# After activate.sh or the module file, a job finds ext with no ompi-osc-ext-env, on every host.
# test: rows=two,hosts needs=mpirun
set -euxo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
[[ ${mpirun[-1]} == */ext-env ]] || { echo "skip: needs a build tree" && exit 77; }
build=${mpirun[-1]%/ext-env}
unset 'mpirun[-1]'
program=$build/examples/halo
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The files as they would be installed with the component where it is now.
make --silent -C "$work" -f "$build/Makefile" -o Makefile "VPATH=$(cd "$(dirname "$0")/../.." && pwd)" \
    "componentdir=$build/ompi-osc-ext/.libs" "libdir=$build/ompi-osc-ext/.libs" activate.sh modulefiles/ompi-osc-ext

# Each rank gets another path under the parameter's usual name, as from Debian 13's mpirun.
launch=("${mpirun[@]}" env OMPI_MCA_mca_base_component_path=SYSTEM_DEFAULT "$program" 10)
if [[ ! -e $(sed -n 's/^OMPI_COMPONENT_DIR = //p' "$build/Makefile")/mca_osc_ext.so ]]; then
    "${launch[@]}" && exit 1
fi
(
    # shellcheck source=/dev/null
    . "$work/activate.sh"
    "${launch[@]}"
)

modulecmd=$(command -v modulecmd) || { echo "skip: the module file needs environment-modules" && exit 77; }
before=$(env | grep -E '^(PATH|OMPI_MCA_.*)=' | sort)
eval "$("$modulecmd" bash load "$work/modulefiles/ompi-osc-ext")"
"${launch[@]}"
eval "$("$modulecmd" bash unload "$work/modulefiles/ompi-osc-ext")"
[[ $(env | grep -E '^(PATH|OMPI_MCA_.*)=' | sort) == "$before" ]]
