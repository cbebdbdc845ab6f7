"""Runs the models beside the event loop, so that they never hold up monitoring or the window."""

import threading
from collections import deque
from collections.abc import Callable

from taxiline.events import Meaning
from taxiline.radio.segmenter import Transmission
from taxiline.radio.transcript_file import TypedCall
from taxiline.runtime.listener import Listener
from taxiline.runtime.session import Session

MAX_WAITING = 200  # calls; about twenty minutes of a busy frequency
DELAYED_AT = 3
ENOUGH_WORDS = 9  # by now a draft's callsign is complete


class Worker:
    """Finished calls are heard in order. In between, the newest draft is heard while the speaker goes on."""

    def __init__(
        self,
        session: Session,
        listener: Listener,
        heard: Callable[[Transmission | TypedCall, list[Meaning]], None],
        backlog: Callable[[str], None],
    ) -> None:
        self._session, self._listener, self._heard, self._backlog = session, listener, heard, backlog
        self._changed = threading.Condition()
        self._waiting: deque[Transmission | TypedCall] = deque()
        self._draft: Transmission | None = None
        self._last: tuple[tuple[float, int, bool], list[Meaning]] | None = None
        self._dropped, self._delayed = 0, False

    def submit(self, call: Transmission | TypedCall) -> None:
        with self._changed:
            if isinstance(call, Transmission) and not call.final:
                self._draft = call
            else:
                self._draft = None
                self._waiting.append(call)
                if len(self._waiting) > MAX_WAITING:
                    self._waiting.popleft()
                    self._dropped += 1
                if len(self._waiting) >= DELAYED_AT:
                    self._delayed = True
                    self._backlog(f"{len(self._waiting)} waiting" + f", {self._dropped} lost" * bool(self._dropped))
            self._changed.notify()

    def _is_another_aircrafts(self, draft: Transmission) -> bool:
        if not self._last or self._last[0][0] != draft.start_t:
            return False
        return all(m.addressee == "other" and len(m.text.split()) >= ENOUGH_WORDS for m in self._last[1])

    def work(self, wait_s: float) -> None:
        """Hears one call or draft, if one comes in time."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting or self._draft, wait_s):
                return
            call = self._waiting.popleft() if self._waiting else self._draft
            self._draft = self._draft if call is not self._draft else None
            if self._delayed and not self._waiting and not self._dropped:
                self._delayed = False
                self._backlog("")
        context = self._session.context()
        if isinstance(call, TypedCall):
            self._heard(call, self._listener.interpret(call.text, context))
        elif call and (call.final or not self._is_another_aircrafts(call)):
            key = call.start_t, len(call.samples), call.hurried
            if not self._last or self._last[0] != key:
                self._last = key, self._listener.hear(call.samples, context, self._session.can_taxi, call.hurried)
            self._heard(call, self._last[1])
