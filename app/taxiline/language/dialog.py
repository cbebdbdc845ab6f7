"""The dialog manager: who speaks to whom, what is ordered, and whether we may act on it unasked."""

import dataclasses
import math
import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from msgspec.structs import replace

from taxiline.events import OPENS_A_RUNWAY, Command, Context, Meaning, Slot, Word
from taxiline.language.addressing import Identity, identify
from taxiline.language.items import items_of
from taxiline.language.labels import INTENTS, SLOTS
from taxiline.language.orders import orders_in
from taxiline.language.tagger import Tagged, Tagger
from taxiline.language.tokens import NUMERIC, Token, tokenise
from taxiline.language.wording import Wording
from taxiline.phraseology.callsigns import is_callsign

MAX_CHARACTERS = 2000  # a minute of fast speech is about 1,200
LEAST_KNOWN_SHARE = 0.35  # of words that the model knows; below it the text is not radio English

# The confidence that acting without asking needs.
SURE_OF_CALLSIGN = 0.4
SURE_OF_COMMAND = 0.2
SURE_TO_OPEN = 0.75
SURE_OF_SPEAKER = 0.75
SURE_OF_A_STRANGER = 0.65  # a callsign that context does not know, heard less surely, is mostly wrong
SURE_OF_BARE_ROUTE = 0.7
WORTH_REPORTING = 0.4  # another aircraft's command, heard less surely, is ignored

_SOMEBODY = tokenise("United 12,")
_NAMES_NO_PLACE = ("vehicle", "atis", "squawk_code", "location_give_way")
_PARTICULAR_QUESTIONS = {"ready", "going_where", "say_again", "who_at_location", "who_needs_help", "check_atis"}
_AIRBORNE = re.compile(r"\b(climb|descend|altitude|flight level)\b", re.IGNORECASE)
_ANNOUNCES_A_ROUTE = re.compile(r"\b(taxi|via|vacat|exit|join|holding|stand|gate|spot|ramp|apron|park|left|right)")
_CANCELS = re.compile(r"\b(disregard|cancel (that|my last|the last|last)|scratch that)\b", re.IGNORECASE)
_IMPLIED = {
    "TAXI_TO": "go_to", "VIA": "go_to", "CONTINUE": "go_to", "BACKTRACK": "go_to", "HOLD_SHORT": "hold",
    "HOLD_POSITION": "hold", "CROSS": "cross", "LINE_UP": "line_up", "TAKEOFF": "takeoff", "LAND": "land",
    "CONTACT": "new_frequency", "FOLLOW": "follow",
}  # fmt: skip


def _with_known_callsigns(tagged: Tagged, context: Context) -> list[range]:
    """Mends the model's spans where the words spell out an aircraft that is known to be about."""
    tokens, known = tagged.tokens, {context.callsign, *context.traffic} - {None}

    def name(span: range) -> str:
        identity = identify(tokens[span.start : span.stop], context)
        return identity.callsign if identity else ""

    def trimmed(span: range) -> range:
        if is_callsign(name(span)):
            return span
        # Only to the longest possible form: a shorter one could be the beginning of another aircraft's.
        longest = next((span[:size] for size in range(len(span) - 1, 2, -1) if is_callsign(name(span[:size]))), span)
        return longest if name(longest) in known else span

    spans = list(map(trimmed, tagged.callsigns))
    opening = range(next((at for at, token in enumerate(tokens) if not token.value), len(tokens)))
    if len(opening) > 2 and not (spans and spans[0].start < opening.stop) and name(opening) in known:
        spans.insert(0, opening)
    return spans


def _may_be_taxiways(tagged: Tagged, span: range, context: Context) -> bool:
    tokens, route = (
        tagged.tokens[span.start : span.stop],
        [at for at in range(span.start) if tagged.tokens[at].kind != "mark"][-1:],
    )
    if (
        not route
        or not tagged.tokens[route[0]].value
        or tagged.chance("taxi_route", range(route[0], span.start + 1)) < 0.25
    ):
        return False
    if not (all(token.value for token in tokens) and tokens[0].value.isalpha()) or tokens[0].shape == "<code>":
        return False
    numerals = "".join("9" if token.kind in NUMERIC else "A" for token in tokens)
    if re.match("A(999|99A)", numerals) or (
        tokens[0].in_airline and (tokens[1].kind != "digit" or len(tokens) > 2) and "A" not in numerals[1:]
    ):
        return False  # N123, or Delta 26
    identity = identify(tokens, context)
    if identity and (identity.addressee != "other" or identity.callsign in context.traffic):
        return False
    return bool(context.taxiways) or not (context.traffic or route[0] < span.start - 1)


