"""The extensions of ompi-osc-ext for mpi4py's windows, under `mpirun --mca osc ext`.

Each function is the MPIX_ call of the same name, with the window first. Buffers and targets are written as for mpi4py's
`Win.Put`. An MPI error is raised as `MPI.Exception`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex, Union

import mpi4py
from mpi4py import MPI

try:
    from _mpix_osc_ext import (
        Arrival,
        accumulate_notify,
        flush_notify,
        get_accumulate_notify,
        get_notify,
        get_notify_value,
        get_num_notify,
        icomplete,
        ifence,
        iflush,
        iflush_all,
        ilock,
        iunlock,
        iwait,
        next_arrival,
        notify_threshold,
        put_notify,
        raccumulate_notify,
        rcompare_and_swap,
        rebind,
        reset_notify_value,
        rfetch_and_op,
        rget_accumulate_notify,
        rget_notify,
        rput_notify,
        set_num_notify,
        wait_notify,
        wait_request,
    )
    from _mpix_osc_ext import combine as _combine
except ImportError as error:
    raise ImportError(
        f"{error}: run the program through ompi-osc-ext-env, which sets the paths, and with the Python that the module "
        "was built for. For any other Python, install the module with its pip"
    ) from error

__all__ = [
    "ERR_RMA_NOTIFICATION",
    "Arrival",
    "accumulate_notify",
    "combine",
    "flush_notify",
    "get_accumulate_notify",
    "get_notify",
    "get_notify_value",
    "get_num_notify",
    "icomplete",
    "ifence",
    "iflush",
    "iflush_all",
    "ilock",
    "iunlock",
    "iwait",
    "next_arrival",
    "notify_threshold",
    "put_notify",
    "raccumulate_notify",
    "rcompare_and_swap",
    "rebind",
    "reset_notify_value",
    "rfetch_and_op",
    "rget_accumulate_notify",
    "rget_notify",
    "rput_notify",
    "set_num_notify",
    "wait_notify",
    "wait_request",
]

ERR_RMA_NOTIFICATION: int = MPI.ERR_RMA_RANGE
"""The error class of an index that names no counter."""

Buffer = Any
Target = Union[SupportsIndex, Sequence[Any], None]


def combine(wins: Iterable[MPI.Win], comm: MPI.Intracomm = MPI.COMM_WORLD) -> MPI.Win:
    """A handle whose synchronisation calls act on all of `wins` at the cost of one. Collective over `comm`."""
    combined = _combine(wins, comm)
    # What mpi4py does for the windows that it makes itself.
    if mpi4py.rc.errors == "exception":
        combined.Set_errhandler(MPI.ERRORS_RETURN)
    return combined
