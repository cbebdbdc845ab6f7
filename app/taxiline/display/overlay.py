"""Draws the route, its holds and own ship over the chart."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from taxiline.airport.geometry import Point
from taxiline.airport.layout import Layout
from taxiline.display import theme
from taxiline.display.chart import View, bar, pen, polygon
from taxiline.guidance.route import holds_ahead
from taxiline.guidance.state import State

# Width in pixels and dashes: the three states differ by more than colour.
_STROKES: dict[str, tuple[float, list[float]]] = {
    "cleared": (7, []),
    "inferred": (7, [0.7, 0.7]),
    "beyond_hold": (3, [3, 2]),
}
_HALF_SHIP = [(0, -21), (2.5, -17), (2.8, -6), (20, 4), (20, 7.5), (2.8, 3), (2.2, 13), (8, 17.5), (8, 20), (0, 18)]


def draw_route(painter: QPainter, view: View, state: State, layout: Layout, provisional: bool = False) -> None:
    route, report = state.route, state.report
    if not (route and route.path and report):
        return
    painter.setTransform(view.transform())
    pixel_m = 1 / view.px_a_m
    for reading in route.readings:
        if reading.path:
            painter.setPen(pen(theme.DIM, 3 * pixel_m, [1, 2]))
            painter.drawPolyline(polygon(reading.path.points))
    spans: list[tuple[str, float, float]] = []
    for stretch in report.stretches:
        joins = spans and spans[-1][0] == stretch.state
        spans.append((stretch.state, spans.pop()[1] if joins else stretch.start_m, stretch.end_m))
    for kind, start_m, end_m in spans:
        if end_m > state.progress.along_m:
            width_px, dashes = _STROKES["beyond_hold" if provisional else kind]
            painter.setPen(pen(theme.ROUTE, width_px * pixel_m, dashes))
            painter.drawPolyline(polygon(route.path.between(max(start_m, state.progress.along_m), end_m)))
    holds = holds_ahead(route, state.clearance, layout, state.progress.entered_m)
    bars = [(crossing.hold_m, permission is not None) for crossing, permission in holds]
    bars += [(stop.along_m, False) for stop in route.stops if stop.order in state.clearance.hold_shorts]
    for along_m, is_open in bars:
        across = bar(route.path.at(along_m), route.path.bearing_at(along_m), max(26, 16 * pixel_m))
        painter.setPen(pen(theme.GROUND, 10 * pixel_m))
        painter.drawPolyline(across)
        painter.setPen(pen(theme.OPEN, 5 * pixel_m, [1, 1]) if is_open else pen(theme.WARNING, 6 * pixel_m))
        painter.drawPolyline(across)
    painter.resetTransform()


def draw_ship(painter: QPainter, view: View, point: Point, heading_deg: float | None) -> QRectF:
    """Returns the space that it takes."""
    at = view.transform().map(QPointF(*point))
    painter.translate(at)
    painter.setPen(pen("#000000", 1.5))
    painter.setBrush(QColor("#ffffff"))
    if heading_deg is None:
        painter.drawEllipse(QPointF(), 9, 9)
    else:
        painter.rotate(heading_deg - view.up_deg)
        painter.drawPolygon(polygon([*_HALF_SHIP, *((-x, y) for x, y in reversed(_HALF_SHIP))]))
    painter.resetTransform()
    return QRectF(at.x() - 22, at.y() - 22, 44, 44)


def draw_scale(painter: QPainter, view: View) -> None:
    """A scale bar and a north arrow, in the lower left corner."""
    length_m = max((m for m in (20, 50, 100, 200, 500, 1000, 2000) if m * view.px_a_m < 160), default=10)
    left, bottom = 64, view.frame.bottom() - 18
    painter.setPen(pen(theme.TEXT, 2))
    painter.drawPolyline(polygon([(left, bottom), (left + length_m * view.px_a_m, bottom)]))
    painter.setFont(theme.font(12))
    painter.drawText(QPointF(left, bottom - 8), f"{length_m} m")
    painter.translate(30, bottom - 14)
    painter.rotate(-view.up_deg)
    painter.setBrush(QColor(theme.TEXT))
    painter.drawPolygon(polygon([(0, -20), (4, -11), (-4, -11)]))
    painter.drawText(QRectF(-10, -10, 20, 20), Qt.AlignmentFlag.AlignCenter, "N")
    painter.resetTransform()