class Interpreter:
    def __init__(self, tagger: Tagger | None = None) -> None:
        self.tagger = tagger or Tagger.load()

    def __call__(self, said: str | Sequence[Word], context: Context = Context()) -> list[Meaning]:  # noqa: B008
        """One meaning for each call in a transmission. There is always at least one."""
        text = said if isinstance(said, str) else " ".join(word.text for word in said)
        tokens = tokenise(text, context.taxiways, context.aliases) if len(text) <= MAX_CHARACTERS else []
        known = sum(
            token.shape in self.tagger.first.vocabulary or token.in_airline for token in tokens if token.kind != "mark"
        )
        if not known or known < LEAST_KNOWN_SHARE * sum(token.kind != "mark" for token in tokens):
            return [Meaning(text=text)]
        confidences = {}
        if not isinstance(said, str):
            # The recogniser spells taxiways out, so a stray letter from it is a scrap of some word.
            tokens = [
                t for t in tokens if not (t.kind == "code" and t.word == t.value.lower() == text[t.start : t.end])
            ] or tokens
            confidences = {m.start(): w.confidence for m, w in zip(re.finditer(r"\S+", text), said, strict=True)}
        whole = self._tagged(tokens, context)
        cuts = self._cuts(whole, context)
        parts = [self._tagged(tokens[a:b], context) for a, b in pairwise([0, *cuts, len(tokens)])] if cuts else [whole]
        return [self._meaning(part, text, confidences, context) for part in parts]

    def _tagged(self, tokens: Sequence[Token], context: Context) -> Tagged:
        """A route's last letters sound like a registration. They are one only if that aircraft is known to be about."""
        tagged = self.tagger(tokens)
        tagged = dataclasses.replace(tagged, callsigns=_with_known_callsigns(tagged, context))
        doubtful = [span for span in tagged.callsigns if _may_be_taxiways(tagged, span, context)]
        if not doubtful:
            return tagged
        # With a callsign in front, the model no longer looks for one at the end.
        again = self.tagger([*_SOMEBODY, *tokens]) if doubtful == tagged.callsigns else tagged
        kept = [span for span in tagged.callsigns if span not in doubtful]
        return Tagged(tokens, again.token_chances[-len(tokens) :], again.call_chances, kept)

    def _cuts(self, tagged: Tagged, context: Context) -> list[int]:
        """Where the speaker changes, or a controller turns to another aircraft."""
        size, cuts = len(tagged.tokens), set()
        for run in tagged.runs("PILOT"):
            for cut, pilot, controller in (
                (run.start, run, range(run.start)),
                (run.stop, run, range(run.stop, size)),
            ):
                if (
                    min(len(pilot), len(controller)) > 4
                    and tagged.chance("PILOT", pilot) - tagged.chance("PILOT", controller) > 0.7
                ):
                    cuts.add(cut)
        addressed = [
            (span, found.callsign)
            for span in tagged.callsigns
            if tagged.chance("to_whom", span) > 0.5
            and (found := identify(tagged.tokens[span.start : span.stop], context))
        ]
        for (before, one), (span, other) in pairwise(addressed):
            between = [token for token in tagged.tokens[before.stop : span.start] if token.kind != "mark"]
            if len(between) > 1 and one[-2:] != other[-2:] and all(abs(span.start - cut) > 3 for cut in cuts):
                cuts.add(span.start)
        return sorted(cuts)

    @staticmethod
    def _identity(
        tagged: Tagged, context: Context, confidence: Callable[[range], float | None]
    ) -> tuple[Identity | None, range]:
        found = [
            (identify(tagged.tokens[span.start : span.stop], context, confidence(span)), span)
            for span in tagged.callsigns
        ]
        named = [(identity, span) for identity, span in found if identity and tagged.chance("STRUCK", span) < 0.5]
        if not named:
            return None, range(0)
        # A controller names the aircraft first, and a pilot names it best where the name is longest.
        if tagged.call_chances["pilot"] > 0.5:
            return max(named[::-1], key=lambda pair: len(pair[0].callsign))
        restarted = len(named) > 1 and named[1][1].start - named[0][1].stop <= 3
        return named[restarted and len(named[1][0].callsign) >= len(named[0][0].callsign)]

    def _meaning(self, tagged: Tagged, text: str, confidences: dict[int, float], context: Context) -> Meaning:
        tokens = tagged.tokens

        def confidence(spans: Sequence[range]) -> float:
            return math.prod(confidences.get(tokens[at].start, 1.0) for at in {at for span in spans for at in span})

        identity, called = self._identity(tagged, context, lambda span: confidence([span]) if confidences else None)
        is_stranger = identity and identity.addressee == "other" and identity.callsign not in context.traffic
        if is_stranger and confidence([called]) < SURE_OF_A_STRANGER:
            identity = None
        blocked = {at for span in tagged.callsigns for at in span}
        blocked |= {at for label in _NAMES_NO_PLACE for span in tagged.runs(label) for at in span}
        orders = orders_in(Wording(tagged, items_of(tagged, blocked, context), context))
        commands = tuple(replace(o.command, confidence=round(confidence(o.spans), 3)) for o in orders)
        if confidences and not (identity and identity.addressee != "other"):  # ours are put to the pilot instead
            commands = _worth_reporting(commands, text)
        pilot_chance = tagged.call_chances["pilot"]
        intents = {intent for intent in INTENTS if tagged.call_chances[intent] > 0.5} - set(_IMPLIED.values())
        intents |= {_IMPLIED[command.verb] for command in commands if command.verb in _IMPLIED}
        if intents & _PARTICULAR_QUESTIONS and sum(token.word == "?" for token in tokens) < 2:
            intents.discard("question")
        labels = [label for label in SLOTS if label not in ("question", "request") or label in intents]
        slots = [
            Slot(label, tokens[run.start].start, tokens[run.stop - 1].end)
            for label in labels
            for run in tagged.runs(label)
        ]
        meaning = Meaning(
            text=text,
            speaker="pilot" if pilot_chance > 0.5 else "controller",
            callsign=identity.callsign if identity else None,
            callsign_confidence=round(confidence([called]), 3),
            addressee=identity.addressee if identity else "other",
            cancels=not commands and bool(_CANCELS.search(text, tokens[0].start, tokens[-1].end)),
            commands=commands,
            intents=tuple(intent for intent in INTENTS if intent in intents),
            slots=tuple(sorted(slots, key=lambda slot: slot.start)),
        )
        if not identity or meaning.speaker == "pilot" or meaning.addressee == "other":
            return meaning
        before = [order.command.verb for order in orders if all(span.stop <= called.start for span in order.spans)]
        signs_off = len(before) == len(orders) > 0 or any(verb in OPENS_A_RUNWAY for verb in before)
        # Another aircraft's callsign further on may mean that some of these words are its own.
        later = (identify(tokens[s.start : s.stop], context) for s in tagged.callsigns if s.start > called.stop)
        shared = any(other and other.addressee == "other" for other in later)
        return replace(meaning, doubt=_doubt(meaning, identity.clipped or shared, 1 - pilot_chance, signs_off))


