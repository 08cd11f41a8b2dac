"""The suite `background`: the figures of perf/background.c, with the default and without the progress thread."""

from __future__ import annotations

from .catalogue import IDLE_PERCENT, LOOP_RATIO
from .launch import TWO_HOSTS, Outcome, progress
from .measure import summary
from .peers import Contender, without_thread
from .report import Record, three_digits, time_text
from .suites import Session

TITLE = "The progress thread at rest, and behind a computation"
LIMIT = 30

FIGURES = {
    "idle": "share of a core that a sleeping rank takes",
    "loop": "a compute loop",
    "rput_behind": "4 MiB MPI_Rput: share of its time that the origin no longer spends in MPI",
    "rput_saved": "4 MiB MPI_Rput: share of its time that is saved in all",
    "rget_behind": "4 MiB MPI_Rget: share of its time that the origin no longer spends in MPI",
    "rget_saved": "4 MiB MPI_Rget: share of its time that is saved in all",
}


def text(label: str, outcome: Outcome) -> str:
    return time_text(outcome) if label == "loop" or isinstance(outcome, str) else f"{three_digits(outcome)}%"


def judge(session: Session, label: str, off: Outcome, on: Outcome) -> list[str]:
    """The goal of a figure, and whether it was met."""
    if label == "idle":
        return [f"under {IDLE_PERCENT}%", session.report.verdict(isinstance(on, float) and on < IDLE_PERCENT)]
    if label == "loop":
        met = isinstance(off, float) and isinstance(on, float) and on < off * LOOP_RATIO
        return [f"under {LOOP_RATIO} times as long", session.report.verdict(met)]
    return ["", ""]


def run_background(session: Session, ext: Contender) -> None:
    labels = [label for label, title in FIGURES.items() if session.rows.search(title) or session.rows.search(label)]
    if not labels or TWO_HOSTS.hosts not in session.hosts:
        return
    contenders = (without_thread(ext), ext)
    samples: dict[tuple[Contender, str], list[Outcome]] = {(c, label): [] for c in contenders for label in labels}
    for turn in range(session.rounds):
        for contender in contenders:
            progress(f"background, round {turn + 1} of {session.rounds}: {contender.name}")
            printed, death = session.launcher.once(contender, TWO_HOSTS, "background", [], LIMIT)
            for label in labels:
                samples[contender, label].append(death or printed.get(label, "printed nothing"))

    lines = []
    for label in labels:
        title, unit = FIGURES[label], "us" if label == "loop" else "percent"
        off, on = (summary(samples[contender, label]) for contender in contenders)
        lines.append([title, text(label, off), text(label, on), *judge(session, label, off, on)])
        for contender, value in zip(contenders, (off, on)):
            record = Record("background", TWO_HOSTS.name, title, contender.name, label, value, unit, session.rounds)
            session.report.record(record)
    session.report.table(f"{TITLE}, {TWO_HOSTS.name}", ["", "no thread", "default", "target", "met"], lines)
