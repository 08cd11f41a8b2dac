"""Every MPIX_ call from Python, round a ring of any size."""

import array
import contextlib
import ctypes
import gc
import inspect
import os
import signal
import sys
import threading
import time
import weakref

import mpix_osc_ext as ext
import numpy as np
from mpi4py import MPI

comm = MPI.COMM_WORLD
rank = comm.rank
left, right = (rank - 1) % comm.size, (rank + 1) % comm.size


@contextlib.contextmanager
def window(memory, arrivals=False):
    """A window with 8 + rank counters, in a lock_all epoch."""
    info = MPI.Info.Create()
    if arrivals:
        info.Set("osc_ext_arrivals", "true")
    win = MPI.Win.Create(memory, memory.itemsize, info, comm)
    info.Free()
    ext.set_num_notify(win, 8 + rank)
    win.Lock_all()
    yield win
    win.Unlock_all()
    win.Free()


def same(actual, expected):
    assert np.array_equal(actual, expected), f"rank {rank}: {actual} instead of {expected}"


def raises(expected, call, *arguments, **keywords):
    """`expected` is an MPI error class or a Python exception."""
    try:
        call(*arguments, **keywords)
    except MPI.Exception as error:
        assert error.Get_error_class() == expected, error
    except Exception as error:
        assert type(error) is expected, repr(error)
    else:
        raise AssertionError(f"{call.__name__} did not fail")


def operations():
    """Operation k uses counter k and row k."""

    def start(owner):
        return 100.0 * owner + np.arange(1, 17).reshape(8, 2)

    memory, got = start(rank), np.zeros((4, 2))
    mine, theirs = np.array([1000.0 + rank, -2000 - rank]), np.array([1000.0 + left, -2000 - left])
    with window(memory) as win:
        ext.put_notify(win, mine, right, 0)
        ext.get_notify(win, got[0], right, 1, target=2)
        ext.accumulate_notify(win, mine, right, 2, target=4)
        ext.get_accumulate_notify(win, mine, got[1], right, 3, target=6, op=MPI.MAX)
        requests = [
            ext.rput_notify(win, mine, right, 4, target=8),
            ext.rget_notify(win, got[2], right, 5, target=10),
            ext.raccumulate_notify(win, mine, right, 6, target=12, op=MPI.PROD),
            ext.rget_accumulate_notify(win, mine, got[3], right, 7, target=14, op=MPI.MIN),
        ]
        assert all(requests)
        MPI.Request.Waitall(requests)
        assert not any(requests)
        same(got[2:], start(right)[[5, 7]])
        win.Flush(right)
        same(got[:2], start(right)[[1, 3]])

        for idx in range(8):
            ext.wait_notify(win, idx, 1)
            same(ext.get_notify_value(win, idx), 1)
        old = start(rank)
        same(memory[:4], [theirs, old[1], old[2] + theirs, np.maximum(old[3], theirs)])
        same(memory[4:], [theirs, old[5], old[6] * theirs, np.minimum(old[7], theirs)])


def counters():
    memory, mine = np.full(4, -1), np.array([rank])
    with window(memory) as win:
        same(ext.get_num_notify(win, right), 8 + right)
        request = ext.notify_threshold(win, 5, 2)
        never = ext.notify_threshold(win, 5, 2**32 + 1)  # cut to 32 bits, that would be 1
        assert not request.Test()
        comm.Barrier()
        ext.put_notify(win, None, right, 5)
        win.Put(mine, right, 3)
        ext.flush_notify(win, right, 5)
        same(MPI.Request.Waitany([never, request]), 1)
        same(memory, [-1, -1, -1, left])
        never.Cancel()
        never.Wait()
        same(ext.reset_notify_value(win, 5), 2)
        same(ext.get_notify_value(win, 5), 0)


def inferred_datatypes():
    """Negative and fractional values add up only if the datatype is the right one."""
    for dtype in "bBhHiIlLqQfdgFDG":
        mine = np.array([-3.5, 50.25] if dtype in "fdgFDG" else [3, 50] if dtype.isupper() else [-3, 50], dtype)
        memory, old = np.full(3, 7, dtype), np.zeros(2, dtype)
        with window(memory) as win:
            ext.accumulate_notify(win, mine, right, 0)
            ext.get_accumulate_notify(win, None, old, right, 0, op=MPI.NO_OP)
            win.Flush(right)
            ext.wait_notify(win, 0, 2)
            same(old, mine + 7)
            same(memory, [*(mine + 7), 7])


