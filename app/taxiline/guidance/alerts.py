"""Every alert, in one table."""

from typing import NamedTuple

from taxiline.events import Level


class AlertKind(NamedTuple):
    level: Level
    text: str  # {} stands for the detail
    lasts_s: float | None = None  # for an alert about a moment; the others end with their condition


ALERTS = {
    "runway_incursion": AlertKind("warning", "RUNWAY {} – NOT CLEARED"),
    "wrong_runway": AlertKind("warning", "WRONG RUNWAY – {}"),
    "taxiway_takeoff": AlertKind("warning", "ON TAXIWAY – NOT A RUNWAY"),
    "takeoff_without_clearance": AlertKind("warning", "NO TAKE-OFF CLEARANCE – {}"),
    "hold_short": AlertKind("caution", "HOLD SHORT {}"),
    "hold_position": AlertKind("caution", "HOLD POSITION"),
    "off_route": AlertKind("caution", "OFF ROUTE – {}"),
    "readback": AlertKind("caution", "READBACK – {}", 20),
    "position_lost": AlertKind("caution", "POSITION LOST"),
    "position": AlertKind("caution", "POSITION – {}"),
    "radio": AlertKind("caution", "RADIO – {}"),
    "speech": AlertKind("caution", "NOT LISTENING – {}"),
    "backlog": AlertKind("caution", "CALLS DELAYED – {}"),
    "log": AlertKind("caution", "NOT RECORDING – {}"),
    "route": AlertKind("advisory", "Route: {}", 20),
    "similar_callsign": AlertKind("advisory", "Similar callsign on frequency: {}", 15),
}
