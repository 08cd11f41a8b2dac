#!/usr/bin/env bash
# osc_ext_check names the lines of Fortran and of Python programs.
# test: mistakes rows=two
set -euo pipefail
read -ra mpirun <<< "${MPIRUN:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat > race.f90 <<'END'
program race
  use mpi_f08
  type(MPI_Win) :: win
  integer, asynchronous :: memory(1), one(1) = 1
  call MPI_Init()
  call MPI_Win_create(memory, 4_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win)
  call MPI_Win_fence(0, win)
  call MPI_Put(one, 1, MPI_INTEGER, 0, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, win)
  call MPI_Win_fence(0, win)
  call MPI_Win_free(win)
  call MPI_Finalize()
end program
END
cat > race.py <<'END'
from mpi4py import MPI
win, data = MPI.Win.Allocate(4, comm=MPI.COMM_WORLD), bytearray(4)
win.Fence()
win.Put(data, 0)
win.Fence()
win.Free()
END

names_line() {
    "${mpirun[@]}" env OMPI_MCA_osc_ext_check=1 "${@:2}" 2>&1 | tee log
    grep -Eq "check: race on bytes 0 to 3 .* by rank . at [^ ]*$1 conflicts with MPI_Put by rank . at [^ ]*$1\$" log
}

mpifort -g -o race race.f90
names_line race.f90:8 ./race
/usr/bin/python3 -c 'import mpi4py' || { echo "skip: mpi4py is not installed"; exit 77; }
names_line race.py:4 /usr/bin/python3 race.py
