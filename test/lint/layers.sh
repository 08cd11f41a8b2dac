#!/usr/bin/env bash
# The check of the layers passes the component as it is, and fails a copy with an include that points up.
# test: rows=one
set -euo pipefail
top=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$top/ompi-osc-ext" "$work"
chmod -R u+w "$work"
root=$work/ompi-osc-ext

# planted FILE LINE STATUS [MESSAGE]
planted() {
    local said status=0
    mkdir -p "$(dirname "$root/$1")"
    echo "$2" >"$root/$1"
    said=$("$top/.ci/layers" --root "$root") || status=$?
    rm "$root/$1"
    [[ $status -eq $3 && $said == *"${4:-}"* ]] && return
    echo "with '$2' in $1 the status is $status, expected $3 and '${4:-}'. It said: $said"
    exit 1
}

planted window/new.c '#include "base/report.h"' 0
planted transport/shm/new.c '#include "transport/wire.h"' 0
planted base/new.c '#include <sys/mman.h>' 0
planted base/new.c '#include "window/window.h"' 1 'base/new.c:1: base/ may not include window/window.h'
planted data/new.h '#  include <transport/wire.h>' 1 'data/ may not include transport/wire.h'
planted transport/shm/new.c '#include "../../window/window.h"' 1 'transport/ may not include ../../window/window.h'
planted component/new.c '#include "mpix/mpix_osc_ext.h"' 1 'component/ may not include mpix/mpix_osc_ext.h'
planted extras/new.c '#include "base/report.h"' 1 'extras is not among the layers'
