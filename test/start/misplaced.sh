#!/usr/bin/env bash
# The launcher's daemons need the setting too.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
export PMIX_MCA_gds=hash
exec "${mpirun[@]}" "$1"
