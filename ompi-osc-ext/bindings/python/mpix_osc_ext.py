"""Notified access, combined handles and rebinding for mpi4py's windows, under `mpirun --mca osc ext`.

Each function is the MPIX_ call of the same name, with the window first. A buffer is `array`, `[array, datatype]` or
`[array, count, datatype]`. A target is written as in mpi4py: None, a displacement, or
`(displacement, count, datatype)`, whose end may be left out. An MPI error is raised as `MPI.Exception`.
"""

from __future__ import annotations

import ctypes
import functools
import operator
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, SupportsIndex, Union

import mpi4py
from mpi4py import MPI

__all__ = [
    "ERR_RMA_NOTIFICATION",
    "accumulate_notify",
    "combine",
    "flush_notify",
    "get_accumulate_notify",
    "get_notify",
    "get_notify_value",
    "get_num_notify",
    "notify_threshold",
    "put_notify",
    "raccumulate_notify",
    "rebind",
    "reset_notify_value",
    "rget_accumulate_notify",
    "rget_notify",
    "rput_notify",
    "set_num_notify",
    "wait_notify",
]

ERR_RMA_NOTIFICATION: int = MPI.ERR_RMA_RANGE
"""The error class of an index that names no counter."""

Buffer = Any
Target = Union[SupportsIndex, Sequence[Any], None]

try:
    _library = ctypes.CDLL("libompi-osc-ext.so.0")
except OSError as error:
    raise ImportError(f"{error}: run the program through ompi-osc-ext-env, which sets the paths") from error

# By the buffer protocol's format codes.
_DATATYPES = {
    "?": MPI.C_BOOL,
    "c": MPI.CHAR,
    "b": MPI.SIGNED_CHAR,
    "B": MPI.UNSIGNED_CHAR,
    "h": MPI.SHORT,
    "H": MPI.UNSIGNED_SHORT,
    "i": MPI.INT,
    "I": MPI.UNSIGNED,
    "l": MPI.LONG,
    "L": MPI.UNSIGNED_LONG,
    "q": MPI.LONG_LONG,
    "Q": MPI.UNSIGNED_LONG_LONG,
    "f": MPI.FLOAT,
    "d": MPI.DOUBLE,
    "g": MPI.LONG_DOUBLE,
    "Zf": MPI.C_FLOAT_COMPLEX,
    "Zd": MPI.C_DOUBLE_COMPLEX,
    "Zg": MPI.C_LONG_DOUBLE_COMPLEX,
}
_NATIVE_ORDER = "@=" + ("<" if sys.byteorder == "little" else ">")


def _call(name: str, *arguments: object) -> None:
    code = getattr(_library, name)(*arguments)
    if code != MPI.SUCCESS:
        raise MPI.Exception(code)


def _number(value: SupportsIndex, c_type: Any = ctypes.c_int) -> Any:
    """Converts to a C integer. On its own, ctypes would drop the bits that don't fit."""
    number = operator.index(value)
    converted = c_type(number)
    if converted.value != number:
        raise OverflowError(f"{number} does not fit in a {c_type.__name__}")
    return converted


def _handle_of(instance: Any, kind: type) -> ctypes.c_void_p:
    """The C handle inside an mpi4py object. In Open MPI every handle is a pointer."""
    if not isinstance(instance, kind):
        raise TypeError(f"expected MPI.{kind.__name__}, got {type(instance).__name__}")
    return ctypes.c_void_p.from_address(MPI._addressof(instance))


def _contiguous(memory: Buffer, writable: bool) -> memoryview:
    view = memoryview(bytearray() if memory is None else memory)
    if not view.contiguous:
        raise BufferError("the buffer is not contiguous: pass the whole array with a derived datatype")
    if writable and view.readonly:
        raise BufferError("the buffer is read-only")
    return view


class _Data(NamedTuple):
    """A local buffer, whose view keeps it alive and in place."""

    view: memoryview | None
    address: int
    elements: int
    datatype: MPI.Datatype

    def arguments(self) -> tuple[object, ...]:
        return ctypes.c_void_p(self.address), _number(self.elements), _handle_of(self.datatype, MPI.Datatype)


