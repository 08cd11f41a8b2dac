"""The suites that count instead of timing, on up to 64 ranks: bytes per window, and messages per step."""

from __future__ import annotations

from .catalogue import BYTES_OF_CREATED_WINDOW, BYTES_SPREAD
from .launch import ONE_HOST, TWO_HOSTS, Outcome, Place, progress
from .peers import Contender, contenders_of
from .report import Record, three_digits
from .suites import Session

FEW, MANY = 2, 64
LIMIT = 40  # seconds; 64 ranks may have to share two cores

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


def run_memory(session: Session, ext: Contender) -> None:
    stock = [] if session.ext_only else [c for c in contenders_of(session.system) if session.peers.search(c.name)]
    lines = [
        memory_line(session, contender, flavour)
        for flavour in filter(session.rows.search, ("create", "allocate", "dynamic"))
        for contender in (ext, *stock)
        if contender.osc != "sm" or flavour == "allocate"
    ]
    header = ["", "component", f"{FEW} ranks", f"{MANY} ranks", f"first window, {FEW}", f"first window, {MANY}", "met"]
    if lines:
        title = "Bytes of heap and shared memory per rank for a window of 64 B that has reached both ring neighbours"
        session.report.table(title, header, lines)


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
    "memory": (f"Bytes per window at {FEW} and {MANY} ranks", run_memory),
    "messages": (f"Messages per step from {FEW} to {MANY} ranks", run_messages),
}
