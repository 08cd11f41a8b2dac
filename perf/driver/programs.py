"""Compiles the benchmark programs, with the same compiler and flags for every MPI."""

from __future__ import annotations

import hashlib
import os
import subprocess
from pathlib import Path

from .peers import TOP, Contender, SetupError

PERF = TOP / "perf"
CLIENTS = TOP / "test/clients"

NWCHEM_LIMIT = 90  # seconds, several times what a sound run takes

SOURCES = {
    "bench": [f"bench/{file.name}" for file in sorted(PERF.glob("bench/*.c")) if file.name != "mpix.c"],
    "background": ["background.c"],
    "wavefront": ["apps/wavefront.c", "apps/app.c", "apps/mailbox.c"],
    "queue": ["apps/queue.c", "apps/app.c", "apps/mailbox.c"],
    "fields": ["apps/fields.c", "apps/app.c"],
    "ghost": ["apps/ghost.c", "apps/app.c"],
    "stagger": ["apps/stagger.c", "apps/app.c"],
    "kmers": ["../examples/kmers.c"],
    "census": ["census.c"],
    "empty": ["empty.c"],
    "petsc_ghost": ["petsc_ghost.c"],
    "tiles": ["../test/clients/global-arrays/tiles.c"],
}


def script(program: str, limit: int) -> tuple[list[str], int]:
    """A program without sources here launches itself through MPIRUN. Returns its command and its time limit."""
    if program == "nwchem":
        return [str(CLIENTS / "nwchem/solve"), str(PERF / "water_dimer.nw")], NWCHEM_LIMIT
    return [str(CLIENTS / program / "run")], limit


def output_of(command: list[str]) -> str:
    # The wrappers from conda-forge would otherwise call a compiler of conda's own.
    environment = os.environ | {"OMPI_CC": "cc", "MPICH_CC": "cc"}
    done = subprocess.run(command, cwd=PERF, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SetupError(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def executable(program: str, contender: Contender, folder: Path) -> Path:
    """Returns the program as built for a contender, and compiles it if a source is newer."""
    sources = list(SOURCES[program])
    flags = [*contender.mpi.link_flags, *contender.mpix_flags]
    if program == "bench" and contender.is_ext:
        sources.append("bench/mpix.c")
    if program == "petsc_ghost":
        flags += output_of(["pkg-config", "--cflags", "--libs", "petsc"]).split()
    if program == "tiles":
        flags += (CLIENTS / "global-arrays/libraries").read_text().split()
    command = [str(contender.mpi.bin / "mpicc"), "-O2", "-g", "-pthread", *sources, *flags]

    digest = hashlib.sha256(" ".join(command).encode()).hexdigest()[:8]
    path = folder / f"{program}-{'ext' if contender.is_ext else contender.mpi.name}-{digest}"
    inputs = [PERF / source for source in sources] + list(PERF.glob("*/*.h"))
    if not path.exists() or path.stat().st_mtime < max(file.stat().st_mtime for file in inputs):
        folder.mkdir(parents=True, exist_ok=True)
        output_of([*command, "-o", str(path)])
    return path
