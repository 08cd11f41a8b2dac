#!/usr/bin/env bash
# Runs the program with the tests' own accelerator, which device/buffers.sh expects beside it.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ln -s "$(realpath "$1")" "$(realpath "$(dirname "$1")/../device/mca_accelerator_fake.so")" "$work"
"$(dirname "$0")/../device/buffers.sh" "$work/$(basename "$1")"
