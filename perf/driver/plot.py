"""Draws latency and bandwidth against size with gnuplot."""

from __future__ import annotations

import shutil
import subprocess

from .catalogue import OPERATIONS, SIZES, Row, bandwidth_row, latency_row, size_name, stream_length
from .launch import Place
from .measure import Result, summary
from .report import Report

SETTINGS = """
set terminal svg size 720,440 font "sans,13" background "white" noenhanced
set logscale xy
set grid
set key below Left reverse maxrows 2
set xlabel "bytes per operation"
"""
COLOURS = {"ext": "#0072b2", "best peer": "#d55e00"}


def curves(results: dict[Row, Result], bandwidth: bool) -> list[tuple[str, list[str]]]:
    """The style and the points of each curve that has any."""
    found = []
    for who, colour in COLOURS.items():
        for kind, operation in enumerate(OPERATIONS, start=1):
            points = []
            for size in SIZES:
                result = results.get((bandwidth_row if bandwidth else latency_row)(operation, size))
                if result is None:
                    continue
                time = summary(result.ext) if who == "ext" else result.best()[1]
                if isinstance(time, float):
                    points.append(f"{size} {size * stream_length(size) / time if bandwidth else time}")
            if points:
                style = f'linecolor "{colour}" linewidth 2 dashtype {kind} pointtype {3 + 2 * kind} pointsize 0.6'
                found.append((f'with linespoints {style} title "{operation}, {who}"', points))
    return found


def plot_sizes(report: Report, place: Place, results: list[Result]) -> None:
    if shutil.which("gnuplot") is None:
        report.paragraph("No plots: they need gnuplot (Debian: gnuplot-nox).")
        return
    ticks = ", ".join(f'"{size_name(size)}" {size}' for size in SIZES)
    for name, axis in (("latency", "µs per operation and flush"), ("bandwidth", "MB/s")):
        drawn = curves({result.row: result for result in results}, bandwidth=name == "bandwidth")
        if not drawn:
            continue
        title = f"{name.capitalize()}, {place.name}"
        script = [SETTINGS, f'set title "{title}"', f'set ylabel "{axis}"', f"set xtics ({ticks})"]
        script += [f"set xrange [{SIZES[0]}:{SIZES[-1]}]", "plot " + ", ".join(f"'-' {style}" for style, _ in drawn)]
        script += [line for _, points in drawn for line in (*points, "e")]
        file = f"{name}-{place.name.replace(' ', '-')}.svg"
        with (report.folder / file).open("wb") as image:
            subprocess.run(["gnuplot"], input="\n".join([*script, ""]).encode(), stdout=image, check=True)
        report.paragraph(f"![{title}]({file})")
