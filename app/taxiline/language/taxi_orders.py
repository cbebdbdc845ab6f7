"""Where to go and by which taxiways. The model finds these; rules keep a route from losing a taxiway."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from taxiline.events import Command, Leg, Side, written
from taxiline.language.wording import Order, Wording

_LINKS = {
    ",",
    "and",
    "then",
    "left",
    "right",
    "turn",
    "on",
    "onto",
    "to",
    "via",
    "taxiway",
    "taxiways",
    "join",
    "the",
    "at",
}
_RAMP = re.compile(r"ramp|apron|parking|park|gates?|stand|terminal|fbo|hangars?|\w*club|sector|pad|maintenance|cargo")
_NO_PARKING = {"runway", "holding", "left", "right", "active", "end", "taxiway", "intersection"}
_SIDES: dict[str, Side] = {"left": "left", "right": "right"}


def destination(call: Wording) -> Iterator[Order]:
    runs = list(call.runs("TAXI_TO"))
    stretches = call.tagged.runs("TAXI_TO")
    places = [
        index
        for index in call.usable("RWY", "GATE", "SPOT")
        if call.chance("TAXI_TO", index) > 0.4 or any(call.items[index].span.start in stretch for stretch in stretches)
    ]
    places = places or [
        i for run in runs for i in run if call.free(i, "TWY") and call.word(i - 1) in ("point", "position")
    ]
    after_a_route = [i for i in call.usable("GATE", "SPOT") if any(call.free(i - back, "TWY") for back in (1, 2))]
    if places := places or after_a_route * (call.tagged.call_chances["go_to"] > 0.5):
        yield call.order("TAXI_TO", range(places[-1], places[-1]), places[-1])
        return
    for run in runs:
        words = [call.word(index) for index in run]
        # A name that we do not know, as in "taxi to Signature", is some parking place.
        is_name = "to" in words[:-1] and all(words) and _NO_PARKING.isdisjoint(words)
        if any(map(_RAMP.fullmatch, words)) or (is_name and call.tagged.call_chances["go_to"] > 0.9):
            call.claimed.update(
                i for i in run if call.chance("taxi_route", i) < 0.5 or _RAMP.fullmatch(call.word(i - 1))
            )
            yield Order(Command("TAXI_TO", "RAMP"), [call.items[index].span for index in run])
            return


def _route_items(call: Wording) -> list[int]:
    usable = [index for index in call.usable("TWY", "RWY") if not call.is_taken_back(index)]
    plainly = {index for index in usable if (call.word(index - 2), call.word(index - 1)) == ("taxi", "via")}
    if not plainly and call.tagged.call_chances["go_to"] < 0.2:
        return []
    chosen = plainly | {index for index in usable if call.chance("taxi_route", index) > 0.5}
    # A taxiway that the model skips in mid-route would change the route silently, so take in its neighbours.
    for a, b in (*pairwise(usable), *pairwise(reversed(usable))):
        linked = _LINKS.issuperset(map(call.word, range(min(a, b) + 1, max(a, b))))
        if a in chosen and linked and call.items[b].kind == "TWY":
            chosen.add(b)
    return sorted(chosen)


def _as_on_signs(legs: Sequence[Leg], taxiways: frozenset[str], has_commas: bool) -> tuple[Leg, ...]:
    """Guesses which letters in a row are one name: by the map or, without one, by the commas between the others."""
    guessed: list[Leg] = []
    for leg in legs:
        name = "".join(written(guessed)[-1:]) + leg.name
        joined = leg.joinable and (name in taxiways if taxiways else has_commas and len(name) == 2)
        guessed.append(replace(leg, joined=joined))
    return tuple(guessed)


def route(call: Wording) -> Iterator[Order]:
    indexes, legs = _route_items(call), list[Leg]()

    def runs_on(index: int) -> bool:
        return {index, index + 1} <= set(indexes) and call.items[index].spoken and call.items[index + 1].spoken

    for previous, index in pairwise([-1, *indexes]):
        item = call.items[index]
        turns = [_SIDES[word] for word in map(call.word, range(max(previous + 1, index - 5), index)) if word in _SIDES]
        leg = Leg(item.text, item.kind == "RWY", turns[-1] if turns else None, runs_on(index - 1))
        is_stutter = legs and str(leg) == str(legs[-1]) and not (leg.joinable or legs[-1].joinable or runs_on(index))
        if not is_stutter:
            legs.append(leg)
    if legs:
        has_commas = "," in map(call.word, range(indexes[0], indexes[-1]))
        command = Command("VIA", legs=_as_on_signs(legs, call.context.taxiways, has_commas))
        yield Order(command, [call.items[index].span for index in indexes])
