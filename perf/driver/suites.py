"""Runs the timed suites of the catalogue and reports them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .catalogue import SUITES, Rival, Suite
from .launch import Launcher, Place
from .measure import Race, Result, Selection, summary
from .peers import Contender, Mpi, contenders_of, with_shared_windows, without_thread
from .plot import plot_sizes
from .report import Record, Report, three_digits, time_text


@dataclass
class Session:
    """What the command line chose."""

    launcher: Launcher
    report: Report
    selection: Selection
    system: Mpi
    other_mpis: list[Mpi]
    hosts: list[int]
    rows: re.Pattern[str]
    peers: re.Pattern[str]
    rounds: int
    ext_only: bool
    seed: int
    cells: int

    def rivals(self, rival: Rival) -> list[Contender]:
        if rival in (Rival.EXT, Rival.NO_THREAD):
            return []
        if rival is Rival.WITHOUT_EXT:
            return [Contender(self.system.name, self.system)]
        if rival is Rival.SYSTEM_PEERS:
            found = with_shared_windows(self.system)
        elif rival is Rival.OWN_PEERS:
            found = contenders_of(self.system)
        else:
            found = [contender for mpi in (self.system, *self.other_mpis) for contender in contenders_of(mpi)]
        return [contender for contender in found if self.peers.search(contender.name)]


def has_peers(suite: Suite) -> bool:
    return suite.rival in (Rival.PEERS, Rival.SYSTEM_PEERS)


def races(session: Session, name: str) -> list[Race]:
    suite = SUITES[name]
    rows = [row for row in suite.rows if session.rows.search(row.title) or session.rows.search(row.case)]
    found = []
    for place in suite.places:
        results = [Result(row) for row in rows if place.hosts == 1 or not row.one_host_only]
        if results and place.hosts in session.hosts:
            found.append(Race(session.launcher, name, place, suite.limit, results))
    return found


def select_peers(session: Session, name: str) -> None:
    """Only the selection, with each peer's times."""
    suite = SUITES[name]
    peers = session.rivals(suite.rival)
    for race in races(session, name) if has_peers(suite) else []:
        race.select(peers, session.selection)
        race.recall(peers, session.selection)
        lines = [[r.row.title, *(time_text(r.trials[peer.name]) for peer in peers)] for r in race.results]
        session.report.table(f"{suite.title}, {race.place.name}", ["", *(peer.name for peer in peers)], lines)


def run_suite(session: Session, name: str, ext: Contender) -> None:
    suite = SUITES[name]
    rivals = [without_thread(ext)] if suite.rival is Rival.NO_THREAD else session.rivals(suite.rival)
    for race in races(session, name):
        if has_peers(suite):
            if not session.ext_only:
                race.select(rivals, session.selection)
            race.recall(rivals, session.selection)
        for turn in range(session.rounds):
            racing = [] if session.ext_only and has_peers(suite) else rivals
            race.round(f"round {turn + 1} of {session.rounds}", ext, racing, with_baselines=suite.rival is Rival.EXT)

        if name == "speed" and rivals and not session.ext_only:
            report_every_peer(session.report, race.place, race.results)
        report_race(session, name, race)
        if name == "sizes":
            plot_sizes(session.report, race.place, race.results)


def ratio_text(ratio: float | None) -> str:
    return "" if ratio is None else three_digits(ratio)


def spread_text(result: Result) -> str:
    return " to ".join(map(three_digits, result.spread() or ()))


def report_every_peer(report: Report, place: Place, results: list[Result]) -> None:
    names = [name for name in results[0].trials if any(isinstance(r.trials[name], float) for r in results)]
    lines = [[r.row.title, *(ratio_text(r.ratio_to(r.trials[name])) or "-" for name in names)] for r in results]
    report.table(f"Each peer's time in the selection over that of ext, {place.name}", ["", *names], lines)


def report_race(session: Session, name: str, race: Race) -> None:
    suite, report, place = SUITES[name], session.report, race.place
    lines = []
    for result in race.results:
        row, ours = result.row, summary(result.ext)
        best, theirs = result.best()
        ratio, target = result.ratio(), row.target(place)
        met = ""
        if target is not None and ratio is not None:
            met = report.verdict(ratio <= target if suite.ceiling else ratio >= target)
        elif target is not None and isinstance(ours, str):
            met = report.verdict(False)
        peer = best if has_peers(suite) else ""
        figures = [time_text(theirs), time_text(ours), ratio_text(ratio), spread_text(result), ratio_text(target)]
        lines.append([row.title, peer, *figures, met])

        report.record(Record(name, place.name, row.title, "ext", row.case, ours, "us", len(result.ext), ratio, target))
        for rival, outcome in (result.trials | result.medians()).items():
            launches = len(result.rivals.get(rival, [outcome]))
            report.record(Record(name, place.name, row.title, rival, row.baseline, outcome, "us", launches))

    peer_heading = "best peer in an earlier run" if session.ext_only else "best peer"
    header = ["", peer_heading, *suite.headings, "ratio", "spread", "at most" if suite.ceiling else "target", "met"]
    report.table(f"{suite.title}, {place.name}", header, lines)
