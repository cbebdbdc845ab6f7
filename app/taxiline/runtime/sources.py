"""What `--radio` and `--position` name, opened and checked before a run starts."""

from dataclasses import dataclass
from pathlib import Path

from taxiline.events import Fix
from taxiline.position.feed import Feed
from taxiline.position.track_file import read_track
from taxiline.radio import transcript_file
from taxiline.radio.audio_file import Channel, duration_s
from taxiline.radio.device import Capture
from taxiline.radio.transcript_file import TypedCall

LEAD_IN_S = 300


@dataclass(frozen=True)
class Recording:
    path: Path
    channel: Channel
    duration_s: float


@dataclass(frozen=True)
class Device:
    name: str
    channel: Channel


@dataclass(frozen=True)
class Sources:
    radio: Recording | Device | list[TypedCall]
    position: Feed | list[Fix]

    @property
    def is_live(self) -> bool:
        return isinstance(self.radio, Device) or isinstance(self.position, Feed)

    @property
    def start_t(self) -> float:
        """Zero, unless the tables begin after any recording has ended: then it starts with the first of them."""
        first_t = min(
            (table[0].t for table in (self.radio, self.position) if isinstance(table, list) and table), default=0
        )
        return (
            0.0
            if 0 <= first_t <= (self.radio.duration_s if isinstance(self.radio, Recording) else LEAD_IN_S)
            else first_t
        )


def open_sources(radio: str, position: str, channel: Channel = "both") -> Sources:
    kind, _, name = radio.partition(":")
    heard: Recording | Device | list[TypedCall]
    if kind == "device":
        Capture(name, channel).close()
        heard = Device(name, channel)
    elif Path(radio).suffix.lower() in transcript_file.SUFFIXES:
        heard = transcript_file.read_transcript(Path(radio))
    else:
        heard = Recording(Path(radio), channel, duration_s(Path(radio)))
    return Sources(heard, Feed(position) if "://" in position else read_track(Path(position)))
