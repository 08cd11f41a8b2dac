"""Time each function of the Python module beside the nearest call of mpi4py's, on two ranks:

    mpirun -n 2 --mca osc ext build/ext-env python3 -m mpi4py perf/python_calls.py [TEXT...]

With TEXT, only the rows whose names contain one. Both ranks run each statement, towards each other. A figure is the
best of several rounds, in which the two statements of a row take turns.
"""

import sys
import timeit
from typing import Any, NamedTuple

import mpix_osc_ext as ext
import numpy as np
from mpi4py import MPI

ROUNDS, CALLS = 15, 2000


class Row(NamedTuple):
    name: str
    ours: str
    theirs: str
    locked: bool = True  # runs inside lock_all


class ByDLPack:
    """An array without Python's buffer protocol."""

    def __init__(self, values: Any) -> None:
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


# A call that starts something is timed with the wait for it.
PSCW = "win.Post(group); win.Start(group); "
ROWS = [
    Row("put_notify", "ext.put_notify(win, a, peer, 0)", "win.Put(a, peer)"),
    Row(
        "put_notify, all given",
        "ext.put_notify(win, [a, 1, LONG], peer, 0, target=(0, 1, LONG))",
        "win.Put([a, 1, LONG], peer, target=(0, 1, LONG))",
    ),
    Row("put_notify, bytes", "ext.put_notify(win, raw, peer, 0)", "win.Put(raw, peer)"),
    Row("put_notify, DLPack", "ext.put_notify(win, foreign, peer, 0)", "win.Put(foreign, peer)"),
    Row("get_notify", "ext.get_notify(win, b, peer, 0)", "win.Get(b, peer)"),
    Row("accumulate_notify", "ext.accumulate_notify(win, a, peer, 0)", "win.Accumulate(a, peer)"),
    Row("get_accumulate_notify", "ext.get_accumulate_notify(win, a, b, peer, 0)", "win.Get_accumulate(a, b, peer)"),
    Row("rput_notify", "ext.rput_notify(win, a, peer, 0).Wait()", "win.Rput(a, peer).Wait()"),
    Row("rget_notify", "ext.rget_notify(win, b, peer, 0).Wait()", "win.Rget(b, peer).Wait()"),
    Row("raccumulate_notify", "ext.raccumulate_notify(win, a, peer, 0).Wait()", "win.Raccumulate(a, peer).Wait()"),
    Row(
        "rget_accumulate_notify",
        "ext.rget_accumulate_notify(win, a, b, peer, 0).Wait()",
        "win.Rget_accumulate(a, b, peer).Wait()",
    ),
    Row(
        "rfetch_and_op",
        "ext.rfetch_and_op(win, a, b, peer).Wait()",
        "win.Fetch_and_op(a, b, peer); win.Flush_local(peer)",
    ),
    Row(
        "rcompare_and_swap",
        "ext.rcompare_and_swap(win, a, a, b, peer).Wait()",
        "win.Compare_and_swap(a, a, b, peer); win.Flush_local(peer)",
    ),
    Row("flush_notify", "win.Put(a, peer); ext.flush_notify(win, peer, 0)", "win.Put(a, peer); win.Flush(peer)"),
    Row("iflush", "win.Put(a, peer); ext.iflush(win, peer).Wait()", "win.Put(a, peer); win.Flush(peer)"),
    Row("iflush_all", "win.Put(a, peer); ext.iflush_all(win).Wait()", "win.Put(a, peer); win.Flush_all()"),
    Row("flush_notify, idle", "ext.flush_notify(win, peer, 0)", "win.Flush(peer)"),
    Row("iflush, idle", "ext.iflush(win, peer).Wait()", "win.Flush(peer)"),
    Row("get_num_notify", "ext.get_num_notify(win, peer)", "win.Get_attr(WIN_SIZE)"),
    Row("get_notify_value", "ext.get_notify_value(win, 1)", "win.Sync()"),
    Row("reset_notify_value", "ext.reset_notify_value(win, 1)", "win.Sync()"),
    Row("wait_notify, reached", "ext.wait_notify(win, 1, 0)", "win.Sync()"),
    Row("notify_threshold", "ext.notify_threshold(win, 1, 0).Wait()", "comm.Irecv(None, PROC_NULL).Wait()"),
    Row("wait_request", "ext.wait_request(win.Rput(a, peer))", "win.Rput(a, peer).Wait()"),
    Row("next_arrival, none", "ext.next_arrival(inbox, 0)", "comm.Iprobe()"),
    Row(
        "exchange by next_arrival",
        "ext.put_notify(inbox, a, peer, 0); ext.next_arrival(inbox)",
        "comm.Send(a, peer); comm.Recv(b)",
    ),
    Row(
        "exchange by wait_notify",
        "ext.put_notify(win, a, peer, 2); ext.wait_notify(win, 2, next(step))",
        "comm.Send(a, peer); comm.Recv(b, peer, 0 * next(other_step))",
    ),
    Row("ifence", "ext.ifence(win).Wait()", "win.Fence()", locked=False),
    Row(
        "icomplete, iwait",
        PSCW + "ext.icomplete(win).Wait(); ext.iwait(win).Wait()",
        PSCW + "win.Complete(); win.Wait()",
        locked=False,
    ),
    Row(
        "ilock, iunlock",
        "ext.ilock(win, peer).Wait(); win.Put(a, peer); ext.iunlock(win, peer).Wait()",
        "win.Lock(peer); win.Put(a, peer); win.Unlock(peer)",
        locked=False,
    ),
    Row("rebind", "ext.rebind(created, b)", "dynamic.Attach(b); dynamic.Detach(b)", locked=False),
    Row("set_num_notify", "ext.set_num_notify(created, 1)", "created.Fence()", locked=False),
    Row("combine", "ext.combine([win], comm).Free()", "MPI.Win.Create(None, comm=comm).Free()", locked=False),
]


