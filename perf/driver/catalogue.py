"""What is timed, and the ratio that each row should reach. Every target is in this file."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum

from .launch import EMULATED_RMA, MULTIPLE, ONE_HOST, TWO_HOSTS, UCX_ON_ONE_HOST, Place

KIB = 1 << 10
MIB = 1 << 20


@dataclass(frozen=True)
class Row:
    """A case on ext against a baseline. The ratio is the baseline's time over that of the case."""

    title: str
    case: str  # an argument of the program
    one_host: float | None = None  # the targets
    two_hosts: float | None = None
    against: str | None = None  # the baseline's case, where it differs
    program: str = "bench"
    one_host_only: bool = False

    @property
    def baseline(self) -> str:
        return self.against or self.case

    def target(self, place: Place) -> float | None:
        return {ONE_HOST: self.one_host, TWO_HOSTS: self.two_hosts}.get(place)


class Rival(Enum):
    """Who runs the baseline."""

    PEERS = "every peer"
    OWN_PEERS = "each component of the Open MPI that ext is built for"
    SYSTEM_PEERS = "the components of the Open MPI that the system's libraries are linked with"
    WITHOUT_EXT = "the same Open MPI without ext"
    EXT = "ext itself"
    NO_THREAD = "ext with osc_ext_progress_thread=0"


@dataclass(frozen=True)
class Suite:
    title: str
    rival: Rival
    rows: list[Row]
    headings: tuple[str, str] = ("its time", "ext")  # of the baseline and of the case
    places: tuple[Place, ...] = (ONE_HOST, TWO_HOSTS)
    limit: int = 3  # seconds after which a case counts as hung
    ceiling: bool = False  # whether the targets are upper bounds


def size_name(size: int) -> str:
    if size >= MIB:
        return f"{size // MIB} MiB"
    return f"{size // KIB} KiB" if size >= KIB else f"{size} B"


NO_LOCKS = "+no_locks=true"
CREATE_FREE = "make_free@create"
COUNTER = "+osc_ext_num_notify=1"

SPEED = [
    Row("create + free, no_locks", CREATE_FREE + NO_LOCKS, 10, 50),
    Row("create + free", CREATE_FREE, 8, 6),
    Row("allocate 4 KiB, touch it, free", "make_free:4096", 8, 6),
    Row("create, fence, put, fence, free", "create_fence@create", 6, 4),
    Row("create with no_locks, post, start, put, complete, wait, free", "create_pscw@create" + NO_LOCKS, 5, 4),
    Row("a put to each of 8 windows, one combined fence", "combined_fence:8x8", 4, 12, against="fences:8x8"),
    Row("8 B ping-pong by notified put", "notify_pingpong" + COUNTER, 1.3, 4, against="flag_pingpong"),
    Row("8 B put + flush", "put:8", 1.2, 0.95),
    Row("8 B get + flush", "get:8", 1.2, 0.95),
    Row("64 puts of 8 B, flush", "put:8x64", 1.5, 1.1),
    Row("fetch-and-add + flush", "fetch_add", 1.2, 0.95),
    Row("fetch-and-add + flush, both ranks on one counter", "counter", 1, 0.95),
    Row("1 MiB put + flush", f"put:{MIB}", 0.95, 0.95),
    Row("1 MiB accumulate of doubles + flush", f"accumulate:{MIB}", 0.95, 1),
    Row("put to a vector of 1,024 words, stride 8, + flush", "vector:8x1024", 1, 1),
    Row("exclusive lock, put, unlock", "lock", 1, 1.8),
    Row("put, fence", "fence", 1.1, 2.5),
    Row("post, start, put, complete, wait", "pscw", 1.1, 1),
    Row("created: 8 B put + flush", "put:8@create", 1, 0.95),
    Row("created: fetch-and-add + flush", "fetch_add@create", 1, 0.95),
    Row("created: put, fence", "fence@create", 1.5, 2.5),
    Row("created: 1 MiB put + flush", f"put:{MIB}@create", 0.95, 0.95),
    Row("created: the vector put + flush", "vector:8x1024@create", 1.2, 1),
    Row("dynamic: 8 B put + flush", "put:8@dynamic", 1, 0.95),
    Row("dynamic: attach + detach", "attach_detach@dynamic", 0.25, 0.25),
]

