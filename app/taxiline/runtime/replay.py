"""Plays a log in real time. No model is loaded."""

import time
from pathlib import Path

from taxiline.events import ActionKind, Call, Input
from taxiline.radio.audio_file import read_audio
from taxiline.runtime.log import logged_events, logged_guide
from taxiline.runtime.player import Player
from taxiline.runtime.session import Session


class Replay(Player):
    def __init__(self, folder: Path, speed: float = 1.0) -> None:
        self._folder = folder
        self._inputs = [event for event in logged_events(folder) if isinstance(event, Input)]
        super().__init__(Session(logged_guide(folder)), min((event.t for event in self._inputs), default=0), speed)

    def start(self) -> None:
        super().start()
        self._started_at = time.monotonic()
        self._spawn(self._play_events)
        self._spawn(self._play_audio)

    def act(self, kind: ActionKind, choice: int = 0) -> None:
        """Only the logged pilot answers questions."""
        if kind == "acknowledge":
            super().act(kind)

    def _play_events(self) -> None:
        for event in self._inputs:
            self._sleep_until(event.t)
            self.post(event)
        self.finished = True

    def _play_audio(self) -> None:
        starts = {event.audio: event.start_t for event in self._inputs if isinstance(event, Call) and event.audio}
        for name, start_t in starts.items():
            self._sleep_until(start_t)
            if (path := self._folder / "audio" / Path(name).name).exists():
                self.on_audio(read_audio(path))
