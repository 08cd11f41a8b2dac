"""The Spack package, for Spack 1.0 or later. It builds the clone that holds this file."""

from __future__ import annotations

from pathlib import Path

from spack.package import EnvironmentModifications, conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage


class OmpiOscExt(AutotoolsPackage):  # type: ignore[misc]
    """A loadable one-sided communication component for Open MPI, with notified access."""

    git = Path(__file__).resolve().parents[6].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("fortran", default=True, description="Build the Fortran bindings")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    for tool in ("autoconf", "automake", "libtool", "m4", "pkgconfig"):
        depends_on(tool, type="build")
    # These make Open MPI's internal headers from its source.
    for tool in ("bzip2", "curl", "cxx", "perl"):
        depends_on(tool, type="build")
    depends_on("openmpi@4.1:5.0", type=("build", "link", "run"))
    depends_on("ucx@1.13:")

    conflicts("platform=darwin", msg="ext runs only on Linux")

    def configure_args(self) -> list[str]:
        return [
            f"--with-ompi={self.spec['openmpi'].prefix}",
            f"--with-ucx={self.spec['ucx'].prefix}",
            "--with-ompi-src=download",
            "--disable-python",
            *self.enable_or_disable("fortran"),
        ]

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        # A list of paths would lose the two words, which Open MPI expands. activate.sh tells why the name is long.
        env.set("OMPI_MCA_opal_mca_base_component_path", f"{self.prefix.lib.openmpi}:SYSTEM_DEFAULT:USER_DEFAULT")