PATTERNS = [
    Row("new subarrays on both sides: accumulate of 32 x 32 doubles + flush", "tile:256x32", 1, 0.95),
    Row("the same, 4 x 4", "tile:32x4", 0.95, 0.95),
    Row("the same, 256 x 256", "tile:2048x256", 0.95, 0.95),
    Row("the same, 32 x 32, created", "tile:256x32@create", 0.95, 0.95),
    Row("new indexed type: get of 1,000 scattered words + flush", "gather:8x1000", 0.2, 0.55),
    Row("the same, 100 words", "gather:8x100", 0.2, 0.55),
    Row("the same, 1,000 blocks of 64 B", "gather:64x1000", 0.2, 0.55),
    Row("the same, 1,000 words, created", "gather:8x1000@create", 0.2, 0.55),
    Row(
        "1,024 accumulates of 8 B at random places in 8 MiB, flush",
        "accumulate.double.sum.random.flush:8x1024",
        1.2,
        1.1,
    ),
    Row("64 MPI_Rget of 1 KiB, MPI_Waitall", f"get.double.no_op.contiguous.requests:{KIB}x64", 1, 3),
    Row(
        "32 KiB accumulate of complex doubles + flush",
        f"accumulate.complex.sum.contiguous.flush:{32 * KIB}",
        0.95,
        0.95,
    ),
    Row("both ranks accumulate 32 KiB into different parts of one window", f"accumulate_apart:{32 * KIB}", 1.5, 0.95),
    Row("created: 32 KiB accumulate + flush", f"accumulate:{32 * KIB}@create", 1, 0.95),
    Row("created: 8 KiB get + flush", f"get:{8 * KIB}@create", 0.95, 0.95),
    Row("lock_all, 8 B put, unlock_all", "put.double.replace.contiguous.lock_all", 1, 0.95),
    Row("allocate 256 MiB, touch 1 MiB, free", f"sparse_window:{MIB}x256", 0.5),
    Row("allocate 16 MiB, touch 64 KiB, free", f"sparse_window:{64 * KIB}x256", 0.5),
    Row("MPI_Alloc_mem of 1 MiB, fill, free", f"alloc_mem:{MIB}", 0.95),
    Row("the same, 4 KiB", f"alloc_mem:{4 * KIB}", 0.95),
    Row("the same, 16 MiB", f"alloc_mem:{16 * MIB}", 0.95),
]

COMPUTING = [
    Row("fetch-and-add + flush", "computing/fetch_add", 1.1, 20),
    Row("8 KiB get + flush", f"computing/get:{8 * KIB}", 0.95, 20),
    Row("exclusive lock, accumulate of 1 KiB, unlock", f"computing/lock_accumulate:{KIB}", 1, 50),
]

# The work of a team of threads whose target sleeps, its case without the number of threads, and its target.
TEAM_WORK = [
    ("8 B put + flush", MULTIPLE + "sleeping/team_put:8", 1),
    ("fetch-and-add + flush on a word each", MULTIPLE + "sleeping/team_fetch_add:8", 1),
    ("256 KiB put + flush", MULTIPLE + f"sleeping/team_put:{256 * KIB}", 0.95),
]

THREADS = [Row("one thread: 8 B put + flush", MULTIPLE + "put:8", 1.1, 0.95)] + [
    Row(f"two threads: {work}", f"{case}x2", target, one_host_only=True) for work, case, target in TEAM_WORK
]

