#!/usr/bin/env bash
# Plants faults in the component, one at a time, and shows that the simulator catches each and that its seed fails again.
# Each fault is an edit to a copy of one source. If the source has changed so that the edit does nothing, this fails:
# write the same mistake anew.
#
#   faults.sh BUILD_DIR/test/sim [NAME...]
set -euo pipefail

build=${1:?usage: faults.sh BUILD_DIR/test/sim [NAME...]}
chosen=("${@:2}")
component=$(dirname "$0")/../../ompi-osc-ext
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

miss() { # MESSAGE [OUTPUT]
    printf '%s\n' "${@:2}" "$1" >&2
    status=1
}

plant() { # NAME SCENARIO SYMPTOM SOURCE SED-SCRIPT
    local name=$1 scenario=$2 source=$4 output again
    local pattern="sim: $scenario, seed ([0-9]+)(, rank [0-9]+)?: ($3)[^"$'\n'"]*"

    [[ ${#chosen[@]} -eq 0 || " ${chosen[*]} " == *" $name "* ]] || return 0
    sed -e "$5" "$component/$source" >"$work/$name.c"
    if cmp -s "$component/$source" "$work/$name.c"; then
        miss "$name: the edit no longer applies to $source"
        return
    fi
    make -s -C "$build" faulty ORIGINAL="$source" PATCHED="$work/$name.c" OUTPUT="$work/sim"
    if output=$("$work/sim" --jobs 1 --seeds 1 20000 "$scenario" 2>&1); then
        miss "$name: not caught" "$output"
    elif [[ ! $output =~ $pattern ]]; then
        miss "$name: the simulator failed, but not with '$3'" "$output"
    elif again=$("$work/sim" --seeds "${BASH_REMATCH[1]}" 1 "$scenario" 2>&1) || [[ $again != *"${BASH_REMATCH[0]}"* ]]; then
        miss "$name: the seed does not fail in the same way on its own" "$output" "$again"
    else
        echo "$name: ${BASH_REMATCH[0]}"
    fi
}

# Faults that random programs must show.
plant packets-in-any-order small 'wrong|crashed|hangs|the component ended' transport/intake.c 's/from.sequence != peer->received/false/'
plant access-before-its-fence small wrong target/dispatch.c \
    's/!ext_window_has_reached(window, message->body.access.gate)/window->own.version < message->body.access.gate.version/'
plant fence-without-gate small wrong sync/fence.c 's/barrier.votes |= MESSAGES_RODE/barrier.votes |= 0/'
plant lock-not-exclusive small wrong origin/lock.c 's/return exclusive ? EXT_HOLD_EXCLUSIVE :/return/'
plant puts-not-flushed small wrong origin/rdma.c 's/unflushed |= put/unflushed = false/'
plant released-too-early large 'wrong|hangs|the component ended' window/rounds.c 's/(ext_round){parent, parent,/(ext_round){parent, -1,/'
plant atomics-in-any-order small wrong origin/route.c 's/ || must_follow_atomics(op)//'
plant parked-for-ever small hangs sync/fence.c '/ext_dispatch_resume/d'
plant debts-not-paid small unsent origin/debt.c 's/return !ext_in_debt() ||/return true ||/'
plant request-before-its-end small 'wrong|error|crashed|the component ended' origin/pending.c 's/if (finished && !completion->error/if (!completion->error/'
plant requests-not-stepped small hangs target/progress.c 's/events += ext_pendings_step();/(void)0;/'
plant record-overtakes-lane small wrong window/inbox.c '/^void ext_inbox_receive/,/^}/s/ext_inbox_collect(inbox);//'

# Faults that each script is there for.
plant waits-for-another-thread foreign-unlock hangs origin/lock.c 's/work->lock.thread == thread/true/'
plant writer-never-more-patient starved-writer late window/rwlock.c 's/last ? 4 \* last : FIRST_PATIENCE_MS/FIRST_PATIENCE_MS/'
plant writer-ever-more-patient delayed-reader late window/rwlock.c \
    's/else if (!has_elders(state))/else/; s/FIRST_PATIENCE_MS + 8 \* open_ns \/ NS_PER_MS/MOST_PATIENCE_MS/; s/open_ns >= last \* NS_PER_MS/true/'
plant eager-ignored eager-lock-all hangs sync/lock.c '/eager |= /d'
plant post-not-owed first-post 'unsent POST' sync/pscw.c 's/ext_owe(ext_peer_named(.*;/continue;/'
plant result-not-owed first-fence 'unsent RESULT' origin/debt.c 's/ext_owe(peer, EXT_PATIENCE_NS);/(void)0;/'
plant notification-not-owed first-notification 'unsent ACCESS' origin/send.c '/ext_owe(peer/d'
plant request-leaves-debts first-ifence late origin/pending.c 's/ && !ext_in_debt()//; s/return !ext_in_debt();/return true;/'
plant ifence-waits absent-partner late sync/fence.c 's/return ext_conclude(completion, sizeof own, request);/return ext_await(completion) | ext_conclude_at_once(request);/'
plant ilock-out-of-turn lock-order hangs sync/lock.c 's/mode |= EXT_SEEK_IN_TURN/(void)0/'
plant note-gone-at-unlock lock-order hangs origin/lock.c 's/event == GRANT || event == LOSE/& || event == RELEASE/'
plant search-beside-request no-deadlock error target/deadlock.c 's/ext.pendings->closing/false/'
plant credit-not-given full-inbox hangs window/inbox.c '/^int ext_inbox_take/,/^}/s/from->returned++;//'
plant iflush-covers-later full-inbox hangs sync/flush.c 's/return nonblocking ? earlier_at_targets :/return/'
plant no-poll-after-arming absent-target late component/thread.c 's/if (armed && self->source == FROM_UCX/if (false/'
plant key-before-the-fence late-epoch wrong origin/keys.c 's/past_fence = ext_link_past_fence(link)/past_fence = true/'
plant queue-not-abandoned failed-creation 'the component ended' origin/route.c '/^static void abandon/,/^}/s/while (work->queue.last)/while (false)/'
plant breakage-not-owed failed-creation 'unsent BROKEN' target/breakage.c 's/ext_owe(peer, EXT_PATIENCE_NS);/(void)0;/'
plant lone-change-not-sought lone-set-info hangs target/deadlock.c 's/name == EXT_SYNC_SET_INFO/false/'
plant rebind-not-sought rebind-under-lock hangs target/deadlock.c 's/ && !may_await_rebind(own))/)/'

exit $status
