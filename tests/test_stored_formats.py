"""The files in stored/ are as each released format version wrote them. They are never edited, and must always open."""

import json
from pathlib import Path

import msgspec

from taxiline.runtime.log import logged_events, logged_guide

LOG = Path(__file__).with_name("stored") / "log-v1"


def test_a_version_1_log_opens_whole():
    stored = [json.loads(line) for line in (LOG / "events.jsonl").read_text(encoding="utf-8").splitlines()]
    read = json.loads(msgspec.json.encode(list(logged_events(LOG))))
    assert [(event["type"], event["t"], event.get("text")) for event in read] == [
        (event["type"], event["t"], event.get("text")) for event in stored
    ]


def test_its_version_1_airport_and_additions_open_whole():
    guide = logged_guide(LOG)
    stored = json.loads((LOG / "airport.json").read_text(encoding="utf-8"))
    assert json.loads(msgspec.json.encode(guide.layout.airport)).items() >= stored.items()
    assert (guide.callsign, guide.layout.aliases) == ("AAL26", {"the bridge": ("C",)})
