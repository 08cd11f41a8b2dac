"""Diffusion of three fields on a ring. Each step makes new arrays, so the windows are rebound to them, and one
combined handle synchronises all three halo exchanges.

    mpirun -n 4 --mca osc ext ompi-osc-ext-env python3 -m mpi4py halo.py
"""

import mpix_osc_ext as ext
import numpy as np
from mpi4py import MPI

FIELDS, CELLS, STEPS = 3, 64, 20


def main() -> None:
    comm = MPI.COMM_WORLD
    left, right = (comm.rank - 1) % comm.size, (comm.rank + 1) % comm.size
    mine = slice(comm.rank * CELLS, (comm.rank + 1) * CELLS)
    whole = np.random.default_rng(seed=1).random((FIELDS, comm.size * CELLS))

    wins = [MPI.Win.Create(None, comm=comm) for _ in range(FIELDS)]
    everything = ext.combine(wins, comm)
    fields = whole[:, mine]
    for _ in range(STEPS):
        fields = np.pad(fields, ((0, 0), (1, 1)))  # a ghost cell at each end
        for index, win in enumerate(wins):
            ext.rebind(win, fields[index], fields.itemsize)
        everything.Fence()
        for index, win in enumerate(wins):
            win.Put(fields[index, 1:2], left, CELLS + 1)
            win.Put(fields[index, -2:-1], right, 0)
        everything.Fence()
        fields = (fields[:, :-2] + fields[:, 1:-1] + fields[:, 2:]) / 3
    for win in [everything, *wins]:
        win.Free()

    # The same on one process.
    for _ in range(STEPS):
        whole = (np.roll(whole, 1, axis=1) + whole + np.roll(whole, -1, axis=1)) / 3
    if not np.array_equal(fields, whole[:, mine]):
        raise SystemExit(f"rank {comm.rank}: wrong result")
    comm.Barrier()
    if comm.rank == 0:
        print(f"halo exchange of {FIELDS} fields on {comm.size} ranks: passed")


if __name__ == "__main__":
    main()