def explicit_layouts():
    memory, mine = np.zeros(16, "i"), np.arange(6, dtype="i") + rank
    strided = MPI.INT.Create_vector(3, 1, 2).Commit()
    absolute = MPI.INT.Create_hindexed([1], [MPI.Get_address(mine[5:])]).Commit()
    with window(memory) as win:
        ext.put_notify(win, [mine, 1, strided], right, 0, target=(0, 3, MPI.INT))
        ext.put_notify(win, [mine, 3, MPI.INT], right, 0, target=(3, 1, strided))
        ext.put_notify(win, [mine[:2].tobytes(), MPI.INT], right, 0, target=np.int64(8))
        win.Flush_local(right)
        ext.put_notify(win, [MPI.BOTTOM, 1, absolute], right, 0, target=(10, 1, MPI.INT))
        ext.put_notify(win, mine[:0], right, 0)
        ext.wait_notify(win, 0, 5)
        expected = np.zeros(16, "i")
        expected[[0, 1, 2, 3, 5, 7, 8, 9, 10]] = np.array([0, 2, 4, 0, 1, 2, 0, 1, 5]) + left
        same(memory, expected)
    strided.Free()
    absolute.Free()


def short_targets():
    """Each form lands where mpi4py's own Put lands with it."""
    mine = np.array([1, 2]) + 10 * rank
    for target in (None, (), (1,), [2, 2]):
        ours, theirs = np.zeros((2, 4), mine.dtype)
        with window(ours) as win, window(theirs) as plain:
            ext.put_notify(win, mine, right, 0, target)
            ext.put_notify(win, [None, 0, MPI.INT], right, 0)
            plain.Put(mine, right, target)
            ext.flush_notify(plain, right, 0)
            ext.wait_notify(win, 0, 2)
            ext.wait_notify(plain, 0, 1)
            same(ours.sum(), 3 + 20 * left)
            same(ours, theirs)


class ByDLPack:
    """An array without Python's buffer protocol, like a tensor of PyTorch's."""

    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


class ByCudaInterface:
    """The same for an array like Numba's, here in the host's memory."""

    def __init__(self, values):
        self.values, self.__cuda_array_interface__ = values, values.__array_interface__


def buffers_of_mpi4py():
    """Each form moves the bytes that mpi4py's own Put moves with it."""
    mine = np.arange(1, 7, dtype="i") + 10 * rank
    forms = [
        [mine, "i"],
        [mine, 2],
        [mine, None],
        (mine, (2, 3)),
        [mine, (None, 4)],
        [mine, 2, "i2"],
        [mine, None, MPI.INT],
        [mine, [2, 1], MPI.INT],
        [mine, 3, 2, MPI.SHORT],
        [mine, None, 1, None],
        [MPI.BOTTOM, MPI.INT],
        np.asfortranarray(mine.reshape(2, 3)),
        np.array(1.5 + rank),
        mine[0],
        mine > 2,
        mine.astype("S1"),
        mine.astype("U1"),
        [mine[:3].astype("datetime64[s]"), MPI.INT64_T],
        mine.tobytes(),
        bytearray(mine),
        memoryview(mine),
        array.array("i", mine),
        MPI.memory.fromaddress(mine.ctypes.data, 8),
        [(ctypes.c_int * 6)(*mine), MPI.INT],
        ByDLPack(mine),
        [ByDLPack(mine), 2, 1, MPI.INT],
        ByCudaInterface(mine),
        [ByCudaInterface(mine), 3],
    ]
    ours, theirs = np.zeros((2, len(forms), mine.size), mine.dtype)
    with window(ours) as win, window(theirs) as plain:
        for row, form in enumerate(forms):
            ext.put_notify(win, form, right, 0, row * mine.size)
            plain.Put(form, right, row * mine.size)
        ext.flush_notify(plain, right, 0)
        ext.wait_notify(win, 0, len(forms))
        ext.wait_notify(plain, 0, 1)
        same(ours, theirs)
        same(ours.any(axis=1).sum(), len(forms) - 1)


