# A conda package of this tree, for one release of conda-forge's Open MPI:
#
#   rattler-build build --recipe packaging/conda --output-dir /tmp/packages --variant openmpi=5.0.7
#
# The headers are made from Open MPI's source, which is downloaded unless $OMPI_SOURCE names a tarball or folder.
package:
  name: ompi-osc-ext
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    env:
      OMPI_SOURCE: ${{ env.get("OMPI_SOURCE", default="download") }}
    content:
      - export OMPI_CC="$CC" OMPI_FC="$FC"
      - unset CC
      - ./autogen.sh
      - mkdir build-ext && cd build-ext
      - ../configure --prefix="$PREFIX" --with-ompi="$PREFIX" --with-ucx="$PREFIX" --with-ompi-src="$OMPI_SOURCE" --enable-fortran --disable-python
      - make -j"$CPU_COUNT" install SUBDIRS="ompi-osc-ext ompi-osc-ext/bindings ompi-osc-ext/tools docs examples"
      - rm "$PREFIX"/lib/libompi-osc-ext*.la "$PREFIX"/lib/openmpi/mca_osc_ext.la
      # The component is in Open MPI's own folder, so nothing has to be activated.
      - rm "$PREFIX"/share/ompi-osc-ext/activate.sh "$PREFIX"/share/modulefiles/ompi-osc-ext

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('fortran') }}
    - autoconf
    - automake
    - binutils
    - bzip2
    - curl
    - gxx
    - libtool
    - make
    - perl
    - pkg-config
    - xz
  host:
    - openmpi ${{ openmpi }}.*
    - ucx
  run:
    # Internal interfaces may change in any release.
    - ${{ pin_compatible('openmpi', lower_bound='x.x.x', upper_bound='x.x.x') }}
    - ${{ pin_compatible('ucx', lower_bound='x.x', upper_bound='x') }}

tests:
  - script:
      - export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
      - timeout 120 mpirun -n 2 --oversubscribe ompi-osc-ext-info >findings
      - grep 'found with the paths as they are here' findings
      - timeout 120 mpirun -n 2 --oversubscribe --mca osc ext "$PREFIX"/libexec/ompi-osc-ext/examples/halo 10

about:
  summary: A one-sided communication component for Open MPI, with notified access
  license: BSD-3-Clause
  license_file: LICENSE