SCALING = [
    Row(f"MPI_THREAD_MULTIPLE against SINGLE: {row.title}", MULTIPLE + row.case, 0.9, 0.9, against=row.case)
    for row in SPEED
    if row.case in ("put:8", "fetch_add", "lock", "fence")
] + [
    Row(f"two threads against one: {work}", f"{case}x2", 1.7, against=f"{case}x1", one_host_only=True)
    for work, case, _ in TEAM_WORK
]

THREAD_COST = [replace(row, one_host=0.95, two_hosts=0.95, against=None) for row in SPEED]

IDLE_PERCENT = 0.2  # of a core, which a sleeping rank may take
LOOP_RATIO = 1.01  # by which the progress thread may lengthen a compute loop

AWAY = [
    Row("created: 8 B put + flush", "put_away:8@create"),
    Row("created: 1 MiB put + flush", f"put_away:{MIB}@create"),
    Row("dynamic: 8 B put + flush", "put_away:8@dynamic"),
]

SIZES = [8, 64, 512, 4 * KIB, 32 * KIB, 256 * KIB, MIB, 4 * MIB]


def stream_length(size: int) -> int:
    """How many operations go before each flush when bandwidth is measured."""
    return min(64, 4 * MIB // size)


def latency_row(operation: str, size: int) -> Row:
    return Row(f"{size_name(size)} {operation} + flush", f"{operation}:{size}")


def bandwidth_row(operation: str, size: int) -> Row:
    length = stream_length(size)
    if length == 1:
        return latency_row(operation, size)
    return Row(f"{length} {operation}s of {size_name(size)}, flush", f"{operation}:{size}x{length}")


OPERATIONS = ("put", "get")
BY_SIZE = list(
    dict.fromkeys(row(op, size) for row in (latency_row, bandwidth_row) for op in OPERATIONS for size in SIZES)
)

SWEEP_FLOOR = 0.8  # for each cell
SWEEP_MEAN = 1.5

NOTIFY = [
    Row(f"{size_name(size)} ping-pong", f"notify_pingpong:{size}{COUNTER}", 1, 1, against=f"send_pingpong:{size}")
    for size in SIZES
    if size <= MIB
]

COMBINE = [
    Row(f"a put to each of {count}, fence", f"combined_fence:8x{count}", against=f"fences:8x{count}")
    for count in (1, 2, 4, 8, 16, 32, 64)
]

REBIND = [
    Row("alone", "rebind@create", 1, 1, against=CREATE_FREE),
    Row("alone, no_locks", "rebind@create" + NO_LOCKS, 1, 1, against=CREATE_FREE + NO_LOCKS),
    Row("with a put under fence", "rebind_fence@create", 1, 1, against="create_fence@create"),
    Row(
        "with a put under post and start, no_locks",
        "rebind_pscw@create" + NO_LOCKS,
        1,
        1,
        against="create_pscw@create" + NO_LOCKS,
    ),
]


def key_row(work: str, case: str, *keys: str) -> Row:
    return Row(f"{work}: {' '.join(keys)}", "+".join((case, *keys)), against=case)


EAGER = f"{CREATE_FREE}{NO_LOCKS}+osc_ext_exchange=eager"

UNORDERED_ATOMICS = key_row(
    "64 atomic fetch-and-adds, flush", "fetch_add:8x64+osc_ext_ops=fetch_and_op", "accumulate_ordering=none"
)

KEYS = [
    key_row("work counter", "counter", "osc_ext_ops=fetch_and_op"),
    key_row("work counter", "counter", "which_accumulate_ops=sum"),
    key_row("work counter", "counter", "acc_single_intrinsic=true"),
    key_row("both ranks read one word with MPI_NO_OP", "read_word", "accumulate_ops=same_op"),
    key_row("work counter, created", "counter@create", "osc_ext_ops=fetch_and_op"),
    key_row("mutex", "mutex", "osc_ext_ops=compare_and_swap"),
    key_row("mutex", "mutex", "which_accumulate_ops=cswap"),
    key_row("mutex", "mutex", "acc_single_intrinsic=true"),
    key_row("64 accumulates, flush", "accumulate:8x64", "accumulate_ordering=none"),
    key_row("16 accumulates of 64 KiB, flush", f"accumulate:{64 * KIB}x16", "accumulate_ordering=none"),
    UNORDERED_ATOMICS,
    key_row("create + free", CREATE_FREE, "no_locks=true"),
    key_row("create + free, no_locks", CREATE_FREE + NO_LOCKS, "osc_ext_exchange=eager"),
    key_row("eager create + free", EAGER, "osc_ext_only_rank=0"),
    key_row("eager create + free", EAGER, "same_size=true"),
    key_row("eager create + free", EAGER, "same_disp_unit=true"),
    key_row("eager create + free", EAGER, "same_size=true", "same_disp_unit=true"),
    key_row("allocate 4 MiB + free", f"make_free:{4 * MIB}", "osc_ext_only_rank=0"),
    # What alignment gains lies in the application's own loads and stores, so these show only what it costs.
    key_row("allocate 4 KiB + free", "make_free:4096", f"mpi_minimum_memory_alignment={4 * KIB}"),
    key_row("allocate 4 KiB + free", "make_free:4096", f"mpi_minimum_memory_alignment={2 * MIB}"),
    key_row("8 B put + flush", "put:8", "osc_ext_ops=put,get"),
    key_row("create, notified put, free", "create_notify@create", "osc_ext_num_notify=1"),
]

SHARED_KEYS = [
    key_row("allocate_shared + free", "make_free:4096@shared", "alloc_shared_noncontig=true"),
    key_row("put, fence", "fence:4096@shared", "osc_ext_memory_model=separate"),
]

LINEAR = 12  # ten times, with room for noise and for outgrowing a cache


def growth_row(things: str, case: str, count: int) -> Row:
    return Row(f"{count:,} {things}", case.format(count), LINEAR, LINEAR, against=case.format(10 * count))


GROWTH = [
    growth_row("live windows, a put to each", "live_windows:8x{}@create", 200),
    growth_row("attached regions, a put to each", "regions:8x{}@dynamic", 1000),
    growth_row("puts in an epoch", "put:8x{}", 10000),
    growth_row("puts in an epoch, created", "put:8x{}@create", 1000),
    growth_row("accumulates in an epoch", "accumulate:8x{}", 10000),
    growth_row("blocks in a new datatype", "indexed:8x{}", 1000),
    growth_row("blocks in a new datatype, created", "indexed:8x{}@create", 1000),
]

IDLE = [
    Row("start and end of the job", "launch", 0.95, 0.95, program="empty"),
    Row("8 B send/receive ping-pong", "send_pingpong", 0.95, 0.95),
]

# The program, what its time is for, its form with MPIX_ calls, and its form in plain one-sided MPI.
APPS = [
    ("wavefront", "wavefront stencil, a sweep", "notify", "flag"),
    ("queue", "producer/consumer queue, a record", "notify", "flag"),
    ("fields", "halo exchange of 8 fields, a step", "combined", "fences"),
    ("ghost", "ghost update, a call", "rebind", "create"),
]

FORMS = [
    Row(f"{title}: {mpix} against {other}", mpix, against=other, program=program)
    for program, title, mpix, plain in APPS
    for other in (plain, "sendrecv")
]

ARRIVALS = "+osc_ext_arrivals=true+osc_ext_num_notify=4096"
LEVEL = 0.95
WITHIN_A_FIFTH = 1 / 1.2

NONBLOCKING = [
    Row("put, ifence, wait against put, fence", "ifence", WITHIN_A_FIFTH, WITHIN_A_FIFTH, against="fence"),
    Row("the same, created", "ifence@create", WITHIN_A_FIFTH, WITHIN_A_FIFTH, against="fence@create"),
    Row("halo with ranks out of step, a step: ifence against fence", "ifence", 1, 1, "fence", "stagger"),
    Row("the same, only its time in synchronisation", "ifence_wait", 1, 1, "fence_wait", "stagger"),
    *(
        Row(
            f"{size_name(size)} round trip, 4,096 counters: arrival against send and wildcard receive",
            f"arrival_pingpong:{size}{ARRIVALS}",
            LEVEL,
            LEVEL,
            against=f"wildcard_pingpong:{size}",
        )
        for size in (8, KIB)
    ),
    Row(
        "8 B round trip: arrival against one counter",
        "arrival_pingpong:8" + ARRIVALS,
        against="notify_pingpong" + COUNTER,
    ),
    Row("k-mer counter, a key: arrivals against MPI_Isend and MPI_Irecv", "arrivals", 1, LEVEL, "messages", "kmers"),
]

CLIENTS = ("coarrays", "mpi4py", "petsc")

PROGRAMS = [Row(f"test/clients/{client}", "launch", 1, 1, program=client) for client in CLIENTS] + [
    Row(f"PETSc ghost update, a window per call: {sync}", sync, 2, 2, program="petsc_ghost")
    for sync in ("fence", "lock", "active")
]
PROGRAMS += [
    Row("NWChem: CCSD of a water dimer", "launch", 1, 1.4, program="nwchem"),
    Row("Global Arrays: product of order 512 in tiles of 32", "512x32", 1, 1, program="tiles"),
    Row("Global Arrays: product of order 768 in tiles of 128", "768x128", 1, 1, program="tiles"),
]

BYTES_SPREAD = 0.1  # by which a window may differ between 2 and 64 ranks
BYTES_OF_CREATED_WINDOW = 2 * KIB

SUITES = {
    "speed": Suite("One iteration of each basic pattern", Rival.PEERS, SPEED),
    "patterns": Suite("What applications do", Rival.PEERS, PATTERNS, limit=15),
    "computing": Suite("A target that computes for 1 ms between MPI calls", Rival.PEERS, COMPUTING),
    "threads": Suite("Under MPI_THREAD_MULTIPLE", Rival.PEERS, THREADS),
    "scaling": Suite("What threads cost and gain", Rival.EXT, SCALING, ("baseline", "time")),
    "thread-cost": Suite("What the progress thread costs", Rival.NO_THREAD, THREAD_COST, ("no thread", "default")),
    "away": Suite("A target outside MPI", Rival.PEERS, AWAY, ("its time", "ext"), (ONE_HOST,)),
    "sizes": Suite("Latency and bandwidth from 8 B to 4 MiB", Rival.PEERS, BY_SIZE),
    "notify": Suite("Notified put against send and receive", Rival.EXT, NOTIFY, ("send/receive", "notified")),
    "nonblocking": Suite(
        "Nonblocking fences and arrivals", Rival.EXT, NONBLOCKING, ("other form", "MPIX_ form"), limit=6
    ),
    "combine": Suite("A combined fence of 1 to 64 windows", Rival.EXT, COMBINE, ("a fence each", "combined")),
    "rebind": Suite("Rebinding against free and create", Rival.EXT, REBIND, ("free + create", "rebind")),
    "keys": Suite(
        "What each info key buys", Rival.EXT, KEYS, ("without", "with"), (ONE_HOST, UCX_ON_ONE_HOST, TWO_HOSTS)
    ),
    "overlap": Suite(
        "Atomics that need no order", Rival.EXT, [UNORDERED_ATOMICS], ("without", "with"), (EMULATED_RMA,)
    ),
    "shared": Suite("The info keys of shared windows", Rival.EXT, SHARED_KEYS, ("without", "with"), (ONE_HOST,)),
    "growth": Suite("Ten times the work", Rival.EXT, GROWTH, ("ten times", "once"), limit=15, ceiling=True),
    "idle": Suite("A program without windows", Rival.WITHOUT_EXT, IDLE, ("without ext", "with ext")),
    "apps": Suite("Small applications in each of their forms", Rival.EXT, FORMS, ("other form", "MPIX_ form")),
    "programs": Suite("Real programs", Rival.SYSTEM_PEERS, PROGRAMS, limit=15),
}
