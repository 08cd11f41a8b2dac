"""The search for cliffs: ext against the components of the same Open MPI, on cells drawn at random."""

from __future__ import annotations

from statistics import geometric_mean

from .catalogue import SWEEP_FLOOR, SWEEP_MEAN, Rival, Row
from .cells import BAND_NAMES, CALLS, FLAVOURS, Cell, sample
from .launch import ONE_HOST, TWO_HOSTS, Place
from .measure import Race, Result, summary
from .peers import Contender
from .plot import plot_heat_map
from .report import Record, three_digits, time_text
from .suites import Session, ratio_text, spread_text

TITLE = "A random sample of all combinations, against the same Open MPI"

LIMIT = 3
LOOKS_SLOW = 1.1  # such a cell gets further rounds
LISTED = 15


def measure(session: Session, ext: Contender, place: Place, results: list[Result]) -> list[float]:
    """Returns the ratios of the first round. Those are a fair sample, which the remeasured ones are not."""
    peers = session.rivals(Rival.OWN_PEERS)
    race = Race(session.launcher, "sweep", place, LIMIT, results)
    race.round("every peer", ext, peers)
    first = [ratio for result in results if (ratio := result.ratio()) is not None]
    race.results = [result for result in results if (result.ratio() or LOOKS_SLOW) < LOOKS_SLOW]
    for result in race.results:
        result.start_again()
    for turn in range(session.rounds):
        race.round(f"round {turn + 1} of {session.rounds}", ext, peers)
    return first


def badness(result: Result) -> float:
    return 0 if isinstance(summary(result.ext), str) else result.ratio() or float("inf")


def draw_map(session: Session, place: Place, results: dict[Cell, Result]) -> None:
    lines = [(call, flavour) for call in CALLS for flavour in FLAVOURS]
    lines = [line for line in lines if any((cell.call, cell.flavour) == line for cell in results)]
    worst: dict[tuple[int, int], float] = {}
    for cell, result in results.items():
        at, ratio = (cell.band, lines.index((cell.call, cell.flavour))), result.ratio()
        if ratio is not None:
            worst[at] = min(ratio, worst.get(at, ratio))
    if worst:
        plot_heat_map(session.report, place, BAND_NAMES, [", ".join(line) for line in lines], worst)


def sweep(session: Session, ext: Contender, place: Place) -> None:
    report = session.report
    cells = [cell for cell in sample(session.seed, session.cells, place.hosts) if session.rows.search(cell.case)]
    results = {cell: Result(Row(cell.case, cell.case)) for cell in cells}
    first = measure(session, ext, place, list(results.values()))

    lines = []
    for result in sorted(results.values(), key=badness):
        case, ours, (peer, theirs), ratio = result.row.case, summary(result.ext), result.best(), result.ratio()
        lines.append([case, peer, time_text(theirs), time_text(ours), ratio_text(ratio), spread_text(result)])
        report.record(Record("sweep", place.name, case, "ext", case, ours, "us", len(result.ext), ratio, SWEEP_FLOOR))
        report.record(Record("sweep", place.name, case, peer, case, theirs, "us", len(result.ext)))
    header = ["", "best peer", "its time", "ext", "ratio", "spread"]
    report.table(f"The worst cells of seed {session.seed}, {place.name}", header, lines[:LISTED])
    if first:
        mean, low = geometric_mean(first), sum(badness(result) < SWEEP_FLOOR for result in results.values())
        report.paragraph(
            f"Of {len(cells)} cells, {len(first)} have a ratio. Their geometric mean is {three_digits(mean)} "
            f"(at least {SWEEP_MEAN}: {report.verdict(mean >= SWEEP_MEAN)}), "
            f"and {low} are below {SWEEP_FLOOR} (none: {report.verdict(not low)})."
        )
    draw_map(session, place, results)


def run_sweep(session: Session, ext: Contender) -> None:
    for place in (ONE_HOST, TWO_HOSTS):
        if place.hosts in session.hosts:
            sweep(session, ext, place)
