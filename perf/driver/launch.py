"""Starts a program on a contender and reads its figures. A crash or a hang costs only the case that had it."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Union

from .peers import TOP, Contender, SetupError
from .programs import PERF, SOURCES, executable, script
from .standby import Standby

# Under test/cluster/run the hosts are a cluster's, and its launcher stands in for that of the test hosts.
ON_CLUSTER = "OSC_EXT_CLUSTER" in os.environ
HOSTS = TOP / ("test/cluster/launch" if ON_CLUSTER else "test/tools/hosts")

# The cases of a program that is timed from outside, by perf/stopwatch.
WHOLE_LAUNCH = ["launch"]

MULTIPLE = "multiple/"  # before a case that runs under MPI_THREAD_MULTIPLE

AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
START_SECONDS = 10

# A figure, or the reason why there is none.
Outcome = Union[float, str]


@dataclass(frozen=True)
class Place:
    name: str
    hosts: int = 1
    variables: tuple[str, ...] = ()


ONE_HOST = Place("one host")
TWO_HOSTS = Place("two hosts", hosts=2)
UCX_ON_ONE_HOST = Place(
    "one host through UCX", variables=("UCX_TLS=posix,sysv,self", "OMPI_MCA_osc_ext_shared_memory=0")
)

EMULATED_RMA = Place("two hosts, with UCX's emulated atomics", hosts=2, variables=("OMPI_MCA_osc_ext_ucx_rma=always",))

OPEN_MPI_PARAMETERS = {
    "pml": "ob1",
    "btl": "^uct,openib,ofi",  # as Debian has it; ofi alone adds a second to each launch
    "opal_common_ucx_tls": "any",  # without these two, osc/ucx insists on InfiniBand
    "opal_common_ucx_devices": "any",
    "odls_base_sigkill_timeout": "0",
}


def two_cores() -> list[int]:
    """Two processors that we may use and that are not threads of one core."""
    by_core: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        by_core.setdefault(Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text(), cpu)
    if len(by_core) < 2:
        raise SetupError("the benchmarks need two cores")
    return list(by_core.values())[:2]


def why_no_test_hosts() -> str | None:
    if ON_CLUSTER:
        return None
    done = subprocess.run([HOSTS, "2", "true"], capture_output=True, text=True, timeout=30, check=False)
    return None if done.returncode == 0 else done.stderr.strip() or f"{HOSTS} failed"


def mpirun(contender: Contender, place: Place, ranks: int) -> list[str]:
    if contender.mpi.is_mpich:
        command = [str(contender.mpi.bin / "mpiexec"), "-n", str(ranks)]
        if place.hosts == 1:
            return command
        script = 'exec "$0" -launcher rsh -launcher-exec "$HOSTS_AGENT" -hosts "$HOSTS_LIST" "$@"'
        return ["sh", "-c", script, *command]
    parameters = dict(OPEN_MPI_PARAMETERS)
    if ON_CLUSTER:  # the site's choice, since osc/rdma reaches a fabric only through a btl
        del parameters["pml"], parameters["btl"]
    if contender.osc is not None:
        parameters["osc"] = contender.osc
    binding = "core" if ON_CLUSTER and ranks == 2 else "none"
    command = [str(contender.mpi.bin / "mpirun"), "-n", str(ranks), "--bind-to", binding]
    if ranks > 2:
        command.append("--oversubscribe")
        parameters["mpi_yield_when_idle"] = "1"
    if place.hosts > 1:
        command += ["--map-by", "node"]
    return command + [word for pair in parameters.items() for word in ("--mca", *pair)]


def parse(output: str) -> dict[str, Outcome]:
    """Programs print `LABEL: NUMBER UNIT...` or `LABEL: failed: REASON`."""
    figures = re.findall(r"^(\S+): (-?[0-9][0-9.e+-]*) (?:us|bytes|messages|percent)\b", output, re.MULTILINE)
    outcomes: dict[str, Outcome] = {label: float(number) for label, number in figures}
    outcomes.update(re.findall(r"^(\S+): failed: (.*)$", output, re.MULTILINE))
    return outcomes


def cause_of_death(status: int, output: str) -> str:
    if status in (124, 137, -9) or "Alarm clock" in output:
        return "hung"
    return "wrong data" if "wrong data" in output or "wrong answer" in output else "crashed"


class Launcher:
    def __init__(self, programs: Path, log: Path) -> None:
        self.programs = programs
        self.log = log
        self.cores = "" if ON_CLUSTER else ",".join(map(str, two_cores()))
        self.standbys: dict[tuple[Contender, Place, bool], Standby] = {}
        log.write_text("")

    def prefix(self, contender: Contender, place: Place, ranks: int, timed: bool) -> list[str]:
        """The words that go in front of a program. Only two ranks get cores of their own."""
        hosts = [str(HOSTS), str(place.hosts)] if place.hosts > 1 or ON_CLUSTER else []
        stopwatch = [str(PERF / "stopwatch"), *WHOLE_LAUNCH] if timed else []
        pin = [str(PERF / "pin"), self.cores] if ranks == 2 and self.cores else []
        variables = ["env", *contender.variables, *place.variables]
        # A cluster's launcher takes mpirun's words, and the making of test hosts is not to be timed.
        front = stopwatch + hosts if ON_CLUSTER else hosts + stopwatch
        return front + mpirun(contender, place, ranks) + variables + pin

    def execute(self, command: list[str], seconds: int, variables: dict[str, str]) -> tuple[dict[str, Outcome], str]:
        """Returns what the command printed and, if it failed, how."""
        start = time.monotonic()
        done = subprocess.run(
            ["timeout", "-k", "2", str(seconds), *command],
            env=os.environ | AS_ROOT | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        output = done.stdout + done.stderr
        return parse(done.stdout), self.conclude(command, variables, start, output, done.returncode)

    def conclude(self, command: list[str], variables: dict[str, str], start: float, output: str, status: int) -> str:
        """Writes a launch to the log. If it failed, returns how."""
        with self.log.open("a") as log:
            words = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
            print("$", *words, shlex.join(command), file=log)
            print(f"{output}exit status {status} after {time.monotonic() - start:.1f} s\n", file=log)
        return cause_of_death(status, output) if status else ""

    def dismiss(self, standby: Standby, patiently: bool) -> str:
        status = standby.end(patiently)
        return self.conclude(standby.command, standby.variables, standby.started, standby.output, status)

    def turn(self, contender: Contender, place: Place, case: str, limit: int) -> Outcome:
        """Runs a case of the program `bench`, in a launch that then stands by.

        A peer gets a second try at a case that ended its launch, because the cause may have been an earlier case.
        """
        key = contender, place, case.startswith(MULTIPLE)
        is_new = key not in self.standbys
        if is_new:
            program = executable("bench", contender, self.programs)
            command = [*self.prefix(contender, place, 2, timed=False), str(program), MULTIPLE * key[2] + "-"]
            self.standbys[key] = Standby(command, AS_ROOT | {"BENCH_LIMIT": str(limit)})
        printed = parse(self.standbys[key].ask(case, limit + 2 + is_new * START_SECONDS))
        if case in printed:
            return printed[case]
        death = self.dismiss(self.standbys.pop(key), patiently=False) or "printed nothing"
        return death if is_new or contender.is_ext else self.turn(contender, place, case, limit)

    def dismiss_all(self) -> dict[str, str]:
        """Ends the launches that stand by. ext must end cleanly: if not, returns how it failed, by its last case."""
        failures = {}
        for (contender, _, _), standby in self.standbys.items():
            death = self.dismiss(standby, patiently=True)
            if death and contender.is_ext and ": failed: " not in standby.output:
                failures[standby.cases[-1]] = f"{death} at the end"
        self.standbys.clear()
        return failures

    def once(
        self, contender: Contender, place: Place, program: str, arguments: list[str], limit: int, ranks: int = 2
    ) -> tuple[dict[str, Outcome], str]:
        prefix = self.prefix(contender, place, ranks, timed=arguments == WHOLE_LAUNCH)
        if program not in SOURCES:
            command, limit = script(program, limit)
            return self.execute(command, limit + 60, {"MPIRUN": " ".join(prefix), "TIMEOUT": str(limit)})
        command = [*prefix, str(executable(program, contender, self.programs)), *arguments]
        return self.execute(command, 5 + limit + limit * len(arguments) // 3, {"BENCH_LIMIT": str(limit)})

    def cases(
        self, contender: Contender, place: Place, program: str, cases: list[str], limit: int
    ) -> dict[str, Outcome]:
        """Runs all the cases in as few launches as their failures allow.

        A peer gets a second try at a case that ended its launch, because the cause may have been an earlier case or
        the launcher. ext gets none, and must also end cleanly.
        """
        if program == "bench":
            return {case: self.turn(contender, place, case, limit) for case in cases}
        outcomes: dict[str, Outcome] = {}
        tried = set(cases) if contender.is_ext or cases == WHOLE_LAUNCH else set()
        while cases:
            printed, death = self.once(contender, place, program, cases, limit)
            outcomes.update((case, printed[case]) for case in cases if case in printed)
            missing = [case for case in cases if case not in printed]
            if not missing:
                if death and cases[-1] in tried and all(isinstance(outcome, float) for outcome in printed.values()):
                    outcomes[cases[-1]] = f"{death} at the end"
            elif missing[0] in tried:
                outcomes[missing.pop(0)] = death or "printed nothing"
            else:
                tried.add(missing[0])
            cases = missing
        return outcomes


def progress(text: str) -> None:
    """One line that is overwritten on a terminal. An empty text clears it."""
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
    elif text:
        print(text, file=sys.stderr, flush=True)