def foreign_arrays():
    """Their elements add up as what they are, and they take results."""
    dtypes = ["i1", "u2", "i4", "i8", "f4", "f8", "c16"]
    memory = np.zeros((2 * len(dtypes), 32), "B")
    with window(memory) as win:
        for row, (wrap, dtype) in enumerate((wrap, dtype) for wrap in (ByDLPack, ByCudaInterface) for dtype in dtypes):
            mine, old = np.array([200 if dtype == "u2" else -3, 50], dtype), np.zeros(2, dtype)
            for _ in range(2):
                ext.raccumulate_notify(win, wrap(mine), right, 0, 32 * row).Wait()
            ext.rget_accumulate_notify(win, None, wrap(old), right, 0, 32 * row, MPI.NO_OP).Wait()
            same(old, 2 * mine)
        raises(BufferError, ext.put_notify, win, ByDLPack(memory[:, 0]), right, 0)
        old.flags.writeable = False
        raises(BufferError, ext.get_notify, win, ByCudaInterface(old), right, 0)


def atomics():
    memory, mine, old = np.array([5, 7, 7]), np.array([10 + rank]), np.zeros((4, 1), int)
    with window(memory) as win:
        MPI.Request.Waitall(
            [
                ext.rfetch_and_op(win, mine, old[0], right, op=MPI.PROD),
                ext.rfetch_and_op(win, None, old[1], right, 0, MPI.NO_OP),
                ext.rcompare_and_swap(win, mine, np.array([7]), old[2], right, 1),
                ext.rcompare_and_swap(win, mine, np.array([8]), old[3], right, target_disp=2),
            ]
        )
        same(old.flat, [5, 5 * (10 + rank), 7, 7])
        raises(ValueError, ext.rfetch_and_op, win, memory, old[0], right)
        raises(ValueError, ext.rfetch_and_op, win, mine, old[:0], right)
        raises(ValueError, ext.rcompare_and_swap, win, mine, mine.astype("i"), old[0], right)
    same(memory, [5 * (10 + left), 10 + left, 7])


def nonblocking():
    memory, mine = np.full(4, -1), np.array([rank])
    win, group = MPI.Win.Create(memory, memory.itemsize, comm=comm), comm.group
    ext.ifence(win).Wait()
    win.Put(mine, right, 0)
    assert ext.wait_request(ext.ifence(win, assertion=MPI.MODE_NOSUCCEED))
    same(memory[0], left)
    raises(MPI.ERR_RMA_SYNC, win.Put, mine, right, 0)

    win.Post(group)
    win.Start(group)
    win.Put(mine, right, 1)
    MPI.Request.Waitall([ext.icomplete(win), ext.iwait(win)])
    same(memory[1], left)

    for word, flush in (2, lambda: ext.iflush(win, right)), (3, lambda: ext.iflush_all(win)):
        comm.Barrier()
        locked = ext.ilock(win, right) if word == 2 else ext.ilock(win, right, MPI.LOCK_SHARED, MPI.MODE_NOCHECK)
        win.Put(mine, right, word)
        MPI.Request.Waitall([locked, flush()])
        comm.Barrier()
        win.Sync()
        same(memory[word], left)
        ext.iunlock(win, right).Wait()
    raises(MPI.ERR_RMA_SYNC, ext.iunlock, win, right)
    raises(MPI.ERR_LOCKTYPE, ext.ilock, win, right, lock_type=-1)
    win.Free()
    group.Free()


def arrivals():
    memory, mine = np.zeros(4), np.array([1.0 + rank, 2])
    with window(memory, arrivals=True) as win:
        assert ext.next_arrival(win, 0) is None
        comm.Barrier()
        ext.put_notify(win, mine, right, 3, target=1)
        ext.flush_notify(win, right, 5)
        first = ext.next_arrival(win)
        assert isinstance(first, ext.Arrival)
        same([first.source, first.idx, first.disp, first.bytes], [left, 3, 1, 16])
        same(memory, [0, 1 + left, 2, 0])
        same(ext.next_arrival(win, timeout=-1), (left, 5, 0, 0))
    with window(memory) as win:
        raises(MPI.ERR_UNSUPPORTED_OPERATION, ext.next_arrival, win, 0)


