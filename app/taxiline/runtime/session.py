"""One run: feeds events to guidance, logs them, and keeps the snapshot that a display draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from msgspec import structs

from taxiline.errors import InputError
from taxiline.events import Call, Context, Fault, Input, Meaning, Output, Samples
from taxiline.guidance.guide import Guide
from taxiline.guidance.router import NO_DESTINATION
from taxiline.guidance.state import State
from taxiline.phraseology.callsigns import is_callsign
from taxiline.runtime.log import LogWriter

CALLS_SHOWN = 100
CALLSIGN_MEMORY_S = 600
SURELY_HEARD = 0.9


@dataclass(frozen=True)
class Snapshot:
    state: State = field(default_factory=State)
    calls: tuple[Call, ...] = ()
    draft: Meaning | None = None  # what is being said right now
    preview: State | None = None  # the route that it gives so far; it opens nothing


class Session:
    def __init__(self, guide: Guide, log: LogWriter | None = None) -> None:
        self.guide, self.log = guide, log
        self.snapshot = Snapshot()
        self._context = structs.replace(guide.layout.context(), callsign=guide.callsign or None)

    def feed(self, event: Input) -> list[Input | Output]:
        """The event, then what guidance made of it."""
        state, outputs = self.guide.step(self.snapshot.state, event)
        self.snapshot = replace(self.snapshot, state=state)
        if isinstance(event, Call):
            self.snapshot = Snapshot(state, (*self.snapshot.calls[1 - CALLS_SHOWN :], event))
        events = [event, *outputs]
        try:
            if self.log:
                self.log.write(events)
        except OSError as error:
            events += self._stop_logging(error)
        return events

    def _stop_logging(self, error: Exception) -> list[Input | Output]:
        self.close()
        return self.feed(Fault(self.snapshot.state.t, "log", getattr(error, "strerror", None) or str(error)))

    def feed_calls(
        self, t: float, start_t: float, end_t: float, meanings: Sequence[Meaning], samples: Samples | None
    ) -> list[Input | Output]:
        events: list[Input | Output] = []
        audio = None
        try:
            audio = self.log.write_audio(samples) if self.log and samples is not None else None
        except InputError as error:
            events += self._stop_logging(error)
        for meaning in meanings:
            if meaning.text:
                events += self.feed(Call(t, start_t, round(end_t, 3), meaning, audio))
        self.show_draft(None)
        return events

    def context(self) -> Context:
        snapshot = self.snapshot
        heard = (
            call.meaning
            for call in snapshot.calls
            if snapshot.state.t - call.t < CALLSIGN_MEMORY_S and call.meaning.callsign_confidence >= SURELY_HEARD
        )
        others = (m.callsign for m in heard if m.callsign and m.addressee == "other" and is_callsign(m.callsign))
        return structs.replace(self._context, traffic=tuple(dict.fromkeys(others)))

    def _tried(self, meaning: Meaning) -> State | None:
        """The state that a call's route would give."""
        routing = tuple(command for command in meaning.commands if command.verb in ("TAXI_TO", "VIA", "HOLD_SHORT"))
        if meaning.speaker == "pilot" or meaning.addressee == "other" or not any(c.legs for c in routing):
            return None
        state = self.snapshot.state
        call = Call(state.t, state.t, state.t, structs.replace(meaning, commands=routing, doubt=None))
        return self.guide.step(state, call)[0]

    def can_taxi(self, meaning: Meaning) -> bool:
        tried = self._tried(meaning)
        if tried is None or tried.route is None:
            return True
        return tried.route.reason in (None, NO_DESTINATION) or bool(tried.route.readings)

    def show_draft(self, meaning: Meaning | None) -> None:
        preview = self._tried(meaning) if meaning and meaning.addressee == "ours" else None
        self.snapshot = replace(self.snapshot, draft=meaning, preview=preview)

    def close(self) -> None:
        if self.log:
            self.log.close()
            self.log = None
