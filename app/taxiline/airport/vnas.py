"""Reads a VATSIM vNAS airport map, which is GeoJSON without node ids or holds."""

from typing import Any

from msgspec import Struct

from taxiline.airport.model import Airport, Edge, Place
from taxiline.airport.osm import USUAL_RUNWAY_WIDTH_M
from taxiline.airport.survey import Survey, runway_by_numbers, runway_ends, taxiway_name

JOIN_WITHIN_M = 15.0  # these maps are traced by eye


class _Geometry(Struct):
    type: str
    coordinates: list[Any] = []


class _Feature(Struct):
    geometry: _Geometry | None = None
    properties: dict[str, Any] | None = None


class FeatureCollection(Struct):
    features: list[_Feature]


def read_vnas(collection: FeatureCollection, icao: str) -> Survey:
    features = [
        (
            str(f.properties.get("type")).lower(),
            str(f.properties.get("name", "")),
            f.properties.get("heading"),
            positions,
        )
        for f in collection.features
        if f.properties and f.geometry and f.geometry.coordinates and f.geometry.type in ("Point", "LineString")
        for positions in [[f.geometry.coordinates] if f.geometry.type == "Point" else f.geometry.coordinates]
    ]
    start = next((positions[0] for kind, _, _, positions in features if kind == "runway"), None)
    if start is None:
        raise ValueError("it has no feature whose properties.type is runway, as a vNAS map does")
    origin = round(start[1], 7), round(start[0], 7)
    airport = Airport(icao=icao, name=icao, source="VATSIM vNAS map", date="", licence="none stated", origin=origin)
    survey = Survey(airport, join_within_m=JOIN_WITHIN_M)
    for kind, name, heading, positions in features:
        points = [survey.point(position[1], position[0]) for position in positions]
        if kind == "runway" and len(ends := runway_ends(name)) == 2:
            airport.runways.append(runway_by_numbers(ends, points[0], points[-1], USUAL_RUNWAY_WIDTH_M))
        elif kind == "taxiway" and len(points) > 1:
            airport.edges.append(Edge(points, taxiway_name(name)))
        elif kind in ("spot", "parking"):
            place = Place(name, points[0], float(heading) if heading not in (None, "") else None)
            (airport.spots if kind == "spot" else airport.gates).append(place)
    return survey
