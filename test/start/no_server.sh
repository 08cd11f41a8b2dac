#!/usr/bin/env bash
# Runs the program by itself. From 5.0 on, Open MPI starts no server for it anyway.
set -euo pipefail
export OMPI_MCA_osc=ext OMPI_MCA_ess_singleton_isolated=1

"$(dirname "$1")/../../ext-env" "$1"
OMPI_MCA_osc_ext_shared_memory=0 "$(dirname "$1")/../../ext-env" "$1"
"$(dirname "$1")/../../ext-env" "$(dirname "$1")/../../ompi-osc-ext/tools/ompi-osc-ext-info"
