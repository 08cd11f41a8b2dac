"""Every MPIX_ call from Python, round a ring of any size."""

import contextlib
import gc
import threading
import weakref

import mpix_osc_ext as ext
import numpy as np
from mpi4py import MPI

comm = MPI.COMM_WORLD
rank = comm.rank
left, right = (rank - 1) % comm.size, (rank + 1) % comm.size


@contextlib.contextmanager
def window(memory):
    """A window with 8 + rank counters, in a lock_all epoch."""
    win = MPI.Win.Create(memory, memory.itemsize, comm=comm)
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
        raises(TypeError, ext.put_notify, win, [mine, 4], right, 0)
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
request_holds_its_buffer()
waiting_lets_threads_run()
combined()
rebound()
errors()
comm.Barrier()
if rank == 0:
    print("Python calls: passed")
