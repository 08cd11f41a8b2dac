#!/usr/bin/env bash
# Runs the program with no UCX transport, and with none that leaves the host.
source "$(dirname "$0")/jobs.sh"

survives '^ok' env UCX_TLS=absent "$1" within
dies 'osc ext: cannot start UCX.*UCX_TLS' env UCX_TLS=absent "$1" between
dies 'osc ext: UCX cannot reach rank.*UCX_TLS' env UCX_TLS=self,posix "$1" between
