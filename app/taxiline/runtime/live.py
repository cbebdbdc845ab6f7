"""A run in real time: each source has a thread, and one loop takes their events in turn."""

import time
from collections.abc import Iterable
from contextlib import closing

from taxiline.errors import InputError
from taxiline.events import SAMPLE_RATE_HZ, Fault, Input, Meaning, Output, Tick
from taxiline.radio.audio_file import blocks
from taxiline.radio.device import Capture
from taxiline.radio.segmenter import Segmenter, Transmission
from taxiline.radio.transcript_file import TypedCall
from taxiline.runtime.listener import Listener
from taxiline.runtime.player import Loading, Player, Stopped
from taxiline.runtime.session import Session
from taxiline.runtime.sources import Device, Recording, Sources
from taxiline.runtime.worker import Worker

TICK_S = 1.0
SLICE_SAMPLES = SAMPLE_RATE_HZ // 25
REOPEN_S = 2.0


class LiveRun(Player):
    def __init__(
        self, session: Session, sources: Sources, speed: float = 1.0, listener: Listener | None = None
    ) -> None:
        super().__init__(session, sources.start_t, speed)
        self.loading = Loading("Starting")
        self._sources = sources
        self._listener = listener or Listener(self._show_progress)
        self._worker = Worker(
            session, self._listener, self._heard, lambda text: self.post(Fault(self.now(), "backlog", text))
        )

    def start(self) -> None:
        super().start()
        # A live aircraft is monitored at once; files wait until the models can keep up with them.
        if self._sources.is_live:
            self._begin()
        self._spawn(self._listen)

    def _begin(self) -> None:
        self._started_at = time.monotonic()
        self._spawn(self._read_position)
        self._spawn(self._read_radio)

    def _ticks(self) -> list[Input | Output]:
        is_due = (
            not self.finished and self.now() - max(self.session.snapshot.state.t, self._start_t) > TICK_S * self.speed
        )
        return self.session.feed(Tick(self.now())) if is_due else []

    def _show_progress(self, task: str, done: int, total: int) -> None:
        if self._stop.is_set():
            raise Stopped
        self.loading = Loading(task, done, total)

    def _listen(self) -> None:
        try:
            self._listener.load(speech=not isinstance(self._sources.radio, list))
        finally:
            self.loading = None
        if not self._sources.is_live:
            self._begin()
        while not self._stop.is_set():
            try:
                self._worker.work(0.2)
            except Exception as error:  # one call that breaks a model must not end the listening
                self.post(Fault(self.now(), "speech", f"a call was not understood ({type(error).__name__})"))

    def _heard(self, call: Transmission | TypedCall, meanings: list[Meaning]) -> None:
        session = self.session
        if "speech" in session.snapshot.state.alerts:
            self.post(Fault(self.now(), "speech"))
        if isinstance(call, TypedCall):
            self._jobs.put(lambda: session.feed_calls(self.now(), call.t, call.t, meanings, None))
        elif call.final:
            self._jobs.put(lambda: session.feed_calls(self.now(), call.start_t, call.end_t, meanings, call.samples))
        else:
            self._jobs.put(lambda: session.show_draft(meanings[-1]))

    def _read_position(self) -> None:
        position = self._sources.position
        for event in position if isinstance(position, list) else position.events(self.now, self._stop.is_set):
            self._sleep_until(event.t)
            self.post(event)
        self.finished = not self._sources.is_live

    def _submit(self, calls: Iterable[Transmission]) -> None:
        for call in calls:
            self._worker.submit(call)

    def _read_radio(self) -> None:
        radio = self._sources.radio
        if isinstance(radio, Recording):
            self._play_recording(radio)
        elif isinstance(radio, Device):
            self._capture(radio)
        else:
            for call in radio:
                self._sleep_until(call.t)
                self._worker.submit(call)

    def _play_recording(self, radio: Recording) -> None:
        segmenter, t = Segmenter(self._start_t), self._start_t
        for block in blocks(radio.path, radio.channel):
            self.on_audio(block)
            for at in range(0, len(block), SLICE_SAMPLES):
                t += len(part := block[at : at + SLICE_SAMPLES]) / SAMPLE_RATE_HZ
                self._sleep_until(t)
                self._submit(segmenter.feed(part))
        self._submit(segmenter.finish())

    def _capture(self, radio: Device) -> None:
        segmenter, lost = Segmenter(self.now()), False
        while True:
            try:
                with closing(Capture(radio.name, radio.channel)) as capture:
                    if lost:
                        self.post(Fault(self.now(), "radio"))
                    lost = False
                    for block in capture.blocks():
                        self._sleep_until(self.now())
                        self._submit(segmenter.feed(block) if len(block) else segmenter.skip_to(self.now()))
            except InputError:
                pass
            if not lost:
                self.post(Fault(self.now(), "radio", "the audio input is lost"))
            lost = True
            self._sleep_until(self.now() + REOPEN_S)
            self._submit(segmenter.skip_to(self.now()))
