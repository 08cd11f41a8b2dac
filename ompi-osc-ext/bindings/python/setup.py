"""Builds the module for pip, against the installed ompi-osc-ext that pkg-config finds and against its Open MPI."""

import shlex
import subprocess
from glob import glob

from setuptools import Extension, setup


def output_of(*command: str) -> list[str]:
    try:
        return shlex.split(subprocess.check_output(command, text=True))
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(
            f"{error}\nInstall ompi-osc-ext first, and put its folder lib/pkgconfig on PKG_CONFIG_PATH."
        ) from error


def package(option: str) -> list[str]:
    return output_of("pkg-config", option, "ompi-osc-ext")


mpicc = package("--variable=mpicc")
if not mpicc:
    raise SystemExit("The installed ompi-osc-ext is older than this module: install this release first.")

setup(
    version=package("--modversion")[0],
    py_modules=["mpix_osc_ext"],
    ext_modules=[
        Extension(
            "_mpix_osc_ext",
            sorted(glob("*.c")),
            depends=sorted(glob("*.h")),
            extra_compile_args=["-fvisibility=hidden", "-flto=auto", "-fno-plt"]
            + package("--cflags")
            + output_of(*mpicc, "--showme:compile"),
            extra_link_args=["-flto=auto"] + package("--libs") + output_of(*mpicc, "--showme:link"),
        )
    ],
    # What an earlier build has left may be for another installation.
    options={"build_ext": {"force": True}},
)
