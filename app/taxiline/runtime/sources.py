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

DAY_S = 86_400


@dataclass(frozen=True)
class Recording:
    path: Path
    channel: Channel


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
        """Zero, unless the files give dates: then a recording starts with the first of them."""
        firsts = [table[0].t for table in (self.radio, self.position) if isinstance(table, list) and table]
        return min(firsts) if firsts and not 0 <= min(firsts) <= DAY_S else 0.0


def open_sources(radio: str, position: str, channel: Channel = "both") -> Sources:
    kind, _, name = radio.partition(":")
    heard: Recording | Device | list[TypedCall]
    if kind == "device":
        Capture(name, channel).close()
        heard = Device(name, channel)
    elif Path(radio).suffix.lower() in transcript_file.SUFFIXES:
        heard = transcript_file.read_transcript(Path(radio))
    else:
        duration_s(Path(radio))
        heard = Recording(Path(radio), channel)
    return Sources(heard, Feed(position) if "://" in position else read_track(Path(position)))
