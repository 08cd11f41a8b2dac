#!/usr/bin/env bash
# ext yields to the stock components unless it is named, although it is on the component path in both runs.
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"

"${mpirun[@]}" env OMPI_MCA_osc=ext "$1" ext
"${mpirun[@]}" env OMPI_MCA_osc=^ucx "$1" stock
