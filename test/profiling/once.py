"""Makes each MPIX_ call once, on one rank. The waits last for several of their slices."""

import threading
from array import array

import mpix_osc_ext as ext
from mpi4py import MPI

info = MPI.Info.Create()
info.Set("osc_ext_arrivals", "true")
win = MPI.Win.Create(None, info=info, comm=MPI.COMM_WORLD)
ext.rebind(win, array("q", [0] * 10), 8)
ext.set_num_notify(win, 1)
both = ext.combine([win])
ext.ifence(both, MPI.MODE_NOSUCCEED).Wait()
both.Free()
assert ext.next_arrival(win, timeout=0.2) is None

win.Post(MPI.COMM_WORLD.group)
win.Start(MPI.COMM_WORLD.group)
ext.icomplete(win).Wait()
ext.iwait(win).Wait()

ext.ilock(win, 0, MPI.LOCK_SHARED).Wait()
one, got = array("q", [1]), [array("q", [0]) for _ in range(6)]
# More elements than an int can count choose the _c forms. These have no size.
many = [None, 2**31, MPI.INT.Create_contiguous(0).Commit()]
for data, results in (one, got), (many, [many] * 4):
    ext.put_notify(win, data, 0, 0, 0)
    ext.rput_notify(win, data, 0, 0, 1).Wait()
    ext.get_notify(win, results[0], 0, 0, 2)
    ext.rget_notify(win, results[1], 0, 0, 3).Wait()
    ext.accumulate_notify(win, data, 0, 0, 4)
    ext.raccumulate_notify(win, data, 0, 0, 5).Wait()
    ext.get_accumulate_notify(win, data, results[2], 0, 0, 6)
    ext.rget_accumulate_notify(win, data, results[3], 0, 0, 7).Wait()
ext.rfetch_and_op(win, one, got[4], 0, 8).Wait()
ext.rcompare_and_swap(win, one, one, got[5], 0, 9).Wait()
last = threading.Timer(0.2, ext.flush_notify, (win, 0, 0))
last.start()
assert ext.wait_notify(win, 0, 17)
last.join()
ext.iflush(win, 0).Wait()
ext.iflush_all(win).Wait()
ext.iunlock(win, 0).Wait()

assert ext.get_num_notify(win, 0) == 1
assert ext.wait_request(ext.notify_threshold(win, 0, 17))
assert ext.get_notify_value(win, 0) == ext.reset_notify_value(win, 0) == 17
win.Free()
