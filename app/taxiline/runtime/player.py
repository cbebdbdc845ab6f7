"""An event loop on a real-time clock, for a display or a terminal to follow."""

import queue
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from taxiline.events import Action, ActionKind, Input, Output, Samples
from taxiline.runtime.session import Session

Job = Callable[[], Iterable[Input | Output] | None]


@dataclass(frozen=True)
class Loading:
    task: str
    done: int = 0
    total: int = 0


class Stopped(Exception):
    """Unwinds a thread when the run is closed."""


class Player:
    def __init__(self, session: Session, start_t: float, speed: float = 1.0) -> None:
        self.session, self.speed = session, speed
        self.loading: Loading | None = None
        self.failure: Exception | None = None
        self.finished = False
        self.on_event: Callable[[Input | Output], None] = lambda event: None
        self.on_audio: Callable[[Samples], None] = lambda samples: None
        self._start_t = start_t
        self._started_at: float | None = None
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def now(self) -> float:
        running_s = time.monotonic() - self._started_at if self._started_at is not None else 0
        return round(self._start_t + running_s * self.speed, 3)

    def post(self, event: Input) -> None:
        self._jobs.put(lambda: self.session.feed(event))

    def act(self, kind: ActionKind, choice: int = 0) -> None:
        self.post(Action(self.now(), kind, choice))

    def start(self) -> None:
        self._spawn(self._loop)

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join(3)
        self.session.close()

    def _spawn(self, target: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                target()
            except Stopped:
                pass
            except Exception as error:  # a dead thread must be seen, not leave a display that looks alive
                self.failure = error

        self._threads.append(thread := threading.Thread(target=guarded, name=target.__name__, daemon=True))
        thread.start()

    def _sleep_until(self, t: float) -> None:
        if self._stop.wait(max(0.0, (t - self.now()) / self.speed)):
            raise Stopped

    def _loop(self) -> None:
        while not (self._stop.is_set() and self._jobs.empty()):
            try:
                events = self._jobs.get(timeout=0.1)()
            except queue.Empty:
                events = None
            for event in [*(events or ()), *self._ticks()]:
                self.on_event(event)

    def _ticks(self) -> list[Input | Output]:
        return []
