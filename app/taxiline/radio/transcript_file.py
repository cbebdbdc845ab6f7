"""A radio given as a table of times and texts."""

from pathlib import Path
from typing import NamedTuple

from taxiline.tables import TIME_NAMES, read_table

SUFFIXES = (".csv", ".tsv", ".txt", ".tab")


class TypedCall(NamedTuple):
    t: float
    text: str


def read_transcript(path: Path) -> list[TypedCall]:
    rows = read_table(path, {"time": TIME_NAMES, "text": ("text", "transcript", "call", "message")}, {})
    return sorted((TypedCall(row.time_s(), row.cells.get("text", "")) for row in rows), key=lambda call: call.t)
