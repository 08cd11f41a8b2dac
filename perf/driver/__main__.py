"""The command line of perf/run."""

from __future__ import annotations

import argparse
import os
import platform
import random
import re
import subprocess
import sys
from pathlib import Path

from . import background, sweep
from .catalogue import SUITES
from .counts import COUNTING_SUITES
from .launch import Launcher, why_no_test_hosts
from .measure import Selection
from .peers import SetupError, find_ext, install_mpis, installed_mpis, system_mpi
from .report import Report
from .suites import Session, run_suite, select_peers

# The suites that are not a fixed list of timed rows: a title, and the function that runs each.
OTHER_SUITES = {
    "sweep": (sweep.TITLE, sweep.run_sweep),
    "background": (background.TITLE, background.run_background),
    **COUNTING_SUITES,
}
TITLES = {name: suite.title for name, suite in SUITES.items()} | {name: s[0] for name, s in OTHER_SUITES.items()}
DEFAULT_SUITES = ["speed", "sizes"]
ROUNDS = 5
CELLS = 300

DESCRIPTION = """\
Measures ext beside the other one-sided implementations, on two ranks with a core each.
A ratio is the other's time over ours: 2 means twice as fast. The exit status is 1 if ext
crashed, hung or gave wrong data, but not if it only missed a target."""


def absolute(text: str) -> Path:
    return Path(text).resolve()


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text}: {error}") from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="perf/run",
        description=DESCRIPTION,
        epilog="suites:\n" + "\n".join(f"  {name:13}{title}" for name, title in TITLES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("build", metavar="BUILD_DIR", type=absolute, help="where ext was built; programs are compiled below it")
    add("suites", metavar="SUITE", nargs="*", help=f"see below, or all (default: {' '.join(DEFAULT_SUITES)})")
    add("--hosts", type=int, choices=(1, 2), help="only one host, or only two test hosts (default: both)")
    add("--rows", metavar="REGEX", type=pattern, default="", help="only the rows whose title or case matches")
    add("--peers", metavar="REGEX", type=pattern, default="", help="only the peers whose name matches")
    add("--rounds", metavar="N", type=int, help=f"ratios per median (default: {ROUNDS}, or 1 with --ext-only)")
    add("--seed", metavar="N", type=int, default=random.randrange(10**6), help="of the sweep (default: a fresh one)")
    add("--cells", metavar="N", type=int, default=CELLS, help="that the sweep draws per place (default: %(default)s)")
    add("--prefix", metavar="DIR", type=absolute, help="measure the ext installed there instead of the one built")
    add(
        "--output", metavar="DIR", type=absolute, help="for tables, plots and the log (default: BUILD_DIR/perf/results)"
    )
    add(
        "--peer-dir",
        metavar="DIR",
        type=absolute,
        default=os.environ.get("OSC_EXT_PEERS"),
        help="holds a prefix for each further MPI (default: $OSC_EXT_PEERS, or BUILD_DIR/perf/peers)",
    )
    add("--install-peers", action="store_true", help="first put Open MPI 5 and MPICH from conda-forge there")
    add("--selection", metavar="FILE", type=absolute, help="reuse this choice of peers, and add to it what it lacks")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--ext-only", action="store_true", help="run no peer; show their times from --selection, if given")
    mode("--select-only", action="store_true", help="run each peer once, and not ext")

    arguments = parser.parse_intermixed_args()
    arguments.suites = list(TITLES) if arguments.suites == ["all"] else arguments.suites or DEFAULT_SUITES
    for name in set(arguments.suites) - set(TITLES):
        parser.error(f"no suite is called {name}")
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not arguments.build.is_dir():
        parser.error(f"{arguments.build} is not a folder")
    return arguments


def machine() -> str:
    models = re.findall(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{os.cpu_count()} processors ({models[0] if models else platform.machine()}), Linux {platform.release()}"


def open_session(arguments: argparse.Namespace) -> Session:
    work = arguments.build / "perf"
    output, peer_dir = arguments.output or work / "results", arguments.peer_dir or work / "peers"
    if arguments.install_peers:
        install_mpis(peer_dir)
    output.mkdir(parents=True, exist_ok=True)
    session = Session(
        launcher=Launcher(work / "programs", output / "launches.log"),
        report=Report(output),
        selection=Selection(arguments.selection or output / "selection.json", reuse=arguments.selection is not None),
        system=system_mpi(),
        other_mpis=installed_mpis(peer_dir),
        hosts=[arguments.hosts] if arguments.hosts else [1, 2],
        rows=arguments.rows,
        peers=arguments.peers,
        rounds=arguments.rounds or (1 if arguments.ext_only else ROUNDS),
        ext_only=arguments.ext_only,
        seed=arguments.seed,
        cells=arguments.cells,
    )
    libraries = ", ".join(mpi.name for mpi in (session.system, *session.other_mpis))
    session.report.paragraph(f"# ompi-osc-ext on {machine()}\n\nMPI libraries: {libraries}. Rounds: {session.rounds}.")
    reason = why_no_test_hosts() if 2 in session.hosts else None
    if reason is not None:
        session.hosts.remove(2)
        session.report.paragraph(f"Two hosts are skipped: {reason}")
    return session


def run(arguments: argparse.Namespace) -> int:
    session = open_session(arguments)
    report = session.report
    if arguments.select_only:
        for name in arguments.suites:
            if name in SUITES:
                select_peers(session, name)
        print(f"The selection is in {session.selection.path}.")
        return 0

    ext = find_ext(session.system, arguments.build, arguments.prefix)
    for name in arguments.suites:
        if name in SUITES:
            run_suite(session, name, ext)
        else:
            OTHER_SUITES[name][1](session, ext)
    if report.records == 0:
        raise SetupError("no row was chosen")
    report.paragraph(
        f"Targets met: {report.targets - report.missed} of {report.targets}. Failures of ext: {report.failures}."
    )
    print(f"The results and the log of each launch are in {report.folder}.")
    return 1 if report.failures else 0


def main() -> int:
    arguments = parse_arguments()
    try:
        return run(arguments)
    except (SetupError, subprocess.SubprocessError) as error:
        print(f"perf/run: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
