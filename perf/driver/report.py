"""Tables for the terminal and results.md, and the same figures, one to a line, in results.csv."""

from __future__ import annotations

import csv
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from .launch import Outcome, progress


@dataclass
class Record:
    suite: str
    place: str
    row: str
    implementation: str
    case: str
    value: Outcome  # the median, or why there is none
    unit: str
    launches: int = 1
    ratio: float | None = None
    target: float | None = None


def three_digits(number: float) -> str:
    return f"{number:.3g}" if abs(number) < 999.5 else f"{number:,.0f}"


def time_text(microseconds: Outcome) -> str:
    if isinstance(microseconds, str):
        return microseconds
    for unit, scale in (("s", 1e6), ("ms", 1e3), ("µs", 1)):
        if microseconds >= scale:
            return f"{three_digits(microseconds / scale)} {unit}"
    return f"{three_digits(microseconds * 1e3)} ns"


def markdown(header: list[str], rows: list[list[str]]) -> str:
    """Aligned, so that it reads in a terminal too. Columns that are empty throughout are left out."""
    columns = [column for column in zip(header, *rows) if any(column[1:])]
    widths = [max(3, *map(len, column)) for column in columns]
    lines = [
        [cell.rjust(width) if i else cell.ljust(width) for i, (cell, width) in enumerate(zip(line, widths))]
        for line in zip(*columns)
    ]
    lines.insert(1, ["-" * (width - 1) + (":" if i else "-") for i, width in enumerate(widths)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


class Report:
    """Writes as it goes, so that an interrupted run keeps what it has."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.records = 0
        self.targets = 0
        self.missed = 0
        self.failures = 0  # of ext
        (folder / "results.md").write_text("")
        (folder / "results.csv").write_text(",".join(field.name for field in fields(Record)) + "\n")

    def paragraph(self, text: str) -> None:
        progress("")
        print(text, end="\n\n", flush=True)
        with (self.folder / "results.md").open("a", encoding="utf-8") as file:
            print(text, end="\n\n", file=file)

    def table(self, title: str, header: list[str], rows: list[list[str]]) -> None:
        self.paragraph(f"## {title}\n\n{markdown(header, rows)}")

    def record(self, record: Record) -> None:
        self.records += 1
        self.failures += record.implementation == "ext" and isinstance(record.value, str)
        with (self.folder / "results.csv").open("a", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerow(astuple(record))

    def verdict(self, met: bool) -> str:
        self.targets += 1
        self.missed += not met
        return "yes" if met else "NO"