def nanoseconds(row: Row, names: dict[str, Any]) -> tuple[float, float]:
    timers = [timeit.Timer(statement, globals=names) for statement in (row.ours, row.theirs)]
    best = [float("inf")] * 2
    for _ in range(ROUNDS):
        for index, timer in enumerate(timers):
            MPI.COMM_WORLD.Barrier()
            best[index] = min(best[index], timer.timeit(CALLS) / CALLS * 1e9)
    return best[0], best[1]


def main() -> None:
    comm = MPI.COMM_WORLD
    if comm.size != 2:
        raise SystemExit("this needs two ranks")
    info = MPI.Info.Create()
    info.Set("osc_ext_arrivals", "true")
    win, inbox = MPI.Win.Allocate(8, 8, comm=comm), MPI.Win.Allocate(8, 8, info, comm)
    created, dynamic = MPI.Win.Create(None, comm=comm), MPI.Win.Create_dynamic(comm=comm)
    ext.set_num_notify(win, 3)
    ext.set_num_notify(inbox, 1)
    a, b = np.ones(1, "l"), np.zeros(1, "l")
    names = {name: getattr(MPI, name) for name in ("LONG", "WIN_SIZE", "PROC_NULL")}
    names |= dict(ext=ext, MPI=MPI, comm=comm, peer=1 - comm.rank, group=comm.group.Excl([comm.rank]))
    names |= dict(win=win, inbox=inbox, created=created, dynamic=dynamic, a=a, b=b, raw=bytes(8), foreign=ByDLPack(a))
    names |= dict(step=iter(range(1, sys.maxsize)), other_step=iter(range(1, sys.maxsize)))

    if comm.rank == 0:
        print("| function | ns | mpi4py, ns | ratio | mpi4py's statement |\n|---|--:|--:|--:|---|")
    inbox.Lock_all()
    for row in ROWS:
        if len(sys.argv) > 1 and not any(text in row.name for text in sys.argv[1:]):
            continue
        if row.locked:
            win.Lock_all()
        ours, theirs = nanoseconds(row, names)
        if row.locked:
            win.Unlock_all()
        comm.Barrier()
        if comm.rank == 0:
            print(f"| {row.name} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f} | `{row.theirs}` |", flush=True)
    inbox.Unlock_all()
    for each in win, inbox, created, dynamic:
        each.Free()


if __name__ == "__main__":
    main()
