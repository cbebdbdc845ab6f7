"""Positions from a table."""

from pathlib import Path

from taxiline.errors import InputError
from taxiline.events import Fix
from taxiline.tables import TIME_NAMES, read_table

_REQUIRED = {
    "time": TIME_NAMES,
    "lat": ("lat", "latitude", "latdeg"),
    "lon": ("lon", "longitude", "lng", "long", "londeg"),
}
_OPTIONAL = {
    "heading": ("headingdeg", "heading", "hdg", "track"),
    "speed": ("groundspeedkt", "groundspeed", "speedkt", "gs"),
}


def read_track(path: Path) -> list[Fix]:
    """In order of time. A row with a blank position is a gap."""
    fixes = []
    for row in read_table(path, _REQUIRED, _OPTIONAL):
        if "lat" not in row.cells or "lon" not in row.cells:
            raise row.fault("it has fewer cells than the header; is the file cut off?")
        lat, lon = row.optional_number("lat", 90), row.optional_number("lon", 180)
        if lat is not None and lon is not None:
            fixes.append(Fix(row.time_s(), lat, lon, row.optional_number("heading", 360), row.optional_number("speed")))
    if not fixes:
        raise InputError(f"{path}: has no positions")
    return sorted(fixes, key=lambda fix: fix.t)
