"""Checks the timeline of timeline.c. With a second argument, it is that of a run with too many events."""

import json
import sys
from collections import defaultdict
from decimal import Decimal

with open(sys.argv[1], encoding="utf-8") as file:
    events = json.load(file, parse_float=Decimal)["traceEvents"]
names = [event for event in events if event["name"] == "process_name"]
ranks = {event["pid"]: int(event["args"]["name"].split()[1]) for event in names}
assert sorted(ranks.values()) == list(range(len(names))), ranks

if len(sys.argv) > 2:
    assert sum(event["name"] == "the timeline is full" for event in events) == len(ranks)
    assert len(events) < 100_100 * len(ranks)
    sys.exit()

tracks = defaultdict(list)
for event in events:
    if event["ph"] == "X":
        assert event["args"]["window"] == 'a"}],\\\n\xff', event
        tracks[event["pid"], event["tid"]].append(event)
for track in tracks.values():
    ends = []
    for event in sorted(track, key=lambda event: (event["ts"], -event["dur"])):
        ends = [end for end in ends if end > event["ts"]]
        assert not ends or event["ts"] + event["dur"] <= ends[-1], event
        ends.append(event["ts"] + event["dur"])

for pid in ranks:
    for phase in "be":
        epochs = [event["name"] for event in events if event["pid"] == pid and event["ph"] == phase]
        assert [name for name in epochs if name != "lock epoch"] == ["fence epoch", "lock_all epoch"], epochs
assert any(event.get("cat") == "wait" and event["dur"] > 10_000 and ranks[event["pid"]] for event in events)


def slice_at(end):
    (found,) = (e for e in tracks[end["pid"], end["tid"]] if e["ts"] <= end["ts"] <= e["ts"] + e["dur"])
    return found


starts = {event["id"]: event for event in events if event["ph"] == "s"}
finishes = [event for event in events if event["ph"] == "f"]
assert len(starts) == len(finishes) == 3 * len(ranks)
for finish in finishes:
    put, wait = slice_at(starts[finish["id"]]), slice_at(finish)
    assert (put["name"], wait["name"]) == ("MPIX_Put_notify", "MPIX_Win_wait_notify")
    assert put["args"]["rank"] == ranks[wait["pid"]] and put["args"]["bytes"] == 4
assert len({(finish["pid"], finish["ts"]) for finish in finishes}) == len(finishes)
