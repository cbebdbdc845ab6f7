"""Routes typed calls from a standing position."""

import math
from collections.abc import Sequence

from msgspec import structs

from taxiline.airport.layout import Layout
from taxiline.errors import InputError
from taxiline.events import OPENS_A_RUNWAY, Call, Fix, RouteReport
from taxiline.guidance.guide import Guide
from taxiline.guidance.state import State
from taxiline.runtime.listener import Listener


def parse_place(text: str, layout: Layout) -> Fix:
    kind, _, name = text.strip().upper().partition(" ")
    if kind in ("SPOT", "GATE"):
        places = layout.places(kind, name)
        if not places:
            raise InputError(f"{text[:40]!r}: {layout.airport.icao} has no such {kind.lower()}")
        if any(math.dist(place.point, places[0].point) > 150 for place in places):
            raise InputError(f"{text!r}: could be {' or '.join(place.name for place in places)}; give the whole name")
        return Fix(0, *layout.projection.to_degrees(places[0].point))
    try:
        lat, lon, *heading = map(float, text.split(","))
        if len(heading) <= 1 and abs(lat) <= 90 and abs(lon) <= 180 and abs(sum(heading)) <= 360:
            return Fix(0, lat, lon, *heading)
    except ValueError:
        pass
    raise InputError(f"{text[:40]!r}: a place is LAT,LON or LAT,LON,TRUE_HEADING or 'spot 22' or 'gate B9'")


def plan(layout: Layout, listener: Listener, place: str | None, calls: Sequence[str]) -> RouteReport:
    """Each text counts as a controller's call to us, whatever callsign it has."""
    if not place:
        return RouteReport("unresolved", "our position is not known: give it with --from")
    guide, context = Guide(layout), layout.context()
    state, _ = guide.step(State(), parse_place(place, layout))
    for meaning in (meaning for text in calls for meaning in listener.interpret(text, context)):
        commands = tuple(c for c in meaning.commands if not (c.conditional and c.verb in OPENS_A_RUNWAY))
        ours = structs.replace(meaning, speaker="controller", addressee="ours", doubt=None, commands=commands)
        state, _ = guide.step(state, Call(0, 0, 0, ours))
        if state.question:
            return RouteReport("unresolved", state.question.doubt)
    return state.report or RouteReport("unresolved", "the calls hold no taxi instruction")
