#!/usr/bin/env bash
# The installer's scripts, on stand-ins for Open MPI and its source: what they refuse, advise and pass on.
# test: rows=one
set -euo pipefail
top=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset MPICC CONDA_PREFIX
export OMPI_DOWNLOADS=file://$work/site

# expect STATUS COMMAND...
expect() {
    local status=0
    output=$("${@:2}" 2>&1) || status=$?
    echo "$output"
    [[ $status -eq $1 ]] || { echo "the status is $status, not $1: ${*:2}"; exit 1; }
}

says() {
    grep -Eq -- "$1" <<< "$output" || { echo "no line matches: $1"; exit 1; }
}

# open_mpi FOLDER VERSION [FACT...]
open_mpi() {
    mkdir -p "$1"/{bin,lib}
    printf '%s\n' "path:libdir:$work/$1/lib" "${@:3}" > "$1/facts"
    printf '#!/bin/sh\ncat %s\n' "$work/$1/facts" > "$1/bin/ompi_info"
    # shellcheck disable=SC2016 # the stand-in's argument
    printf '#!/bin/sh\n[ "$1" = --showme:command ] && echo cc || echo "mpicc: Open MPI %s (Language: C)"\n' "$2" \
        > "$1/bin/mpicc"
    chmod +x "$1"/bin/*
}

# source_tree FOLDER MAJOR MINOR RELEASE: its configure lists its arguments.
source_tree() {
    mkdir -p "$1/ompi/mca/osc"
    printf 'major=%s\nminor=%s\nrelease=%s\n' "${@:2}" > "$1/VERSION"
    printf '#!/bin/sh\nprintf "%%s\\n" "$@" > arguments\n' > "$1/configure"
    chmod +x "$1/configure"
}

install=("$top/quickstart" install "$work/prefix")
expect 2 "$top/quickstart" install
says '^usage:'
expect 1 "$top/quickstart" install "$work/two words"
says 'without spaces'
expect 1 "${install[@]}" --with-ompi="$work/absent"
says 'Cannot find .*/absent/bin/mpicc'
expect 1 "${install[@]}" --with-ompi-src=absent.tar.bz2
says "$work/absent.tar.bz2 does not exist"
expect 1 "${install[@]}" MPICC=true
says "not Open MPI's wrapper"
open_mpi old 4.0.5
expect 1 env "PATH=$work/old/bin:$PATH" "${install[@]}"
says 'Open MPI 4.0.5, but ext needs'
open_mpi closed 5.0.7 option:dlopen:no
expect 1 "${install[@]}" --with-ompi="$work/closed"
says 'can load no component'
says 'packaging/open-mpi/add'
open_mpi static 5.0.7
touch static/lib/libmpi.a
expect 1 "${install[@]}" --with-ompi="$work/static"
says 'only static libraries'
[[ ! -e prefix ]]

mkdir -p conda/conda-meta spack/.spack easybuild/easybuild
touch conda/conda-meta/openmpi-4.1.4-build_1.json
expect 0 "$top/config/advise" "$work/conda/bin/mpicc" libucx-dev pkgconf
says "conda install --prefix $work/conda .* openmpi=4.1.4 ucx pkg-config$"
expect 0 "$top/config/advise" "$work/spack/bin/mpicc" make
says 'Spack.* gmake$'
expect 0 "$top/config/advise" "$work/easybuild/bin/mpicc" autoconf automake libucx-dev
says 'modules.*: Autotools UCX$'
expect 0 "$top/config/advise" /opt/site/bin/mpicc libpmix-dev
says 'ask whoever installed it'
expect 1 "$top/config/require" "$work/conda/bin/mpicc" sh no-such-tool nor-this no-such-tool
says 'commands: no-such-tool nor-this$'

# Options come from what ompi_info reports, and those that name libraries stay behind.
open_mpi debug 4.1.4 option:debug:yes options:mpi-max-object-name:99 "config:cli: '--with-cuda=/gone' '--enable-peruse'"
prepare=("$top/config/prepare-headers" "$work/debug/bin/mpicc")
source_tree openmpi-4.1.4 4 1 4
tar -czf right.tar.gz openmpi-4.1.4
for source in openmpi-4.1.4 right.tar.gz; do
    expect 0 "${prepare[@]}" "$work/$source" headers
    output=$(< headers/tree/arguments)
    says '^--enable-debug=yes$'
    says '^--with-max-object-name=99$'
    says '^--enable-peruse$'
    [[ $output != *cuda* && ! -e openmpi-4.1.4/arguments ]]
    rm headers/tree/arguments
done
expect 0 "${prepare[@]}" "$work/right.tar.gz" headers
[[ ! -e headers/tree/arguments ]] # the tree was kept
source_tree openmpi-4.1.5 4 1 5
expect 1 "${prepare[@]}" "$work/openmpi-4.1.5" headers
says 'source of Open MPI 4.1.5, but .* belongs to 4.1.4'
expect 1 "${prepare[@]}" "$work/spack" headers
says "not Open MPI's source"
expect 1 "$top/packaging/open-mpi/add" "$work/spack"
says 'not a source tree of Open MPI'

command -v curl || { echo "skip: needs curl" && exit 77; }
name=openmpi-4.1.4.tar.bz2
expect 1 "$top/config/download-open-mpi" 4.1.4 downloads
says 'Cannot download'
says 'give --with-ompi-src'
expect 1 "$top/config/download-open-mpi" 4.1.99 downloads
says 'No checksum is known'
mkdir -p site/v4.1 scripts
cp right.tar.gz site/v4.1/$name
expect 1 "$top/config/download-open-mpi" 4.1.4 downloads
says 'has the SHA-256 [0-9a-f]{64}, not 92912e17'
[[ ! -e downloads/$name ]]
cp "$top/config/download-open-mpi" scripts
(cd site/v4.1 && sha256sum $name) > scripts/open-mpi.sha256
expect 0 scripts/download-open-mpi 4.1.4 downloads
cmp right.tar.gz downloads/$name
