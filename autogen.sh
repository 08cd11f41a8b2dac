#!/bin/sh
# Generates ./configure in a clone. A release tarball has it already.
set -eu
cd "$(dirname "$0")"
config/require "$(command -v mpicc)" autoreconf automake libtoolize pkg-config
exec autoreconf --install --force