def waits_end_early():
    """By a time-out, and by Ctrl-C from another thread, which runs only if the wait lets it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with window(np.zeros(1), arrivals=True) as win:
        request = ext.notify_threshold(win, 0, 1)
        waits = [
            (lambda timeout: ext.wait_notify(win, 0, 1, timeout), False),
            (lambda timeout: ext.wait_request(request, timeout), False),
            (lambda timeout: ext.next_arrival(win, timeout), None),
        ]
        for wait, nothing in waits:
            assert wait(0) is nothing
            start = time.monotonic()
            assert wait(0.06) is nothing
            assert time.monotonic() - start >= 0.06
            raises(ValueError, wait, float("nan"))
            raises(TypeError, wait, "1")
            keyboard = threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT))
            with contextlib.suppress(KeyboardInterrupt):
                keyboard.start()
                wait(None)
                raise AssertionError("the wait has returned")
            keyboard.join()
        comm.Barrier()
        ext.put_notify(win, None, right, 0)
        assert request
        assert all(wait(100) for wait, _ in waits)
        assert not request


def keywords_and_references():
    """Every documented name of a parameter is taken, and no call keeps or drops a reference, even if it fails."""
    mine, result = np.zeros(1, int), np.zeros(1, int)
    with window(np.zeros(1, int)) as win:
        values = {"win": win, "origin": mine, "compare": mine, "result": result, "target_rank": MPI.PROC_NULL}
        values |= {"idx": 0, "target": [0, 1, MPI.LONG], "target_disp": 0, "op": MPI.SUM}
        watched = [win, mine, result, values["target"], MPI.LONG, MPI.SUM]
        before = [sys.getrefcount(each) for each in watched]
        functions = [getattr(ext, name) for name in ext.__all__ if inspect.isbuiltin(getattr(ext, name))]
        operations = [function for function in functions if "origin" in inspect.signature(function).parameters]
        same(len(operations), 10)
        for function in operations:
            given = {name: values[name] for name in inspect.signature(function).parameters}
            function(**given)
            raises(MPI.ERR_RANK, function, **given | {"target_rank": comm.size})
            raises(ValueError, function, **given | {"origin": [mine, 2, MPI.LONG]})
            raises(TypeError, function, win, **given)
            raises(TypeError, function, *given.values(), 0)
            raises(TypeError, function, **given, unknown=0)
            raises(TypeError, function, win, mine)
        del given
        same([sys.getrefcount(each) for each in watched], before)


def request_holds_its_buffer():
    memory, mine = np.zeros(1 << 17), np.full(1 << 17, 1.0 + rank)
    alive = weakref.ref(mine)
    with window(memory) as win:
        request = ext.rput_notify(win, mine, right, 0)
        del mine
        gc.collect()
        assert alive() is not None
        request.Wait()
        del request
        assert alive() is None
        ext.wait_notify(win, 0, 1)
        assert (memory == 1 + left).all()


def waiting_lets_threads_run():
    """Would hang if wait_notify kept the interpreter's lock."""
    assert MPI.Query_thread() == MPI.THREAD_MULTIPLE
    memory, mine = np.zeros(1), np.array([1.0 + rank])
    with window(memory) as win:
        sender = threading.Timer(0.05, ext.put_notify, (win, mine, right, 0))
        sender.start()
        ext.wait_notify(win, 0, 1)
        sender.join()
        same(memory, [1 + left])


def combined():
    fields, mine = np.full((2, 2), -1), np.array([rank])
    wins = [MPI.Win.Create(field, field.itemsize, comm=comm) for field in fields]
    both = ext.combine([wins[0], MPI.WIN_NULL, wins[1]], comm)
    both.Fence()
    for index, win in enumerate(wins):
        win.Put(mine, right, index)
    both.Fence()
    same(fields, [[left, -1], [-1, left]])
    raises(MPI.ERR_RMA_FLAVOR, both.Put, mine, right)
    raises(MPI.ERR_ARG, ext.combine, [wins[0], wins[0]])
    for win in [both, ext.combine([]), *wins]:
        win.Free()


