#!/bin/sh
# Generates ./configure in a clone. A release tarball has it already.
set -eu
cd "$(dirname "$0")"
for need in autoreconf:autoconf automake:automake libtoolize:libtool pkg-config:pkgconf; do
    if ! command -v "${need%:*}" >/dev/null; then
        echo "autogen.sh: ${need%:*} is missing (Debian package: ${need#*:})" >&2
        exit 1
    fi
done
exec autoreconf --install --force
