"""Draws latency and bandwidth against size, and the heat map of the sweep, with gnuplot."""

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
HEAT_SETTINGS = """
set terminal svg size 900,620 font "sans,12" background "white" noenhanced
set palette defined (-2 "#d55e00", 0 "#f4f4f4", 2 "#56b4e9")
set cbrange [-2:2]
set cbtics ("0.25" -2, "0.5" -1, "1" 0, "2" 1, "4" 2)
set xlabel "bytes per operation, to the nearest column"
unset key
"""
HEAT_PLOT = (
    "plot $cells using 1:2:(0.48):(0.46):(log($3) / log(2)) with boxxyerror fillstyle solid noborder linecolor palette,"
    " $cells using 1:2:(sprintf($3 < 10 ? '%.2f' : '%.0f', $3)) with labels"
)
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


def draw(report: Report, name: str, title: str, place: Place, script: list[str]) -> None:
    if shutil.which("gnuplot") is None:
        report.paragraph(f"The plot of {name} needs gnuplot (Debian: gnuplot-nox).")
        return
    title, file = f"{title}, {place.name}", f"{name}-{place.name.replace(' ', '-')}.svg"
    text = "\n".join([f'set title "{title}"', *script, ""])
    with (report.folder / file).open("wb") as image:
        subprocess.run(["gnuplot"], input=text.encode(), stdout=image, check=True)
    report.paragraph(f"![{title}]({file})")


def plot_sizes(report: Report, place: Place, results: list[Result]) -> None:
    ticks = ", ".join(f'"{size_name(size)}" {size}' for size in SIZES)
    for name, axis in (("latency", "µs per operation and flush"), ("bandwidth", "MB/s")):
        drawn = curves({result.row: result for result in results}, bandwidth=name == "bandwidth")
        if not drawn:
            continue
        script = [SETTINGS, f'set ylabel "{axis}"', f"set xtics ({ticks})", f"set xrange [{SIZES[0]}:{SIZES[-1]}]"]
        script.append("plot " + ", ".join(f"'-' {style}" for style, _ in drawn))
        script += [line for _, points in drawn for line in (*points, "e")]
        draw(report, name, name.capitalize(), place, script)


def plot_heat_map(
    report: Report, place: Place, columns: list[str], lines: list[str], ratios: dict[tuple[int, int], float]
) -> None:
    """`ratios` are by the index of a column and of a line."""
    script = [HEAT_SETTINGS, f"set xrange [-0.5:{len(columns) - 0.5}]", f"set yrange [{len(lines) - 0.5}:-0.5]"]
    for axis, names in (("x", columns), ("y", lines)):
        script.append(f"set {axis}tics scale 0 ({', '.join(f'{name!r} {i}' for i, name in enumerate(names))})")
    script += ["$cells << END", *(f"{x} {y} {ratio}" for (x, y), ratio in ratios.items()), "END", HEAT_PLOT]
    draw(report, "sweep", "The lowest ratio to the best peer", place, script)
