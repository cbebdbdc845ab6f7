"""A run's folder: what was set, the airport as it was, every event, and the audio of each call."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec import Struct

from taxiline.airport.additions import Additions
from taxiline.airport.layout import Layout
from taxiline.airport.library import AIRPORT_FILE
from taxiline.airport.model import load_airport, save_airport
from taxiline.errors import InputError
from taxiline.events import SAMPLE_RATE_HZ, Input, Output, Samples
from taxiline.files import naming, read_versioned, write_whole
from taxiline.guidance.guide import Guide
from taxiline.guidance.state import Size

FORMAT = "taxiline-log"
VERSION = 1
HEADER_FILE = "run.json"
EVENTS_FILE = "events.jsonl"


class Header(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    program: str
    started: str
    callsign: str
    size_m: Size
    additions: Additions


class LogWriter:
    def __init__(self, folder: Path, guide: Guide) -> None:
        self.folder, self._calls = folder, 0
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
            if (folder / HEADER_FILE).exists() or (folder / AIRPORT_FILE).exists():
                raise InputError(f"{folder}: already holds a run or an airport; name another folder")
            # Unbuffered, so that a kill loses nothing that was shown.
            self._events = (folder / EVENTS_FILE).open("xb", buffering=0)
        header = Header(
            program=version("taxiline"),
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            callsign=guide.callsign,
            size_m=guide.size,
            additions=guide.layout.additions,
        )
        save_airport(guide.layout.airport, folder / AIRPORT_FILE)
        write_whole(folder / HEADER_FILE, msgspec.json.format(msgspec.json.encode(header)))

    def write(self, events: list[Input | Output]) -> None:
        lines = msgspec.json.Encoder().encode_lines(events)
        if self._events.write(lines) != len(lines):
            raise OSError("the disk is full")

    def write_audio(self, samples: Samples) -> str:
        import soundfile

        self._calls += 1
        soundfile.write(flac := io.BytesIO(), samples.clip(-1, 1), SAMPLE_RATE_HZ, format="FLAC")
        write_whole(self.folder / (name := f"audio/{self._calls:05}.flac"), flac.getvalue())
        return name

    def close(self) -> None:
        self._events.close()


def logged_guide(folder: Path) -> Guide:
    header = read_versioned(folder / HEADER_FILE, Header, FORMAT, VERSION, 1)
    return Guide(Layout(load_airport(folder / AIRPORT_FILE), header.additions), header.callsign, header.size_m)


def logged_events(folder: Path) -> Iterator[Input | Output]:
    """A last line that was cut off is left out."""
    read_versioned(folder / HEADER_FILE, Header, FORMAT, VERSION, 1)
    decoder = msgspec.json.Decoder(Input | Output)
    with naming(path := folder / EVENTS_FILE), path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                yield decoder.decode(line)
            except msgspec.DecodeError as error:
                if line.endswith(b"\n") and line.strip():
                    raise InputError(f"{path}: line {number}: {error}") from error
