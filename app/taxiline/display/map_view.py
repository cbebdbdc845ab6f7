"""The moving map."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from taxiline.airport.geometry import Point, turn_deg
from taxiline.airport.layout import Layout
from taxiline.display.chart import Chart, View
from taxiline.display.overlay import draw_route, draw_scale, draw_ship
from taxiline.runtime.session import Snapshot

MODES = ("Heading up", "North up", "Whole route")
EASING = 0.2  # of the way to the last fix, each frame


class MapView(QWidget):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.chart = Chart(layout)
        self.mode = MODES[0]
        self._snapshot = Snapshot()
        self._px_a_m = 0.6
        self._point: Point | None = None
        self._heading_deg: float | None = None

    def zoom(self, factor: float) -> None:
        self._px_a_m = min(max(self._px_a_m * factor, 0.08), 5)
        self.update()

    def next_mode(self) -> None:
        self.mode = MODES[(MODES.index(self.mode) + 1) % len(MODES)]
        self.update()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        before = self._snapshot, self._point, self._heading_deg
        self._snapshot = snapshot
        if motion := snapshot.state.motion:
            (x, y), (to_x, to_y) = self._point or motion.point, motion.point
            self._point = round(x + (to_x - x) * EASING, 2), round(y + (to_y - y) * EASING, 2)
            if motion.heading_deg is not None:
                heading = motion.heading_deg if self._heading_deg is None else self._heading_deg
                self._heading_deg = round(heading + turn_deg(heading, motion.heading_deg) * EASING / 2, 2)
        if snapshot is not before[0] or (self._point, self._heading_deg) != before[1:]:
            self.update()

    def view(self) -> View:
        frame, route = QRectF(self.rect()), self._snapshot.state.route
        if self._point is None:
            return View.around(frame, self.chart.extent)
        if self.mode == "Whole route":
            return View.around(
                frame, [self._point, *(route.path.points if route and route.path else self.chart.extent)]
            )
        if self.mode == "North up":
            return View(frame, frame.center(), self._point, self._px_a_m)
        anchor = QPointF(frame.center().x(), frame.height() * 0.72)
        return View(frame, anchor, self._point, self._px_a_m, self._heading_deg or 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        view, snapshot = self.view(), self._snapshot
        state = snapshot.state
        with QPainter(self) as painter:
            self.chart.draw_ground(painter, view)
            draw_route(painter, view, state, self.chart.layout)
            if snapshot.preview:
                draw_route(painter, view, snapshot.preview, self.chart.layout, provisional=True)
            taken = [QRectF(0, view.frame.bottom() - 60, 230, 60)]
            if self._point and "position_lost" not in state.alerts:
                taken.append(draw_ship(painter, view, self._point, self._heading_deg))
            self.chart.draw_labels(painter, view, taken, state.report.taxiways if state.report else ())
            draw_scale(painter, view)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y())