def _worth_reporting(commands: Sequence[Command], text: str) -> tuple[Command, ...]:
    """A recogniser makes letters of any mumble, so a route with nothing beside it must be clear and announced."""
    bare = len(commands) == 1 and commands[0].verb in ("VIA", "TAXI_TO")
    least = WORTH_REPORTING if not bare else SURE_OF_BARE_ROUTE if _ANNOUNCES_A_ROUTE.search(text) else math.inf
    return tuple(command for command in commands if command.confidence >= least)


def _doubt(meaning: Meaning, loosely_addressed: bool, controller_chance: float, signs_off: bool) -> str | None:
    if meaning.addressee == "ours" and not (meaning.commands or meaning.cancels):
        return None  # there is nothing to ask about
    opening: list[Command] = [command for command in meaning.commands if command.verb in OPENS_A_RUNWAY]
    only_stops = all(command.verb in ("HOLD_POSITION", "CANCEL_TAKEOFF") for command in meaning.commands)
    unclear = meaning.callsign_confidence < (SURE_TO_OPEN if opening else SURE_OF_CALLSIGN)
    if meaning.addressee == "unsure" or unclear or (loosely_addressed and opening):
        return "Was that for us?"
    if not only_stops and (signs_off or controller_chance < SURE_OF_SPEAKER):
        return "Was that the controller?"
    if any(command.conditional for command in opening):
        return "Has the condition been met?"
    out_of_place = any(c.verb == "CROSS" for c in opening) and _AIRBORNE.search(meaning.text)
    if out_of_place or any(
        c.confidence < (SURE_TO_OPEN if c in opening else SURE_OF_COMMAND) for c in meaning.commands
    ):
        return "Was this heard right?"
    return None


def main_meaning(meanings: Sequence[Meaning]) -> Meaning:
    """The one to report where a transmission gets a single line: a controller's call to us before all others."""
    return min(meanings, key=lambda m: (m.speaker == "pilot" or m.addressee == "other", not m.commands))
