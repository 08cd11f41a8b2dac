"""The implementations that take part: ext, and the peers that are installed."""

from __future__ import annotations

import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]

COMPONENTS = ("sm", "rdma", "ucx", "pt2pt")
CONDA_PACKAGES = {"openmpi5": ["openmpi=5", "ucx"], "mpich": ["mpich"]}


class SetupError(Exception):
    """Something that the run needs is missing."""


@dataclass(frozen=True)
class Mpi:
    name: str
    bin: Path
    is_mpich: bool = False
    components: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Contender:
    name: str
    mpi: Mpi
    osc: str | None = None  # the value of --mca osc
    variables: tuple[str, ...] = ()  # NAME=VALUE, for each rank
    mpix_flags: tuple[str, ...] = ()  # compile and link with the MPIX_ calls

    @property
    def is_ext(self) -> bool:
        return self.osc == "ext"


def open_mpi(folder: Path) -> Mpi:
    info = subprocess.run([folder / "ompi_info", "--parsable"], capture_output=True, text=True, check=True).stdout
    version = re.findall(r"^ompi:version:full:(.*)$", info, re.MULTILINE)[0]
    return Mpi(f"ompi-{version}", folder, components=tuple(c for c in COMPONENTS if f"mca:osc:{c}:" in info))


def mpich(folder: Path) -> Mpi:
    info = subprocess.run([folder / "mpichversion"], capture_output=True, text=True, check=True).stdout
    version = re.findall(r"Version:\s*(\S+)", info)[0]
    return Mpi(f"mpich-{version}", folder, is_mpich=True, link_flags=(f"-Wl,-rpath,{folder.parent / 'lib'}",))


def system_mpi() -> Mpi:
    info = shutil.which("ompi_info")
    if info is None:
        raise SetupError("Open MPI is not on PATH")
    return open_mpi(Path(info).parent)


def installed_mpis(folder: Path) -> list[Mpi]:
    """Each subfolder is the prefix of an Open MPI or an MPICH."""
    found = [open_mpi(tool.parent) for tool in sorted(folder.glob("*/bin/ompi_info"))]
    return found + [mpich(tool.parent) for tool in sorted(folder.glob("*/bin/mpichversion"))]


def install_mpis(folder: Path) -> None:
    if shutil.which("micromamba") is None:
        raise SetupError("installing the peers needs micromamba")
    for name, packages in CONDA_PACKAGES.items():
        if not (folder / name / "bin/mpicc").exists():
            command = ["micromamba", "create", "--yes", "--prefix", str(folder / name), "--channel", "conda-forge"]
            subprocess.run(command + packages, check=True)


def contenders_of(mpi: Mpi) -> list[Contender]:
    if mpi.is_mpich:
        return [Contender(mpi.name, mpi)]
    return [Contender(f"{mpi.name}/{component}", mpi, component) for component in mpi.components]


def with_shared_windows(mpi: Mpi) -> list[Contender]:
    """Real programs also make shared windows, which only sm serves."""
    return [replace(c, name=f"{c.name}+sm", osc=f"sm,{c.osc}") for c in contenders_of(mpi) if c.osc != "sm"]


def without_thread(ext: Contender) -> Contender:
    return replace(ext, name="ext, no thread", variables=(*ext.variables, "OMPI_MCA_osc_ext_progress_thread=0"))


def find_ext(mpi: Mpi, build: Path, prefix: Path | None) -> Contender:
    if prefix is None:
        include, library = TOP / "ompi-osc-ext/mpix", build / "ompi-osc-ext/.libs"
        components = library
    else:
        include, library, components = prefix / "include", prefix / "lib", prefix / "lib/openmpi"
    if not (components / "mca_osc_ext.so").exists():
        raise SetupError(f"{components} has no mca_osc_ext.so: build ext first")
    paths = subprocess.run(
        [mpi.bin / "ompi_info", "--path", "pkglibdir", "--parsable"], capture_output=True, text=True, check=True
    )
    stock = paths.stdout.strip().split(":", 2)[2]
    return Contender(
        "ext",
        mpi,
        "ext",
        variables=(f"OMPI_MCA_mca_base_component_path={components}:{stock}",),
        mpix_flags=("-DWITH_MPIX", f"-I{include}", f"-L{library}", f"-Wl,-rpath,{library}", "-lompi-osc-ext"),
    )
