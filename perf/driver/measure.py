"""The method. The machine's speed changes from one second to the next, so only times that were taken close together are
compared. One try of each peer picks the two fastest for each row. In each round, those and ext then run the row one
straight after the other, which gives a ratio. A row's ratio is the median over the rounds."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from .catalogue import Row
from .launch import Launcher, Outcome, Place, progress
from .peers import Contender

FINALISTS = 2


def fastest_first(outcomes: dict[str, Outcome]) -> list[tuple[str, float]]:
    return sorted(((name, time) for name, time in outcomes.items() if isinstance(time, float)), key=lambda t: t[1])


def summary(samples: list[Outcome]) -> Outcome:
    """The median, unless any launch failed."""
    failures = [sample for sample in samples if isinstance(sample, str)]
    return failures[0] if failures else median(float(sample) for sample in samples)


@dataclass
class Result:
    row: Row
    trials: dict[str, Outcome] = field(default_factory=dict)  # each rival's one launch
    ext: list[Outcome] = field(default_factory=list)
    rivals: dict[str, list[Outcome]] = field(default_factory=dict)

    def medians(self) -> dict[str, Outcome]:
        """A rival that crashed or hung in some launches is judged by the others, so that ext gains nothing by it."""
        medians = {}
        for name, samples in self.rivals.items():
            times = [sample for sample in samples if not isinstance(sample, str)]
            medians[name] = median(times) if times and "wrong data" not in samples else summary(samples)
        return medians

    def finalists(self) -> list[str]:
        """A finalist that fails gives its place to the next."""
        out = {name for name, outcome in self.medians().items() if isinstance(outcome, str)}
        return [name for name, _ in fastest_first(self.trials) if name not in out][:FINALISTS]

    def start_again(self) -> None:
        """Takes the rounds so far as the selection."""
        self.trials, self.ext, self.rivals = self.medians(), [], {}

    def ratios(self, rival: str) -> list[float]:
        """One for each round. A rival that took another's place has only the last rounds."""
        pairs = zip(reversed(self.rivals.get(rival, [])), reversed(self.ext))
        return [theirs / ours for theirs, ours in pairs if isinstance(theirs, float) and isinstance(ours, float)]

    def ratio(self) -> float | None:
        rival, theirs = self.best()
        rough = self.ratio_to(theirs)
        return median(self.ratios(rival)) if rough is not None and self.ratios(rival) else rough

    def spread(self) -> tuple[float, float] | None:
        """The range that holds the middle half of the rounds' ratios."""
        ratios = self.ratios(self.best()[0])
        if len(ratios) < 2:
            return None
        low, _, high = quantiles(ratios, method="inclusive")
        return low, high

    def best(self) -> tuple[str, Outcome]:
        """The rival against which ext does worst in the rounds, or the fastest of the selection if only ext ran."""
        outcomes = self.medians() or self.trials
        ranking = sorted(fastest_first(outcomes), key=lambda rival: median(self.ratios(rival[0]) or [0]))
        if ranking:
            return ranking[0]
        return ("none", ", ".join(sorted({str(reason) for reason in outcomes.values()})) or "not run")

    def ratio_to(self, baseline: Outcome) -> float | None:
        ours = summary(self.ext)
        return baseline / ours if isinstance(baseline, float) and isinstance(ours, float) else None


class Selection:
    """Each peer's first time on each row, kept in a file so that later runs can go straight to the rounds."""

    def __init__(self, path: Path, reuse: bool) -> None:
        self.path = path
        self.trials: dict[str, dict[str, Outcome]] = json.loads(path.read_text()) if reuse and path.exists() else {}

    def of(self, place: Place, row: Row) -> dict[str, Outcome]:
        return self.trials.setdefault(f"{place.name}: {row.program} {row.baseline}", {})

    def save(self) -> None:
        self.path.write_text(json.dumps(self.trials, indent=1) + "\n")


@dataclass
class Race:
    """One suite in one place."""

    launcher: Launcher
    label: str
    place: Place
    limit: int
    results: list[Result]

    def run(self, contender: Contender, work: list[tuple[str, str]]) -> dict[tuple[str, str], Outcome]:
        """`work` holds pairs of a program and a case. A launch has one program."""
        launches: dict[str, list[str]] = defaultdict(list)
        for program, case in dict.fromkeys(work):
            launches[program].append(case)
        outcomes: dict[tuple[str, str], Outcome] = {}
        for program, cases in launches.items():
            measured = self.launcher.cases(contender, self.place, program, cases, self.limit)
            outcomes.update(((program, case), outcome) for case, outcome in measured.items())
        return outcomes

    def select(self, peers: list[Contender], selection: Selection) -> None:
        """Measures what the selection lacks."""
        for peer in peers:
            progress(f"{self.label}, {self.place.name}: selection, {peer.name}")
            rows = [r.row for r in self.results if peer.name not in selection.of(self.place, r.row)]
            outcomes = self.run(peer, [(row.program, row.baseline) for row in rows])
            self.launcher.dismiss_all()
            for row in rows:
                selection.of(self.place, row)[peer.name] = outcomes[row.program, row.baseline]
            if rows:
                selection.save()

    def recall(self, peers: list[Contender], selection: Selection) -> None:
        for result in self.results:
            known = selection.of(self.place, result.row)
            result.trials = {peer.name: known[peer.name] for peer in peers if peer.name in known}

    def ext_turn(self, ext: Contender, results: list[Result], with_baselines: bool) -> None:
        work = []
        for result in results:
            cases = (result.row.baseline, result.row.case) if with_baselines else (result.row.case,)
            work += [(result.row.program, case) for case in cases]
        outcomes = self.run(ext, work)
        for result in results:
            result.ext.append(outcomes[result.row.program, result.row.case])
            if with_baselines:
                result.rivals.setdefault(ext.name, []).append(outcomes[result.row.program, result.row.baseline])

    def rival_turn(self, rival: Contender, results: list[Result]) -> None:
        """A rival runs the rows for which it is a finalist, or all if there was no selection."""
        results = [r for r in results if not r.trials or rival.name in r.finalists()]
        outcomes = self.run(rival, [(r.row.program, r.row.baseline) for r in results])
        for result in results:
            result.rivals.setdefault(rival.name, []).append(outcomes[result.row.program, result.row.baseline])

    def round(self, stage: str, ext: Contender, rivals: list[Contender], with_baselines: bool = False) -> None:
        """Each round has launches of its own, and every other one goes in reverse order.

        Only `bench` can stand by, so the other programs go launch by launch.
        """
        progress(f"{self.label}, {self.place.name}: {stage}, rows: {len(self.results)}")
        groups: dict[str | Row, list[Result]] = defaultdict(list)
        for result in self.results:
            groups[result.row if result.row.program == "bench" else result.row.program].append(result)
        for results in groups.values():
            turns = [partial(self.ext_turn, ext, results, with_baselines)]
            turns += [partial(self.rival_turn, rival, results) for rival in rivals]
            for turn in reversed(turns) if len(results[0].ext) % 2 else turns:
                turn()
        failures = self.launcher.dismiss_all()
        for result in self.results:
            result.ext[-1] = failures.get(result.row.case, failures.get(result.row.baseline, result.ext[-1]))