def rebound():
    win, mine = MPI.Win.Create(None, comm=comm), np.array([rank])
    earlier = []
    for size in (2, 5):
        memory = np.full(size, -1)
        ext.rebind(win, memory, memory.itemsize)
        alive = weakref.ref(memory)
        del memory
        gc.collect()
        assert all(reference() is None for reference in earlier)
        win.Fence()
        win.Put(mine, right, size - 1)
        win.Fence()
        same(alive(), [-1] * (size - 1) + [left])
        same(win.Get_attr(MPI.WIN_SIZE), size * mine.itemsize)
        earlier.append(alive)
    win.Free()
    assert alive() is None

    win = MPI.Win.Create(mine, comm=comm)
    ext.rebind(win, None)
    same(win.Get_attr(MPI.WIN_SIZE), 0)
    win.Free()
    win = MPI.Win.Allocate(8, comm=comm)
    raises(MPI.ERR_RMA_FLAVOR, ext.rebind, win, mine)
    win.Free()


def errors():
    memory, mine = np.zeros(4), np.ones(4)
    with window(memory) as win:
        raises(ext.ERR_RMA_NOTIFICATION, ext.get_notify_value, win, 8 + rank)
        raises(ext.ERR_RMA_NOTIFICATION, ext.notify_threshold, win, -1, 1)
        raises(MPI.ERR_COUNT, ext.rput_notify, win, [mine, -1, MPI.DOUBLE], right, 0)
        raises(MPI.ERR_WIN, ext.put_notify, MPI.WIN_NULL, mine, right, 0)
        raises(BufferError, ext.put_notify, win, mine[::2], right, 0)
        raises(BufferError, ext.get_notify, win, bytes(8), right, 0)
        raises(ValueError, ext.put_notify, win, [mine, 5, MPI.DOUBLE], right, 0)
        raises(ValueError, ext.put_notify, win, [bytes(9), MPI.DOUBLE], right, 0)
        raises(TypeError, ext.put_notify, win, mine.astype(mine.dtype.newbyteorder()), right, 0)
        raises(TypeError, ext.put_notify, win, [mine, 4.0], right, 0)
        raises(TypeError, ext.put_notify, win, [mine, "no such code"], right, 0)
        raises(TypeError, ext.put_notify, win, [mine, 1, 0, MPI.DOUBLE, 0], right, 0)
        raises(TypeError, ext.put_notify, win, 4, right, 0)
        raises(ValueError, ext.put_notify, win, [mine, (2, 3)], right, 0)
        raises(ValueError, ext.put_notify, win, [mine, (1, -1)], right, 0)
        raises(ValueError, ext.put_notify, win, [mine, 2**61 + 1], right, 0)
        raises(MPI.ERR_TYPE, ext.put_notify, win, [mine, MPI.DATATYPE_NULL], right, 0)
        raises(MPI.ERR_TRUNCATE, ext.get_notify, win, mine, right, 0, target=(0, 2**32 + 4))
        raises(TypeError, ext.put_notify, win, [], right, 0)
        raises(ValueError, ext.put_notify, win, [None, 1, MPI.DOUBLE], right, 0)
        raises(TypeError, ext.put_notify, win, mine, right, 0, target=(0, 4, MPI.DOUBLE, 0))
        raises(TypeError, ext.put_notify, comm, mine, right, 0)
        raises(TypeError, ext.accumulate_notify, win, mine, right, 0, op=None)
        raises(OverflowError, ext.put_notify, win, mine, right, 2**32)
        win.Flush_all()
        comm.Barrier()
        same(ext.get_notify_value(win, 0), 0)
        same(memory, np.zeros(4))


operations()
counters()
inferred_datatypes()
explicit_layouts()
short_targets()
buffers_of_mpi4py()
foreign_arrays()
atomics()
nonblocking()
arrivals()
waits_end_early()
keywords_and_references()
request_holds_its_buffer()
waiting_lets_threads_run()
combined()
rebound()
errors()
comm.Barrier()
if rank == 0:
    print("Python calls: passed")
