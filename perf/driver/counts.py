"""The suites that count instead of timing, on up to 64 ranks: bytes per window and process, and messages."""

from __future__ import annotations

from .catalogue import BYTES_OF_CREATED_WINDOW, BYTES_SPREAD
from .launch import ONE_HOST, TWO_HOSTS, UCX_ON_ONE_HOST, Outcome, Place, progress
from .peers import Contender, contenders_of
from .report import Record, three_digits
from .suites import Session

FEW, MANY = 2, 64
LIMIT = 40  # seconds; 64 ranks may have to share two cores

ANY_COMPONENT = ("create", "allocate", "dynamic")  # of the stock ones, only sm serves shared windows

PROCESS_RANKS = 16
UCX_OVER_TCP = Place(
    "UCX over TCP", variables=("UCX_TLS=tcp,self", "UCX_NET_DEVICES=lo", "OMPI_MCA_osc_ext_shared_memory=0")
)
PROCESS_COSTS = {
    "fixed": "first window, with both ring neighbours reached",
    "peer": "each further peer",
    "link": "each further peer in another window",
}
MEMORY_KINDS = {"heap": "heap", "shared": "shared memory", "private": "resident private memory"}

STEPS = {
    "create_free_no_locks": "create + free, no_locks",
    "create_free": "create + free",
    "fence": "fence, put, fence",
    "pscw": "post, start, put, complete, wait",
    "lock_all": "lock_all, put, flush_all, unlock_all",
}


def census(
    session: Session, contender: Contender, place: Place, what: str, ranks: int, labels: list[str]
) -> list[Outcome]:
    progress(f"{what}, {place.name}: {ranks} ranks on {contender.name}")
    printed, death = session.launcher.once(contender, place, "census", [what], LIMIT, ranks)
    return [death or printed.get(label, "printed nothing") for label in labels]


def text(outcome: Outcome) -> str:
    return outcome if isinstance(outcome, str) else three_digits(outcome)


def is_flat(flavour: str, few: Outcome, many: Outcome) -> bool:
    if isinstance(few, str) or isinstance(many, str):
        return False
    return abs(many - few) <= BYTES_SPREAD * few and (flavour != "create" or max(few, many) <= BYTES_OF_CREATED_WINDOW)


def memory_line(session: Session, contender: Contender, flavour: str) -> list[str]:
    first: list[Outcome] = []
    further: list[Outcome] = []
    for ranks in (FEW, MANY):
        outcomes = census(session, contender, ONE_HOST, flavour, ranks, ["first", "further"])
        for which, column, outcome in zip(("first", "further"), (first, further), outcomes):
            column.append(outcome)
            row = f"{which} window, {ranks} ranks"
            session.report.record(Record("memory", ONE_HOST.name, row, contender.name, flavour, outcome, "bytes"))
    met = session.report.verdict(is_flat(flavour, *further)) if contender.is_ext else ""
    return [flavour, contender.name, *map(text, further + first), met]


def process_lines(session: Session, ext: Contender, place: Place) -> list[list[str]]:
    labels = [f"{cost}_{kind}" for cost in PROCESS_COSTS for kind in MEMORY_KINDS]
    outcomes = dict(zip(labels, census(session, ext, place, "process", PROCESS_RANKS, labels)))
    for label, outcome in outcomes.items():
        session.report.record(Record("memory", place.name, label, ext.name, "process", outcome, "bytes"))
    return [
        [place.name, title, *(text(outcomes[f"{cost}_{kind}"]) for kind in MEMORY_KINDS)]
        for cost, title in PROCESS_COSTS.items()
    ]


def run_memory(session: Session, ext: Contender) -> None:
    stock = [] if session.ext_only else [c for c in contenders_of(session.system) if session.peers.search(c.name)]
    lines = [
        memory_line(session, contender, flavour)
        for flavour in filter(session.rows.search, ("create", "allocate", "dynamic", "shared"))
        for contender in (ext, *stock)
        if contender.is_ext or flavour in (("allocate", "shared") if contender.osc == "sm" else ANY_COMPONENT)
    ]
    header = ["", "component", f"{FEW} ranks", f"{MANY} ranks", f"first window, {FEW}", f"first window, {MANY}", "met"]
    if lines:
        title = "Bytes of heap and shared memory per rank for a window of 64 B that has reached both ring neighbours"
        session.report.table(title, header, lines)
    if session.rows.search("process"):
        places = (ONE_HOST, UCX_ON_ONE_HOST, UCX_OVER_TCP)
        lines = [line for place in places for line in process_lines(session, ext, place)]
        title = f"Bytes that ext adds to a process, mean of {PROCESS_RANKS} ranks with created windows"
        session.report.table(title, ["", "", *MEMORY_KINDS.values()], lines)


def run_messages(session: Session, ext: Contender) -> None:
    sizes = (FEW, 4, 16, MANY)
    for place in (place for place in (ONE_HOST, TWO_HOSTS) if place.hosts in session.hosts):
        lines = [[title] for title in STEPS.values()]
        for ranks in sizes:
            for line, step, outcome in zip(lines, STEPS, census(session, ext, place, "messages", ranks, list(STEPS))):
                line.append(text(outcome))
                row = f"{STEPS[step]}, {ranks} ranks"
                session.report.record(Record("messages", place.name, row, ext.name, step, outcome, "messages"))
        title = f"Messages from the busiest rank of a ring, {place.name}"
        session.report.table(title, ["", *(f"{ranks} ranks" for ranks in sizes)], lines)


COUNTING_SUITES = {
    "memory": (f"Bytes per window at {FEW} and {MANY} ranks, and per process and peer", run_memory),
    "messages": (f"Messages per step from {FEW} to {MANY} ranks", run_messages),
}
