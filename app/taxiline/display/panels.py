"""The text around the map: clearance, alert, question and radio log."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QTextCharFormat
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from taxiline.airport.layout import Layout
from taxiline.display import theme
from taxiline.events import Alert, Call
from taxiline.guidance.briefing import next_step, standing_orders
from taxiline.guidance.state import State
from taxiline.runtime.session import CALLS_SHOWN, Snapshot


def label(pixels: int, colour: str = theme.TEXT, bold: bool = False, text: str = "") -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setFont(theme.font(pixels, bold))
    made.setStyleSheet(f"color: {colour};")
    made.setWordWrap(True)
    return made


def button(text: str, pressed: Callable[[], None]) -> QPushButton:
    made = QPushButton(text)
    made.setFont(theme.font(14))
    made.clicked.connect(lambda: pressed())
    return made


class ClearanceStrip(QWidget):
    def __init__(self, layout: Layout, callsign: str) -> None:
        super().__init__()
        self._layout = layout
        self.clearance = label(26, theme.ROUTE, bold=True)
        self.orders = label(15, theme.DIM)
        self.next_step = label(20, bold=True)
        self.next_step.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        middle = QVBoxLayout()
        middle.setSpacing(2)
        middle.addWidget(self.clearance)
        middle.addWidget(self.orders)
        row = QHBoxLayout(self)
        row.setContentsMargins(16, 10, 16, 10)
        row.setSpacing(24)
        row.addWidget(label(17, theme.OURS, bold=True, text=f"{callsign}\n{layout.airport.icao}"))
        row.addLayout(middle, 2)
        row.addWidget(self.next_step, 1)

    def show_state(self, state: State) -> None:
        self.clearance.setText(str(state.clearance) or "No taxi clearance")
        self.orders.setText("  ·  ".join(standing_orders(state)) or " ")
        self.next_step.setText(next_step(state, self._layout))


class AlertBanner(QFrame):
    """It keeps its height when empty, so that the map does not jump."""

    def __init__(self, acknowledge: Callable[[], None]) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setFixedHeight(54)
        self.text = label(22, bold=True)
        self._button = button("Acknowledge (Space)", acknowledge)
        self._shown: tuple[Alert | None, bool] | None = None
        row = QHBoxLayout(self)
        row.setContentsMargins(16, 0, 16, 0)
        row.addWidget(self.text, 1)
        row.addWidget(self._button)

    def show_alert(self, alert: Alert | None, acknowledged: bool) -> None:
        if (alert, acknowledged) == self._shown:
            return
        self._shown = alert, acknowledged
        paper, ink = theme.LEVEL_COLOURS[alert.level] if alert else (theme.GROUND, theme.TEXT)
        if alert and acknowledged and alert.level != "advisory":
            paper, ink = theme.GROUND, paper
        self.setStyleSheet(f"#banner {{ background: {paper}; }}")
        self.text.setStyleSheet(f"color: {ink};")
        self.text.setFont(theme.font(22 if alert and len(alert.text) < 50 else 16, bold=True))
        self.text.setText(alert.text if alert else "")
        self._button.setVisible(bool(alert) and not acknowledged)


class QuestionBar(QWidget):
    """Puts an uncertain call, or two readings of a route, to the pilot."""

    def __init__(self, answer: Callable[[int], None]) -> None:
        super().__init__()
        self.text = label(18, theme.OURS, bold=True)
        self.buttons = [button("", lambda: answer(0)), button("", lambda: answer(1))]
        row = QHBoxLayout(self)
        row.setContentsMargins(16, 8, 16, 8)
        row.addWidget(self.text, 1)
        for each in self.buttons:
            row.addWidget(each)

    def show_state(self, state: State) -> None:
        answers: list[str] = []
        if state.question:
            self.text.setText(f"{state.question.doubt}   {', '.join(map(str, state.question.commands))}")
            answers = ["Yes (1)", "No (2)"]
        elif state.report and state.report.readings:
            self.text.setText("Which route was meant?")
            answers = [f"{' › '.join(names)} ({i})" for i, names in enumerate(state.report.readings, 1)]
        for each, text in zip(self.buttons, answers, strict=False):
            each.setText(text)
        self.setVisible(bool(answers))


class RadioLog(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setFixedWidth(320)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setUndoRedoEnabled(False)
        self.document().setDocumentMargin(10)
        self._shown: tuple[tuple[Call, ...], object] = (), None

    def _add(self, text: str, colour: str, bold: bool = False) -> None:
        style = QTextCharFormat()
        style.setFont(theme.font(13, bold))
        style.setForeground(QColor(colour))
        self.textCursor().insertText(f"{text}\n\n", style)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.calls is self._shown[0] and snapshot.draft is self._shown[1]:
            return
        self._shown = snapshot.calls, snapshot.draft
        self.clear()
        for call in snapshot.calls[-CALLS_SHOWN:]:
            meaning = call.meaning
            who = "ATC to" if meaning.speaker == "controller" else "Pilot"
            mark = "» " if meaning.for_us else "? " if meaning.doubt else ""
            colour = theme.DIM if meaning.addressee == "other" else theme.OURS
            minutes, seconds = divmod(int(max(0, call.start_t)) % 3600, 60)
            self._add(
                f"{mark}{minutes}:{seconds:02}  {who} {meaning.callsign or '–'}\n{meaning.text}", colour, meaning.for_us
            )
        if snapshot.draft:
            self._add(f"{snapshot.draft.text} …", theme.TEXT)
        self.ensureCursorVisible()