def _data(buffer: Buffer, writable: bool = False) -> _Data:
    if buffer is None:
        return _Data(None, 0, 0, MPI.BYTE)
    parts = buffer if isinstance(buffer, (list, tuple)) else (buffer,)
    if not 1 <= len(parts) <= 3 or (len(parts) > 1 and not isinstance(parts[-1], MPI.Datatype)):
        raise TypeError("a buffer is array, [array, datatype] or [array, count, datatype]")
    memory, *rest = parts
    if memory is MPI.BOTTOM and len(rest) == 2:
        return _Data(None, 0, *rest)

    view = _contiguous(memory, writable)
    if not rest:
        element = _DATATYPES.get(view.format.lstrip(_NATIVE_ORDER))
        if element is None or element.size != view.itemsize:
            raise TypeError(f"no MPI datatype matches the format {view.format!r}: pass [array, datatype]")
        return _Data(view, MPI.Get_address(view), view.nbytes // view.itemsize, element)

    datatype = rest[-1]
    if len(rest) == 2:
        count = operator.index(rest[0])
    elif datatype.extent > 0 and view.nbytes % datatype.extent == 0:
        count = view.nbytes // datatype.extent
    else:
        raise ValueError(f"{view.nbytes} bytes are not a whole number of elements: pass [array, count, datatype]")
    if count > 0 and datatype.size > 0:
        last = (count - 1) * datatype.extent
        if datatype.true_lb + min(last, 0) < 0 or datatype.true_ub + max(last, 0) > view.nbytes:
            raise ValueError(f"{count} elements of this datatype reach outside the buffer's {view.nbytes} bytes")
    return _Data(view, MPI.Get_address(view), count, datatype)


def _target(target: Any, local: _Data) -> tuple[Any, ...]:
    """Displacement, count and datatype. What is left out is 0, and the layout of the local buffer."""
    given = () if target is None else tuple(target) if isinstance(target, (list, tuple)) else (target,)
    if len(given) > 3:
        raise TypeError("a target is a displacement or (displacement, count, datatype)")
    return given + (0, local.elements, local.datatype)[len(given) :]


class _Request(MPI.Request):
    """A request that keeps its operation's buffers alive."""

    buffers: list[_Data]


def _operate(
    name: str, win: MPI.Win, buffers: list[_Data], rank: int, target: Target, op: MPI.Op | None, idx: int, *request: Any
) -> None:
    """Makes one of the eight notified calls. Unless told otherwise, the target's layout is the last buffer's."""
    disp, count, datatype = _target(target, buffers[-1])
    arguments = [argument for buffer in buffers for argument in buffer.arguments()]
    arguments += _number(rank), _number(disp, ctypes.c_ssize_t), _number(count), _handle_of(datatype, MPI.Datatype)
    if "accumulate" in name.lower():
        arguments.append(_handle_of(op, MPI.Op))
    _call(name, *arguments, _number(idx), _handle_of(win, MPI.Win), *request)


def _start(
    name: str, win: MPI.Win, buffers: list[_Data], rank: int, target: Target, op: MPI.Op | None, idx: int
) -> MPI.Request:
    request = _Request()
    request.buffers = buffers
    _operate(name, win, buffers, rank, target, op, idx, ctypes.byref(_handle_of(request, MPI.Request)))
    return request


def put_notify(win: MPI.Win, origin: Buffer, target_rank: int, idx: int, target: Target = 0) -> None:
    """As `win.Put`; the target's counter `idx` then goes up by one. `origin=None` sends only the notification."""
    _operate("MPIX_Put_notify", win, [_data(origin)], target_rank, target, None, idx)


def get_notify(win: MPI.Win, origin: Buffer, target_rank: int, idx: int, target: Target = 0) -> None:
    """As `win.Get`; the target's counter `idx` goes up by one once its memory has been read."""
    _operate("MPIX_Get_notify", win, [_data(origin, writable=True)], target_rank, target, None, idx)


def accumulate_notify(
    win: MPI.Win, origin: Buffer, target_rank: int, idx: int, target: Target = 0, op: MPI.Op = MPI.SUM
) -> None:
    """As `win.Accumulate`; the target's counter `idx` then goes up by one."""
    _operate("MPIX_Accumulate_notify", win, [_data(origin)], target_rank, target, op, idx)


def get_accumulate_notify(
    win: MPI.Win, origin: Buffer, result: Buffer, target_rank: int, idx: int, target: Target = 0, op: MPI.Op = MPI.SUM
) -> None:
    """As `win.Get_accumulate`; the target's counter `idx` then goes up by one."""
    buffers = [_data(origin), _data(result, writable=True)]
    _operate("MPIX_Get_accumulate_notify", win, buffers, target_rank, target, op, idx)


def rput_notify(win: MPI.Win, origin: Buffer, target_rank: int, idx: int, target: Target = 0) -> MPI.Request:
    """`put_notify` with a request, in a passive-target epoch."""
    return _start("MPIX_Rput_notify", win, [_data(origin)], target_rank, target, None, idx)


def rget_notify(win: MPI.Win, origin: Buffer, target_rank: int, idx: int, target: Target = 0) -> MPI.Request:
    """`get_notify` with a request, in a passive-target epoch."""
    return _start("MPIX_Rget_notify", win, [_data(origin, writable=True)], target_rank, target, None, idx)


def raccumulate_notify(
    win: MPI.Win, origin: Buffer, target_rank: int, idx: int, target: Target = 0, op: MPI.Op = MPI.SUM
) -> MPI.Request:
    """`accumulate_notify` with a request, in a passive-target epoch."""
    return _start("MPIX_Raccumulate_notify", win, [_data(origin)], target_rank, target, op, idx)


def rget_accumulate_notify(
    win: MPI.Win, origin: Buffer, result: Buffer, target_rank: int, idx: int, target: Target = 0, op: MPI.Op = MPI.SUM
) -> MPI.Request:
    """`get_accumulate_notify` with a request, in a passive-target epoch."""
    buffers = [_data(origin), _data(result, writable=True)]
    return _start("MPIX_Rget_accumulate_notify", win, buffers, target_rank, target, op, idx)


def flush_notify(win: MPI.Win, rank: int, idx: int) -> None:
    """As `win.Flush`; `rank`'s counter `idx` goes up by one once all earlier operations are complete there."""
    _call("MPIX_Win_flush_notify", _number(rank), _number(idx), _handle_of(win, MPI.Win))


def set_num_notify(win: MPI.Win, n: int, info: MPI.Info = MPI.INFO_NULL) -> None:
    """Gives the caller `n` counters, all zero. Collective; `n` may differ between ranks."""
    _call("MPIX_Win_set_num_notify", _handle_of(win, MPI.Win), _handle_of(info, MPI.Info), _number(n))


def get_num_notify(win: MPI.Win, rank: int) -> int:
    """How many counters `rank` has."""
    n = ctypes.c_int()
    _call("MPIX_Win_get_num_notify", _handle_of(win, MPI.Win), _number(rank), ctypes.byref(n))
    return n.value


def _read_counter(name: str, win: MPI.Win, idx: int) -> int:
    value = ctypes.c_int64()
    _call(name, _handle_of(win, MPI.Win), _number(idx), ctypes.byref(value))
    return value.value


def get_notify_value(win: MPI.Win, idx: int) -> int:
    """The value of the caller's counter `idx`."""
    return _read_counter("MPIX_Win_get_notify_value", win, idx)


def reset_notify_value(win: MPI.Win, idx: int) -> int:
    """Sets the caller's counter `idx` to zero and returns what it held, in one atomic step."""
    return _read_counter("MPIX_Win_reset_notify_value", win, idx)


def wait_notify(win: MPI.Win, idx: int, threshold: int) -> None:
    """Waits until the caller's counter `idx` is at least `threshold`. Other Python threads run meanwhile."""
    _call("MPIX_Win_wait_notify", _handle_of(win, MPI.Win), _number(idx), _number(threshold, ctypes.c_int64))


def notify_threshold(win: MPI.Win, idx: int, threshold: int) -> MPI.Request:
    """A request that completes when the caller's counter `idx` is at least `threshold`."""
    request = MPI.Request()
    arguments = _handle_of(win, MPI.Win), _number(idx), _number(threshold, ctypes.c_int64)
    _call("MPIX_Win_notify_threshold", *arguments, ctypes.byref(_handle_of(request, MPI.Request)))
    return request


def combine(wins: Iterable[MPI.Win], comm: MPI.Intracomm = MPI.COMM_WORLD) -> MPI.Win:
    """A handle whose synchronisation calls act on all of `wins` at the cost of one. Collective over `comm`."""
    handles = [_handle_of(win, MPI.Win).value for win in wins]
    members = (ctypes.c_void_p * len(handles))(*handles)
    combined = MPI.Win()
    made = ctypes.byref(_handle_of(combined, MPI.Win))
    _call("MPIX_Win_combine", _number(len(handles)), members, _handle_of(comm, MPI.Comm), made)
    # What mpi4py does for the windows that it makes itself.
    if mpi4py.rc.errors == "exception":
        combined.Set_errhandler(MPI.ERRORS_RETURN)
    return combined


@functools.cache
def _memory_key() -> int:
    """The attribute through which a window holds on to the memory of its last rebind."""
    return MPI.Win.Create_keyval()


def rebind(win: MPI.Win, memory: Buffer, disp_unit: int = 1) -> None:
    """Points a window from `MPI.Win.Create` at `memory` (None: no memory), without synchronising.

    The window keeps `memory` alive until it is rebound again or freed.
    """
    view = _contiguous(memory, writable=True)
    base = ctypes.c_void_p(MPI.Get_address(view) if view.nbytes else 0)
    _call("MPIX_Win_rebind", _handle_of(win, MPI.Win), base, ctypes.c_ssize_t(view.nbytes), _number(disp_unit))
    win.Set_attr(_memory_key(), view)
