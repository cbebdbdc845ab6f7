"""Ties the model's labels to the words of a call and makes commands of them.

A command needs both its phrase and the model's agreement. Opening a runway needs more agreement than closing one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from taxiline.events import OPENS_A_RUNWAY, Command, Context, Leg, PlaceKind, Side, Verb, written
from taxiline.language.items import Item
from taxiline.language.tagger import Tagged

# Patterns run over the call's words, with each place as its kind in capitals and a space after every item.
_PHRASES: dict[Verb, str] = {
    "CANCEL_TAKEOFF": r"(cancel\w* |abort\w* |reject\w* )(the |your )?take ?off |take ?off clearance (is )?cancel\w* ",
    "HOLD_SHORT": r"(hold\w* )?short (?!final|approach|delay|on final)|hold\w* (before|at) (?=(runway |taxiway )?(RWY|TWY|SPOT))",
    "HOLD_POSITION": r"(hold\w*|maintain\w*|remain in) (\w+ ){0,2}position |stop\w* (?!short|and go)"
    r"|(hold|wait|stay|holding) (right |it )?(there|here|where) |holding (?=, |\. |$|OTHER)",
    "CROSS": r"(cross|crossing|across) ",
    "LINE_UP": r"(line|lining|lined) up |lineup |position and hold ",
    "TAKEOFF": r"clear\w* (for |to )?(an? )?(immediate |rolling )?take ?off ",
    "LAND": r"clear\w* (to |for )?land(ing)? ",
    "BACKTRACK": r"back ?(track|taxi)\w* ",
}
_PATTERNS = {verb: re.compile(rf"(?<!\S)(?:{phrase})") for verb, phrase in _PHRASES.items()}
_NOT_AN_ORDER = re.compile(
    r"(?<!\S)(he|he's|she's|they|they're|traffic|was|were|been|said|told|not|don't|never|unable|cannot|can't|expect\w*|before|prior|until|if|when|after(?= $)|will be|ready|request\w*|plan|did)"
    r" ((to|for|be|is|you|you're|are|we|cleared|clear|yet|on|a|an|the|able|going|runway|RWY) ){0,4}$"
)
_CONDITION = re.compile(r"(?<!\S)(behind|after|once|when|as soon as|following) (?!(departure|airborne|take ?off|crossing|landing (vacate|turn|exit)|ready|able|that|the low)\b)")
_SKIPPED = {"of", "the", "runway", "runways", "taxiway", "at", "on", "to", "active", "before", "intersection", "holding", "point"}
_SECOND_THOUGHTS = {"…", "correction", "er", "sorry"}
_AT_WORDS = {"at", "on", "via", "intersection", "from", "point", "position", "taxiway"}
_LINKS = {
    ",", "and", "then", "left", "right", "turn", "on", "onto", "to", "via", "taxiway", "taxiways", "join", "the", "at",
}  # fmt: skip
_NO_ORDER_SLOTS = ("question", "request", "aircraft_location", "MENTION", "STRUCK")
_RAMP = re.compile(r"ramp|apron|parking|park|gates?|stand|terminal|fbo|hangars?|club|sector|pad|maintenance|cargo")
OPENING_AGREEMENT = 0.5
CLOSING_AGREEMENT = 0.1


@dataclass
class Order:
    command: Command
    spans: list[range]  # the tokens that it rests on


def _as_on_signs(legs: Sequence[Leg], taxiways: frozenset[str], has_commas: bool) -> tuple[Leg, ...]:
    """Guesses which letters in a row are one name: by the map or, without one, by the commas between the others."""
    guessed: list[Leg] = []
    for leg in legs:
        name = "".join(written(guessed)[-1:]) + leg.name
        joined = leg.joinable and (name in taxiways if taxiways else has_commas and len(name) == 2)
        guessed.append(replace(leg, joined=joined))
    return tuple(guessed)


@dataclass
class _Reader:
    tagged: Tagged
    items: Sequence[Item]
    context: Context
    claimed: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.text, self.index_at = "", {}
        for index, item in enumerate(self.items):
            self.index_at[len(self.text)] = index
            self.text += (item.text if item.kind == "word" else item.kind.upper()) + " "
        self.index_at[len(self.text)] = len(self.items)

    def chance(self, label: str, index: int) -> float:
        return self.tagged.chance(label, self.items[index].span)

    def is_muted(self, index: int) -> bool:
        return max(self.chance(label, index) for label in _NO_ORDER_SLOTS) > 0.5

    def word(self, index: int) -> str:
        return self.items[index].text if 0 <= index < len(self.items) and self.items[index].kind == "word" else ""

    def free(self, index: int, *kinds: str) -> bool:
        return 0 <= index < len(self.items) and self.items[index].kind in kinds and index not in self.claimed

    def place_after(self, index: int, verb: str, *kinds: str) -> int | None:
        """The place that follows directly; or, past words that the model counts in, the corrected one."""
        for at in range(index, min(index + 10, len(self.items))):
            if self.free(at, *kinds) and self.word(at + 1) in _SECOND_THOUGHTS:
                later = (k for k in range(at + 2, min(at + 6, len(self.items))) if self.items[k].kind != "word")
                if (other := next(later, None)) and self.free(other, *kinds) and self.chance(verb, other) > 0.1:
                    self.claimed.add(at)
                    return other
            if self.free(at, *kinds) and self.chance("STRUCK", at) < 0.5:
                return at
            if self.word(at) not in _SKIPPED and self.chance(verb, at) < 0.5 and self.chance("STRUCK", at) < 0.5:
                break
        return None

    def taxiway(self, index: int) -> tuple[str, list[int]]:
        """A place is one taxiway, so letters spoken in a row are one name, unless the map or the model objects."""
        taken = [index]
        while len(taken) < 3 and self.free(following := taken[-1] + 1, "TWY") and self.items[following].spoken:
            name = "".join(self.items[i].text for i in [*taken, following])
            known = self.context.taxiways
            fits = any(n.startswith(name) for n in known) if known else len(taken) == 1 and name[0].isalpha() and self.items[index].text.isalpha() and self.chance("taxi_route", following) < 0.5  # fmt: skip
            if not (self.items[index].spoken and fits):
                break
            taken.append(following)
        return "".join(self.items[i].text for i in taken), taken

    def intersection(self, verb: str, first: int, runway: int) -> tuple[str, list[int]]:
        """"Cross 4L at J", or "at J, cross 4L"."""
        after = runway + 1
        while self.word(after) in _AT_WORDS:
            after += 1
        if after > runway + 1 and self.free(after, "TWY"):
            if self.word(runway + 1) == "at" or self.chance(verb, after) > self.chance("taxi_route", after):
                return self.taxiway(after)
        before = first - 1
        while self.word(before) in (",", "runway"):
            before -= 1
        if self.free(before, "TWY") and self.chance(verb, before) > self.chance("taxi_route", before):
            start = before - (self.free(before - 1, "TWY") and self.items[before].spoken and self.word(before - 2) in _AT_WORDS)
            if self.word(start - 1) in _AT_WORDS and not self.follows_runway(start - 1):
                return self.taxiway(start)
        return "", []

    def follows_runway(self, index: int) -> bool:
        return index > 0 and self.items[index - 1].kind == "RWY"

    def order(self, verb: Verb, phrase: range, place: int | None, conditional: bool = False) -> Order:
        kind: PlaceKind = ""
        name = at = ""
        taken: list[int] = []
        if place is not None:
            item = self.items[place]
            kind, name, taken = item.kind, item.text, [place]  # type: ignore[assignment]
            if item.kind == "TWY":
                name, taken = self.taxiway(place)
            elif item.kind == "RWY":
                at, more = self.intersection(verb, min(phrase.start, place), place)
                at, taken = at * (verb in ("TAXI_TO", "HOLD_SHORT", "CROSS")), taken + more
        self.claimed.update(taken)
        spans = [self.items[index].span for index in (*phrase, *taken)]
        return Order(Command(verb, kind, name, at, conditional=conditional), spans)

    def runway_of(self, verb: Verb, phrase: range) -> int | None:
        """It may be said before or after "line up" or "cleared", but not in the traffic that follows."""
        nearby = [i for i in range(max(0, phrase.start - 14), min(len(self.items), phrase.stop + 8)) if self.items[i].kind == "RWY"]
        agreed = [i for i in nearby if self.chance(verb, i) > 0.5 and not self.is_muted(i)]
        if agreed:
            return min(agreed, key=lambda i: (i in self.claimed, abs(i - phrase.start)))
        between = {",", "runway", "and", "wait", "on", "waiting"}
        beside = (i for i in nearby if all(self.word(k) in between for k in (*range(i + 1, phrase.start), *range(phrase.stop, i))))
        return next((i for i in beside if i not in self.claimed and not self.is_muted(i)), None)

    def phrased(self) -> Iterator[Order]:
        for verb, pattern in _PATTERNS.items():
            for match in pattern.finditer(self.text):
                phrase = range(self.index_at[match.start()], self.index_at[match.end()])
                opens = verb in (*OPENS_A_RUNWAY, "LAND")
                agreement = max(self.chance(verb, index) for index in phrase)
                plain = verb == "HOLD_SHORT" and match[0] == "hold short " and not self.is_muted(phrase.start)
                if agreement < (OPENING_AGREEMENT if opens else CLOSING_AGREEMENT) and not plain:
                    continue
                if opens and (self.is_muted(phrase.start) or _NOT_AN_ORDER.search(self.text, 0, match.start())):
                    continue
                yield from self.orders_of(verb, phrase, verb in OPENS_A_RUNWAY and bool(_CONDITION.search(self.text)))

    def orders_of(self, verb: Verb, phrase: range, conditional: bool) -> Iterator[Order]:
        if verb in ("HOLD_POSITION", "CANCEL_TAKEOFF"):
            yield self.order(verb, phrase, None)
        elif verb in ("CROSS", "HOLD_SHORT"):
            kinds = ("RWY",) if verb == "CROSS" else ("RWY", "TWY", "SPOT")
            place = self.place_after(phrase.stop, verb, *kinds)
            if place is None and verb == "CROSS":  # "runway four, cleared to cross"
                place = self.runway_of(verb, range(phrase.start, phrase.start))
                place = place if place is not None and place < phrase.start and self.chance(verb, place) > 0.9 else None
            if place is None and verb == "HOLD_SHORT":
                yield self.order(verb, phrase, None)
            listed_orders: list[Order] = []
            while place is not None:
                listed_orders.append(self.order(verb, phrase, place, conditional))
                last = place
                while last + 1 in self.claimed or (self.word(last + 1) in _AT_WORDS and last + 2 in self.claimed):
                    last += 1
                place = last + 2 + (self.word(last + 2) == "runway")
                if not (self.word(last + 1) in ("and", ",") and self.free(place, "RWY")):
                    break
                listed = self.word(last + 1) == "and" and self.word(place + 1) not in ("taxi", "via", "line", "cleared")
                rivals = max(self.chance(other, place) for other in ("TAXI_TO", "LINE_UP", "TAKEOFF", "MENTION"))
                if rivals > 0.5 or not (listed or self.chance(verb, place) > 0.9):
                    break
            for order in listed_orders:  # "cross 18L and 14 at D" is at D for both
                yield Order(replace(order.command, at=order.command.at or listed_orders[-1].command.at), order.spans)
        else:
            yield self.order(verb, phrase, self.runway_of(verb, phrase), conditional)

    def runs(self, label: str) -> Iterator[range]:
        """The model's stretches of `label`, as items."""
        for run in self.tagged.runs(label):
            within = [index for index, item in enumerate(self.items) if item.span.start in run or run.start in item.span]
            yield range(within[0], within[-1] + 1)

    def destination(self) -> Iterator[Order]:
        places = [
            index
            for index in range(len(self.items))
            if self.free(index, "RWY", "GATE", "SPOT") and self.chance("TAXI_TO", index) > 0.4 and not self.is_muted(index)
        ]
        runs = list(self.runs("TAXI_TO"))
        points = [i for run in runs for i in run if self.free(i, "TWY") and self.word(i - 1) in ("point", "position")]
        if places or points:
            place = (places or points)[-1]
            yield self.order("TAXI_TO", range(place, place), place)
            return
        for run in runs:
            words = [self.word(index) for index in run]
            if any(map(_RAMP.fullmatch, words)) or (len(run) > 1 and "to" in words[:-1] and all(words) and "runway" not in words and self.tagged.call_chances["go_to"] > 0.5 and "holding" not in words):
                self.claimed.update(index for index in run if self.chance("taxi_route", index) < 0.5 or _RAMP.fullmatch(self.word(index - 1)))
                yield Order(Command("TAXI_TO", "RAMP"), [self.items[index].span for index in run])
                return

    def route(self) -> Iterator[Order]:
        usable = [i for i in range(len(self.items)) if self.free(i, "TWY", "RWY") and not self.is_muted(i)]
        chosen = {i for i in usable if self.chance("taxi_route", i) > 0.5}
        chosen |= {i for i in usable if self.items[i].kind == "TWY" and self.word(i - 1) == "via" and self.word(i - 2) == "taxi"}
        # A taxiway that the model skips in mid-route would change the route silently, so take in its neighbours.
        for ordering in usable, usable[::-1]:
            for a, b in zip(ordering, ordering[1:], strict=False):
                linked = all(self.word(k) in _LINKS for k in range(min(a, b) + 1, max(a, b)))
                if a in chosen and linked and self.items[b].kind == "TWY":
                    chosen.add(b)
        if self.tagged.call_chances["go_to"] < 0.2:
            return
        legs: list[Leg] = []
        indexes = sorted(chosen)
        for previous, index in zip([-1, *indexes], indexes, strict=False):
            item = self.items[index]
            turns: list[Side] = [s for k in range(max(previous + 1, index - 5), index) for s in ("left", "right") if self.word(k) == s]  # type: ignore[misc]
            joinable = bool(legs) and previous == index - 1 and item.spoken and self.items[previous].spoken
            leg = Leg(item.text, item.kind == "RWY", turns[-1] if turns else None, joinable)
            if legs and not joinable and (leg.name, leg.runway) == (legs[-1].name, legs[-1].runway) and not self.joins_next(index):
                continue
            legs.append(leg)
        if legs:
            has_commas = any(self.word(k) == "," for k in range(indexes[0], indexes[-1]))
            yield Order(Command("VIA", legs=_as_on_signs(legs, self.context.taxiways, has_commas)), [self.items[index].span for index in indexes])

    def joins_next(self, index: int) -> bool:
        return self.items[index].spoken and self.free(index + 1, "TWY") and self.items[index + 1].spoken

    def unphrased(self) -> Iterator[Order]:
        """Commands that open and close nothing rest on the model alone."""
        verbs: tuple[Verb, ...] = ("GIVE_WAY", "FOLLOW", "CONTINUE")
        for verb in verbs:
            for run in self.runs(verb):
                if max(self.chance(verb, index) for index in run) > 0.8:
                    yield self.order(verb, run, None)
        frequencies = [i for i in range(len(self.items)) if self.free(i, "MHZ") and not self.is_muted(i)]
        frequencies = [i for i in frequencies if max(self.chance("CONTACT", i), self.chance("frequency", i)) > 0.5]
        if frequencies:
            item = self.items[frequencies[-1]]
            yield Order(Command("CONTACT", name=item.text), [item.span])
        elif self.tagged.call_chances["new_frequency"] > 0.5:
            yield from (self.order("CONTACT", run, None) for run in self.runs("CONTACT"))


def orders_in(tagged: Tagged, items: Sequence[Item], context: Context) -> list[Order]:
    """In spoken order, each once."""
    reader = _Reader(tagged, items, context)
    orders = [*reader.phrased(), *reader.destination(), *reader.route(), *reader.unphrased()]
    verbs = {order.command.verb for order in orders}
    fuller = {order.command.verb for order in orders if order.command.name}
    unique: dict[str, Order] = {}
    for order in sorted(orders, key=lambda order: min(span.start for span in order.spans)):
        verb = order.command.verb
        redundant = (verb in fuller and not order.command.name) or (verb == "CONTINUE" and verbs & {"VIA", "TAXI_TO"})
        if not redundant:
            unique.setdefault(str(order.command), order)
    return list(unique.values())
