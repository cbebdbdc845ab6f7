"""The flight-deck window."""

import math
from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QVBoxLayout, QWidget

from taxiline.display import theme
from taxiline.display.map_view import MapView
from taxiline.display.panels import AlertBanner, ClearanceStrip, QuestionBar, RadioLog, button, label
from taxiline.events import Alert, Level
from taxiline.runtime.player import Player

FRAME_MS = 33
WARNING_REPEATS_S = 3.0
NOTICE = "For simulation and research. Not for real navigation."
_URGENCY: tuple[Level, ...] = ("advisory", "caution", "warning")


class Window(QWidget):
    def __init__(self, player: Player, sound: Callable[[Level], None], remark: str = "") -> None:
        super().__init__()
        self._player, self._sound, self._remark = player, sound, remark
        self._sounded: tuple[set[Alert], float] = set(), 0.0
        guide = player.session.guide
        self.setWindowTitle(f"Taxiline – {guide.callsign} at {guide.layout.airport.icao}")
        self.setStyleSheet(theme.STYLE)
        self.resize(1280, 800)
        self.strip = ClearanceStrip(guide.layout, guide.callsign)
        self.banner = AlertBanner(lambda: player.act("acknowledge"))
        self.question = QuestionBar(self._answer)
        self.map = MapView(guide.layout)
        self.radio = RadioLog()
        self.status = label(13, theme.OURS)
        self.progress = QProgressBar(textVisible=False)
        self._mode = button(self.map.mode, self.map.next_mode)
        self._arrange(f"{NOTICE}\nMap: {guide.layout.airport.source}, {guide.layout.airport.date}")
        actions: dict[str, Callable[[], None]] = {
            "Space": lambda: player.act("acknowledge"),
            "1": lambda: self._answer(0),
            "2": lambda: self._answer(1),
            "V": self.map.next_mode,
            "+": lambda: self.map.zoom(1.3),
            "-": lambda: self.map.zoom(1 / 1.3),
        }
        for key, action in actions.items():
            QShortcut(QKeySequence(key), self).activated.connect(action)
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()
        self.refresh()

    def _arrange(self, notice: str) -> None:
        middle, footer = QHBoxLayout(), QHBoxLayout()
        middle.addWidget(self.map, 1)
        middle.addWidget(self.radio)
        footer.setContentsMargins(16, 6, 8, 6)
        footer.setSpacing(8)
        footer.addWidget(label(12, theme.DIM, text=notice), 1)
        footer.addWidget(self.status, 1)
        for control in button("−", lambda: self.map.zoom(1 / 1.3)), button("+", lambda: self.map.zoom(1.3)), self._mode:
            footer.addWidget(control)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.strip)
        column.addWidget(self.banner)
        column.addLayout(middle, 1)
        column.addWidget(self.question)
        column.addWidget(self.progress)
        column.addLayout(footer)

    def _answer(self, choice: int) -> None:
        if self._player.session.snapshot.state.question:
            self._player.act("reject" if choice else "confirm")
        else:
            self._player.act("choose", choice)

    def refresh(self) -> None:
        snapshot = self._player.session.snapshot
        state = snapshot.state
        self.map.show_snapshot(snapshot)
        self.radio.show_snapshot(snapshot)
        self.strip.show_state(state)
        self.question.show_state(state)
        self._mode.setText(self.map.mode)
        self._show_status()
        alerts = list(state.alerts.values())
        if failure := self._player.failure:
            alerts.append(Alert(-math.inf, "failure", "caution", f"STOPPED – {failure}"))
        alert = max(alerts, key=lambda alert: (_URGENCY.index(alert.level), alert.t), default=None)
        self.banner.show_alert(alert, bool(alert and alert.kind in state.acknowledged))
        due = {alert for alert in state.alerts.values() if alert.kind not in state.acknowledged}
        due |= {Alert(state.asked_t, "question", "advisory", "")} if state.question else set()
        sounded, sounded_t = self._sounded
        repeats = state.t - sounded_t > WARNING_REPEATS_S
        if levels := [alert.level for alert in due if alert not in sounded or (repeats and alert.level == "warning")]:
            self._sound(max(levels, key=_URGENCY.index))
            self._sounded = due, state.t

    def _show_status(self) -> None:
        loading = self._player.loading
        self.progress.setVisible(loading is not None)
        if loading is None:
            self.status.setText("End of the recording" if self._player.finished else self._remark)
            return
        self.progress.setRange(0, 1000 * bool(loading.total))
        self.progress.setValue(1000 * loading.done // (loading.total or 1))
        amount = f": {loading.done / 1e6:,.0f} of {loading.total / 1e6:,.0f} MB (once only)" if loading.total else "…"
        self.status.setText(loading.task + amount)
