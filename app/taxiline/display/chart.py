"""Draws an airport: surfaces, markings and labels."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from taxiline.airport.geometry import Point, Polyline, moved
from taxiline.airport.layout import Layout
from taxiline.airport.model import Runway
from taxiline.display import theme

TAXIWAY_WIDTH_M = 23
HOLD_HALF_WIDTH_M = 17
LABEL_SPACING_PX = 260  # between two labels of one name
GATES_FROM_PX_A_M = 0.9
SPOTS_FROM_PX_A_M = 0.35
_AREA_COLOURS = {
    "apron": theme.APRON,
    "pavement": theme.TAXIWAY,
    "building": theme.BUILDING,
    "terminal": theme.TERMINAL,
}


@dataclass(frozen=True)
class View:
    """`centre` is drawn at `anchor`, with `up_deg` pointing up."""

    frame: QRectF
    anchor: QPointF
    centre: Point
    px_a_m: float
    up_deg: float = 0.0

    @classmethod
    def around(cls, frame: QRectF, points: Sequence[Point]) -> "View":
        xs, ys = zip(*points, strict=True)
        scale = min(frame.width() / (max(xs) - min(xs) + 500), frame.height() / (max(ys) - min(ys) + 500))
        return cls(frame, frame.center(), ((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2), scale)

    def transform(self) -> QTransform:
        turned = QTransform().translate(self.anchor.x(), self.anchor.y()).rotate(-self.up_deg)
        return turned.scale(self.px_a_m, -self.px_a_m).translate(-self.centre[0], -self.centre[1])


class _Label(NamedTuple):
    text: str
    point: QPointF
    ink: str
    paper: str
    least_px_a_m: float = 0.0


def polygon(points: Iterable[Point]) -> QPolygonF:
    return QPolygonF([QPointF(*point) for point in points])


def pen(colour: str, width: float, dashes: Sequence[float] = (), round_cap: bool = False) -> QPen:
    cap = Qt.PenCapStyle.RoundCap if round_cap else Qt.PenCapStyle.FlatCap
    made = QPen(QColor(colour), width, Qt.PenStyle.SolidLine, cap, Qt.PenJoinStyle.RoundJoin)
    if dashes:
        made.setDashPattern(list(dashes))
    return made


def bar(point: Point, bearing_deg: float, half_width_m: float) -> QPolygonF:
    return polygon([moved(point, bearing_deg + side, half_width_m) for side in (-90, 90)])


def _labels(layout: Layout) -> Iterator[_Label]:
    """Every place where a label could go, the most important first."""
    for runway in layout.airport.runways:
        for end, point in zip(runway.ends, runway.points, strict=True):
            yield _Label(end, QPointF(*moved(point, runway.bearing_deg(end), -70)), theme.GROUND, theme.TEXT)
        line = Polyline(runway.points)
        for along_m in range(400, int(line.length_m) - 300, 700):
            yield _Label(runway.name, QPointF(*line.at(along_m)), theme.TEXT, theme.RUNWAY, SPOTS_FROM_PX_A_M)
    names = layout.taxiways - {spot.name for spot in layout.spots}
    for way in sorted((way for way in layout.ways if way.edge.name in names), key=lambda way: -way.line.length_m):
        for share in 0.5, 0.2:  # the middle of a connector is often its hold line
            place = QPointF(*way.line.at(share * way.line.length_m))
            yield _Label(way.edge.name, place, theme.SIGN, "#000000", 12 / way.line.length_m)
    for spot in layout.spots:
        yield _Label(spot.name, QPointF(*spot.point), theme.TEXT, theme.RULE, SPOTS_FROM_PX_A_M)
    for gate in layout.airport.gates:
        yield _Label(gate.name[-12:], QPointF(*gate.point), theme.DIM, theme.GROUND, GATES_FROM_PX_A_M)


class Chart:
    def __init__(self, layout: Layout) -> None:
        airport = layout.airport
        self.layout = layout
        self.extent = [point for edge in airport.edges for point in edge.points]
        self._lines = [polygon(edge.points) for edge in airport.edges if not edge.runway]
        self._areas: list[tuple[QPainterPath, QColor]] = []
        for area in sorted(airport.areas, key=lambda area: list(_AREA_COLOURS).index(area.kind)):
            shape = QPainterPath()
            for ring in area.rings:
                shape.addPolygon(polygon(ring))
            self._areas.append((shape, QColor(_AREA_COLOURS[area.kind])))
        self._labels = list(_labels(layout))

    def draw_ground(self, painter: QPainter, view: View) -> None:
        painter.fillRect(view.frame, QColor(theme.GROUND))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setTransform(transform := view.transform())
        seen = transform.inverted()[0].mapRect(view.frame).adjusted(-30, -30, 30, 30)
        lines = [line for line in self._lines if line.boundingRect().adjusted(-1, -1, 1, 1).intersects(seen)]
        for shape, colour in self._areas:
            if shape.boundingRect().intersects(seen):
                painter.fillPath(shape, colour)
        for line_pen in pen(theme.TAXIWAY, TAXIWAY_WIDTH_M, round_cap=True), pen(theme.CENTRELINE, 0):
            painter.setPen(line_pen)
            for line in lines:
                painter.drawPolyline(line)
        for runway in self.layout.airport.runways:
            painter.setPen(pen(theme.RUNWAY, runway.width_m))
            painter.drawPolyline(polygon(runway.points))
        for runway in self.layout.airport.runways:
            self._draw_markings(painter, runway)
        painter.setPen(pen(theme.SIGN, max(2.5, 1.5 / view.px_a_m)))
        for hold in self.layout.airport.holds:
            painter.drawPolyline(bar(hold.point, hold.bearing_deg, HOLD_HALF_WIDTH_M))
        painter.resetTransform()

    @staticmethod
    def _draw_markings(painter: QPainter, runway: Runway) -> None:
        line = Polyline(runway.points)
        painter.setPen(pen(theme.TEXT, 1.5, [24, 16]))
        painter.drawPolyline(polygon(line.between(70, line.length_m - 70)))
        painter.setPen(pen(theme.TEXT, 40, [0.06, 0.06]))
        for end, point, displaced_m in zip(runway.ends, runway.points, runway.displaced_m, strict=True):
            course = runway.bearing_deg(end)
            painter.drawPolyline(bar(moved(point, course, displaced_m + 26), course, runway.width_m / 2 - 4))

    def draw_labels(self, painter: QPainter, view: View, taken: list[QRectF], on_route: Collection[str] = ()) -> None:
        """Upright, and never over each other or over what is `taken`. The route's come first."""
        transform, placed = view.transform(), defaultdict[str, list[Point]](list)
        painter.setFont(theme.font(13, bold=True))
        metrics = QFontMetricsF(painter.font())
        if view.px_a_m >= SPOTS_FROM_PX_A_M:  # close enough for hold lines to matter
            holds = (transform.map(QPointF(*hold.point)) for hold in self.layout.airport.holds)
            taken += [QRectF(at.x() - 1, at.y() - 1, 2, 2) for at in holds if view.frame.contains(at)]
        for label in sorted(self._labels, key=lambda label: label.text not in on_route):
            if view.px_a_m < label.least_px_a_m or not view.frame.contains(at := transform.map(label.point)):
                continue
            if any(math.dist((at.x(), at.y()), other) < LABEL_SPACING_PX for other in placed[label.text]):
                continue
            box = QRectF(0, 0, metrics.horizontalAdvance(label.text) + 9, 19)
            box.moveCenter(at)
            if any(map(box.adjusted(-3, -3, 3, 3).intersects, taken)):
                continue
            taken.append(box)
            placed[label.text].append((at.x(), at.y()))
            painter.setPen(pen(theme.ROUTE if label.text in on_route else label.paper, 1.5))
            painter.setBrush(QColor(label.paper))
            painter.drawRoundedRect(box, 3, 3)
            painter.setPen(QColor(label.ink))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label.text)
